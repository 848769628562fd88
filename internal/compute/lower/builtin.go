package lower

import (
	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// builtInVariable makes a built-in a private variable, since DPC++ reads it
// through casts and offsets.
func (l *lowerer) builtInVariable(v *spirv.Value, builtIn spirv.BuiltIn) *ir.Value {
	variable, t := l.private(v, nil), v.Type.Elem
	l.atEntry(func() {
		parts := l.build(t, func(i int, bits uint8) *ir.Value { return l.Resize(l.builtIn(builtIn, i), bits, false) }).parts
		l.store(one(variable), t, parts, ir.Access{})
	})
	return variable
}

// localSize returns the size of a work-item's own work-group in a dimension.
func (l *lowerer) localSize(dim int) *ir.Value {
	whole := l.Const(64, l.LocalSize[dim])
	if l.Remainder[dim] == 0 {
		return whole
	}
	isLast := l.Binary(alu.Equal, l.Input(ir.GroupID, uint64(dim)), l.With(alu.Sub, l.Input(ir.NumGroups, uint64(dim)), 1))
	return l.Select(isLast, l.Const(64, l.Remainder[dim]), whole)
}

// stride returns how far apart neighbours in a dimension are in local linear ids.
func (l *lowerer) stride(dim int) *ir.Value {
	stride := l.Const(64, 1)
	for d := range dim {
		stride = l.Binary(alu.Mul, stride, l.localSize(d))
	}
	return stride
}

func (l *lowerer) groupSize() *ir.Value { return l.stride(len(l.LocalSize)) }

func (l *lowerer) localID(dim int) *ir.Value {
	switch {
	case l.LocalSize[dim] == 1:
		return l.Const(64, 0)
	case l.Remainder == [3]uint64{}:
		return l.Input(ir.LocalID, uint64(dim))
	}
	return l.Binary(alu.URem, l.Binary(alu.UDiv, l.Input(ir.LocalIndex, 0), l.stride(dim)), l.localSize(dim))
}

// builtIn returns component i of a built-in, in 64 bits.
func (l *lowerer) builtIn(builtIn spirv.BuiltIn, i int) *ir.Value {
	dim := uint64(i)
	switch builtIn {
	case spirv.BuiltInNumWorkgroups:
		return l.Input(ir.NumGroups, dim%3)
	case spirv.BuiltInWorkgroupSize:
		return l.localSize(i)
	case spirv.BuiltInEnqueuedWorkgroupSize:
		return l.Const(64, l.LocalSize[i])
	case spirv.BuiltInWorkgroupId:
		return l.Input(ir.GroupID, dim%3)
	case spirv.BuiltInLocalInvocationId:
		return l.localID(i)
	case spirv.BuiltInLocalInvocationIndex:
		return l.Input(ir.LocalIndex, 0)
	case spirv.BuiltInGlobalOffset:
		return l.Input(ir.GlobalOffset, dim%3)
	case spirv.BuiltInGlobalSize:
		missing := (l.LocalSize[i] - l.Remainder[i]) % l.LocalSize[i]
		return l.With(alu.Sub, l.With(alu.Mul, l.Input(ir.NumGroups, dim), l.LocalSize[i]), missing)
	case spirv.BuiltInGlobalInvocationId:
		return l.place(i, l.Input(ir.GlobalOffset, dim))
	case spirv.BuiltInGlobalLinearId:
		id := l.Const(64, 0)
		for d := 2; d >= 0; d-- {
			id = l.place(d, l.Binary(alu.Mul, id, l.builtIn(spirv.BuiltInGlobalSize, d)))
		}
		return id
	case spirv.BuiltInWorkDim:
		return l.Input(ir.WorkDims, 0)
	}
	return l.subGroupBuiltIn(builtIn, i)
}

// place returns a work-item's global id in a dimension, where the first work-item has the id
// start.
func (l *lowerer) place(dim int, start *ir.Value) *ir.Value {
	corner := l.Binary(alu.Add, l.With(alu.Mul, l.Input(ir.GroupID, uint64(dim)), l.LocalSize[dim]), start)
	return l.Binary(alu.Add, l.localID(dim), corner)
}

// member returns a work-item's id in its sub-group.
func (l *lowerer) member() *ir.Value {
	return l.With(alu.URem, l.Input(ir.LocalIndex, 0), l.SubGroupSize)
}

func (l *lowerer) subGroupSize() *ir.Value {
	group := l.groupSize()
	if group.Op == ir.Const && group.Imm%l.SubGroupSize == 0 {
		return l.Const(64, l.SubGroupSize)
	}
	first := l.Binary(alu.Sub, l.Input(ir.LocalIndex, 0), l.member())
	return l.With(alu.UMin, l.Binary(alu.Sub, group, first), l.SubGroupSize)
}

func (l *lowerer) subGroupsIn(items *ir.Value) *ir.Value {
	return l.With(alu.UDiv, l.With(alu.Add, items, l.SubGroupSize-1), l.SubGroupSize)
}

func (l *lowerer) subGroupBuiltIn(builtIn spirv.BuiltIn, i int) *ir.Value {
	switch builtIn {
	case spirv.BuiltInSubgroupSize:
		return l.subGroupSize()
	case spirv.BuiltInSubgroupMaxSize:
		return l.Const(64, l.SubGroupSize)
	case spirv.BuiltInNumSubgroups:
		return l.subGroupsIn(l.groupSize())
	case spirv.BuiltInNumEnqueuedSubgroups:
		return l.subGroupsIn(l.Const(64, l.LocalSize[0]*l.LocalSize[1]*l.LocalSize[2]))
	case spirv.BuiltInSubgroupId:
		return l.With(alu.UDiv, l.Input(ir.LocalIndex, 0), l.SubGroupSize)
	case spirv.BuiltInSubgroupLocalInvocationId:
		return l.member()
	}
	return l.Resize(l.ballotWord(l.memberMask(builtIn), i), 64, false)
}

// outOfRangeComponent returns the value of a dynamic index past the end of a vector. That is
// undefined except for built-in ids and sizes: OpenCL C defines it for their functions, which
// translators turn into a load and an index.
func (l *lowerer) outOfRangeComponent(vector *spirv.Value) *ir.Value {
	bits := uint8(vector.Type.Elem.Bits)
	if vector.Op == spirv.OpLoad {
		switch builtIn, ok := vector.Args[0].BuiltIn(); {
		case !ok:
		case builtIn == spirv.BuiltInGlobalSize, builtIn == spirv.BuiltInNumWorkgroups,
			builtIn == spirv.BuiltInWorkgroupSize, builtIn == spirv.BuiltInEnqueuedWorkgroupSize:
			return l.Const(bits, 1)
		default:
			return l.Const(bits, 0)
		}
	}
	return l.undefined(bits)
}
