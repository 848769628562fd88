package lower

import (
	"math"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// group translates barriers and collectives.
func (l *lowerer) group(v *spirv.Value) (value, bool) {
	switch v.Op {
	case spirv.OpControlBarrier, spirv.OpControlBarrierWaitINTEL:
		if l.scalar(v.Args[0]).IsConst(uint64(spirv.ScopeDevice)) {
			l.barrier(ir.WorkGroup, l.scalar(v.Args[0]), l.scalar(v.Args[2])).Imm = ir.AcrossGroups
		} else {
			l.barrier(l.scope(v), l.scalar(v.Args[1]), l.scalar(v.Args[2]))
		}
	case spirv.OpControlBarrierArriveINTEL: // a split barrier may do all its waiting in the second half
	case spirv.OpGroupAsyncCopy:
		return one(l.asyncCopy(v)), true
	case spirv.OpGroupWaitEvents:
		l.waitForCopies(v)
	case spirv.OpSubgroupBlockReadINTEL, spirv.OpSubgroupBlockWriteINTEL:
		return l.blockAccess(v), true
	default:
		for _, family := range [...]func(*lowerer, *spirv.Value) (value, bool){
			(*lowerer).reduction, (*lowerer).vote, (*lowerer).exchange, (*lowerer).ballot,
		} {
			if result, ok := family(l, v); ok {
				return result, true
			}
		}
		return value{}, false
	}
	return value{}, true
}

// scope returns the work-items that take part in an instruction whose first operand is a
// scope.
func (l *lowerer) scope(v *spirv.Value) ir.Scope {
	scope := l.scalar(v.Args[0])
	switch nonUniform := v.Op >= spirv.OpGroupNonUniformElect && v.Op <= spirv.OpGroupNonUniformQuadSwap || v.Op == spirv.OpGroupNonUniformRotateKHR; {
	case scope.IsConst(uint64(spirv.ScopeWorkgroup)):
		return ir.WorkGroup
	case !scope.IsConst(uint64(spirv.ScopeSubgroup)):
		l.unsupported("%s is supported only with a constant scope of Workgroup or Subgroup", v.Op)
	case nonUniform:
		return ir.Active
	}
	return ir.SubGroup
}

func (l *lowerer) barrier(members ir.Scope, scope, semantics *ir.Value) *ir.Value {
	if l.Rules.BarriersOrderGlobal {
		semantics = l.With(alu.Or, semantics, uint64(spirv.MemorySemanticsCrossWorkgroupMemory))
	}
	return l.Emit(ir.Barrier, 0, members, l.withScope(semantics, scope))
}

// meet emits a collective that synchronises the work-items of a sub-group that reach it
// together.
func (l *lowerer) meet() {
	l.Emit(ir.Collective, 1, &ir.CollectiveOp{Scope: ir.Active, Pattern: ir.First, Orders: true}, l.Const(1, 0))
}

// orderSubGroup is [lowerer.meet] if the functions of a sub-group order its work-items.
func (l *lowerer) orderSubGroup() {
	if l.Rules.SubGroupFunctionsOrder {
		l.meet()
	}
}

// isMeeting reports whether a collective is of the form that [lowerer.meet] emits.
func isMeeting(v *ir.Value) bool {
	g, _ := v.Detail.(*ir.CollectiveOp)
	return g.Pattern == ir.First && v.Bits == 1
}

// when emits a body that runs only where a condition holds.
func (l *lowerer) when(cond *ir.Value, emit func()) {
	if cond.IsConst(0) {
		return
	}
	then, done := l.NewBlock(), l.NewBlock()
	l.branch(cond, then, done)
	l.Block = then
	emit()
	l.branch(nil, done, done)
	l.Block = done
}

// blockAccess translates a sub-group's read or write of a block.
func (l *lowerer) blockAccess(v *spirv.Value) (result value) {
	l.orderSubGroup()
	if v.Op == spirv.OpSubgroupBlockReadINTEL {
		result = l.build(v.Type, func(i int, bits uint8) *ir.Value {
			return l.load(one(l.blockAddress(v, i, bits)), v.Type.Scalar(), ir.Access{Align: uint64(bits / 8)}).parts[0]
		})
	} else {
		for i, part := range l.parts(v.Args[1]) {
			l.storeRun(l.blockAddress(v, i, part.Bits), []*ir.Value{part}, uint64(part.Bits/8))
		}
	}
	l.orderSubGroup()
	return result
}

func (l *lowerer) blockAddress(v *spirv.Value, component int, bits uint8) *ir.Value {
	return l.Offset(l.scalar(v.Args[0]), l.With(alu.Add, l.member(), uint64(component)*l.SubGroupSize), uint64(bits/8))
}

// asyncCopy translates an asynchronous copy, and returns its event. It deals the elements out
// to the work-items in reverse order, so that a work-item that has just written its own
// element, without a barrier, races with the one that copies it.
func (l *lowerer) asyncCopy(v *spirv.Value) *ir.Value {
	dst, src, t := l.scalar(v.Args[1]), l.scalar(v.Args[2]), v.Args[1].Type.Elem
	count, size, align := l.Resize(l.scalar(v.Args[3]), 64, false), uint64(t.Size), uint64(t.Align)
	dstStride, srcStride := l.Const(64, 1), l.Resize(l.scalar(v.Args[4]), 64, false) // the stride is that of the global side
	if v.Args[1].Type.Storage != spirv.StorageClassWorkgroup {
		dstStride, srcStride = srcStride, dstStride
	}
	members, me := l.groupSize(), l.Input(ir.LocalIndex, 0)
	if l.scope(v) != ir.WorkGroup {
		members, me = l.subGroupSize(), l.member()
	}
	l.loop(l.Binary(alu.Sub, l.With(alu.Sub, members, 1), me), count, members, func(i *ir.Value) {
		to, from := l.Offset(dst, l.Binary(alu.Mul, i, dstStride), size), l.Offset(src, l.Binary(alu.Mul, i, srcStride), size)
		l.copy(one(to), one(from), l.Const(64, size), ir.Alignments{align, align}, align)
	})
	started := ir.Joint{Scope: l.scope(v), Op: ir.CopyStarted, Size: size}
	return l.Call(started, 1, 64, dst, src, dstStride, srcStride, count, l.scalar(v.Args[5]))[0]
}

func (l *lowerer) waitForCopies(v *spirv.Value) {
	const eventSize = 8
	l.loop(l.Const(64, 0), l.Resize(l.scalar(v.Args[1]), 64, false), l.Const(64, 1), func(i *ir.Value) {
		event := l.Emit(ir.Load, 8*eventSize, &ir.Access{Size: eventSize}, l.Offset(l.scalar(v.Args[2]), i, eventSize))
		l.Emit(ir.Call, 0, ir.Joint{Scope: l.scope(v), Op: ir.WaitForCopy}, event)
	})
	l.barrier(l.scope(v), l.scalar(v.Args[0]), l.Const(32, uint64(spirv.MemorySemanticsWorkgroupMemory|spirv.MemorySemanticsCrossWorkgroupMemory)))
}

// loop emits a loop in which i goes from first, by step, while it is below end.
func (l *lowerer) loop(first, end, step *ir.Value, emit func(i *ir.Value)) {
	head, body, done := l.NewBlock(), l.NewBlock(), l.NewBlock()
	l.branch(nil, head, head)
	l.Block = head
	i := l.NewPhi(head, 64)
	l.branch(l.Binary(alu.ULess, i, end), body, done)
	l.Block = body
	emit(i)
	i.Args = []*ir.Value{first, l.Binary(alu.Add, i, step)}
	l.branch(nil, head, head)
	l.Block = done
}

func (l *lowerer) gather(g ir.CollectiveOp, args ...*ir.Value) *ir.Value {
	g.Orders = g.Scope == ir.WorkGroup || l.Rules.SubGroupFunctionsOrder
	return l.Emit(ir.Collective, args[0].Bits, &g, args...)
}

// combination returns a reduction's operator and its identity. The operator has a width of 0
// if op is not a reduction.
func (l *lowerer) combination(op spirv.Op, bits uint8) (combine alu.Op, identity uint64) {
	float := func(x float64) uint64 { return clstd.FromFloat(x, int(bits)) }
	combine.Bits = bits
	switch op {
	case spirv.OpGroupIAdd, spirv.OpGroupNonUniformIAdd:
		combine.Code = alu.Add
	case spirv.OpGroupFAdd, spirv.OpGroupNonUniformFAdd:
		combine.Code = alu.FAdd
	case spirv.OpGroupIMulKHR, spirv.OpGroupNonUniformIMul:
		combine.Code, identity = alu.Mul, 1
	case spirv.OpGroupFMulKHR, spirv.OpGroupNonUniformFMul:
		combine.Code, identity = alu.FMul, float(1)
	case spirv.OpGroupUMin, spirv.OpGroupNonUniformUMin:
		combine.Code, identity = alu.UMin, alu.Mask(bits)
	case spirv.OpGroupUMax, spirv.OpGroupNonUniformUMax:
		combine.Code = alu.UMax
	case spirv.OpGroupSMin, spirv.OpGroupNonUniformSMin:
		combine.Code, identity = alu.SMin, alu.Mask(bits)>>1
	case spirv.OpGroupSMax, spirv.OpGroupNonUniformSMax:
		combine.Code, identity = alu.SMax, alu.Mask(bits)>>1+1
	case spirv.OpGroupFMin, spirv.OpGroupNonUniformFMin:
		return l.floatExtreme(spirv.StdFmin, bits), float(math.Inf(1))
	case spirv.OpGroupFMax, spirv.OpGroupNonUniformFMax:
		return l.floatExtreme(spirv.StdFmax, bits), float(math.Inf(-1))
	case spirv.OpGroupBitwiseAndKHR, spirv.OpGroupLogicalAndKHR, spirv.OpGroupNonUniformBitwiseAnd, spirv.OpGroupNonUniformLogicalAnd:
		combine.Code, identity = alu.And, alu.Mask(bits)
	case spirv.OpGroupBitwiseOrKHR, spirv.OpGroupLogicalOrKHR, spirv.OpGroupNonUniformBitwiseOr, spirv.OpGroupNonUniformLogicalOr:
		combine.Code = alu.Or
	case spirv.OpGroupBitwiseXorKHR, spirv.OpGroupLogicalXorKHR, spirv.OpGroupNonUniformBitwiseXor, spirv.OpGroupNonUniformLogicalXor:
		combine.Code = alu.Xor
	default:
		combine.Bits = 0
	}
	return combine, identity
}

func (l *lowerer) reduction(v *spirv.Value) (value, bool) {
	combine, identity := l.combination(v.Op, uint8(v.Type.Scalar().Bits))
	if combine.Bits == 0 {
		return value{}, false
	}
	g := ir.CollectiveOp{Scope: l.scope(v), Combine: combine, Identity: identity}
	switch operation := spirv.GroupOperation(v.Literals[0]); operation {
	case spirv.GroupOperationReduce:
	case spirv.GroupOperationInclusiveScan:
		g.Pattern = ir.InclusiveScan
	case spirv.GroupOperationExclusiveScan:
		g.Pattern = ir.ExclusiveScan
	case spirv.GroupOperationClusteredReduce:
		size := l.scalar(v.Args[2])
		if size.Op != ir.Const {
			l.unsupported("%s has a cluster size that is not a constant", v.Op)
		}
		g.Cluster = int(min(size.Imm, l.SubGroupSize))
	default:
		l.unsupported("%s with the operation %s is not supported", v.Op, operation)
	}
	parts := l.parts(v.Args[1])
	return l.build(v.Type, func(i int, _ uint8) *ir.Value { return l.gather(g, parts[i]) }), true
}

func (l *lowerer) reduce(scope ir.Scope, code alu.Code, x *ir.Value) *ir.Value {
	return l.gather(ir.CollectiveOp{Scope: scope, Combine: alu.Op{Code: code, Bits: x.Bits}}, x)
}

func (l *lowerer) vote(v *spirv.Value) (value, bool) {
	last := v.Args[max(0, len(v.Args)-1):]
	switch v.Op {
	case spirv.OpGroupAll, spirv.OpGroupNonUniformAll:
		return one(l.reduce(l.scope(v), alu.And, l.scalar(last[0]))), true
	case spirv.OpGroupAny, spirv.OpGroupNonUniformAny:
		return one(l.reduce(l.scope(v), alu.Or, l.scalar(last[0]))), true
	case spirv.OpSubgroupAllKHR:
		return one(l.reduce(ir.Active, alu.And, l.scalar(last[0]))), true
	case spirv.OpSubgroupAnyKHR:
		return one(l.reduce(ir.Active, alu.Or, l.scalar(last[0]))), true
	case spirv.OpGroupNonUniformElect:
		return one(l.Binary(alu.Equal, l.member(), l.firstActive(l.member()))), true
	case spirv.OpGroupNonUniformAllEqual, spirv.OpSubgroupAllEqualKHR:
		equal, same := alu.Equal, l.Const(1, 1)
		if last[0].Type.Scalar().Kind == spirv.KindFloat {
			equal = alu.FEqual
		}
		for _, part := range l.parts(last[0]) {
			same = l.Binary(alu.And, same, l.Binary(equal, part, l.firstActive(part)))
		}
		return one(l.reduce(ir.Active, alu.And, same)), true
	case spirv.OpGroupNonUniformBroadcastFirst, spirv.OpSubgroupFirstInvocationKHR:
		parts := l.parts(last[0])
		return l.build(v.Type, func(i int, _ uint8) *ir.Value { return l.firstActive(parts[i]) }), true
	}
	return value{}, false
}

func (l *lowerer) firstActive(x *ir.Value) *ir.Value {
	return l.gather(ir.CollectiveOp{Scope: ir.Active, Pattern: ir.First}, x)
}

// linearID converts a local id to a local linear id. If the id is out of range in any
// dimension, so is the result, instead of naming a work-item in the next row.
func (l *lowerer) linearID(id []*ir.Value) *ir.Value {
	if len(id) == 1 {
		return l.Resize(id[0], 64, false)
	}
	place, inside := l.Const(64, 0), l.Const(1, 1)
	for dim, x := range id {
		x = l.Resize(x, 64, false)
		place = l.Binary(alu.Add, place, l.Binary(alu.Mul, l.stride(dim), x))
		inside = l.Binary(alu.And, inside, l.Binary(alu.ULess, x, l.localSize(dim)))
	}
	return l.Select(inside, place, l.groupSize())
}

// exchange translates broadcasts and shuffles.
func (l *lowerer) exchange(v *spirv.Value) (value, bool) {
	operand := func(i int) *ir.Value { return l.Resize(l.scalar(v.Args[i]), 64, false) }
	needsAll := l.Rules.IntelShufflesNeedAll && v.Op >= spirv.OpSubgroupShuffleINTEL && v.Op <= spirv.OpSubgroupShuffleXorINTEL
	take := func(scope ir.Scope, data int, from *ir.Value) (value, bool) {
		parts := l.parts(v.Args[data])
		return l.build(v.Type, func(i int, _ uint8) *ir.Value {
			return l.gather(ir.CollectiveOp{Scope: scope, Pattern: ir.Shuffle, NeedsAll: needsAll}, parts[i], from)
		}), true
	}
	switch v.Op {
	case spirv.OpGroupBroadcast:
		from := l.linearID(l.parts(v.Args[2]))
		if from.Op != ir.Const {
			l.Emit(ir.Call, 0, ir.Joint{Scope: l.scope(v), Op: ir.BroadcastFrom}, from)
		}
		return take(l.scope(v), 1, from)
	case spirv.OpGroupNonUniformBroadcast, spirv.OpGroupNonUniformShuffle:
		return take(l.scope(v), 1, operand(2))
	case spirv.OpGroupNonUniformShuffleXor:
		return take(ir.Active, 1, l.Binary(alu.Xor, l.member(), operand(2)))
	case spirv.OpGroupNonUniformShuffleUp:
		return take(ir.Active, 1, l.Binary(alu.Sub, l.member(), operand(2)))
	case spirv.OpGroupNonUniformShuffleDown:
		return take(ir.Active, 1, l.Binary(alu.Add, l.member(), operand(2)))
	case spirv.OpGroupNonUniformQuadBroadcast:
		return take(ir.Active, 1, l.blend(l.member(), operand(2), l.Const(64, 3)))
	case spirv.OpGroupNonUniformQuadSwap:
		return take(ir.Active, 1, l.Binary(alu.Xor, l.member(), l.With(alu.Add, operand(2), 1)))
	case spirv.OpGroupNonUniformRotateKHR:
		cluster := l.Const(64, l.SubGroupSize)
		if len(v.Args) > 3 {
			cluster = operand(3)
		}
		return take(ir.Active, 1, l.blend(l.member(), l.Binary(alu.Add, l.member(), operand(2)), l.With(alu.Sub, cluster, 1)))
	case spirv.OpSubgroupShuffleINTEL, spirv.OpSubgroupReadInvocationKHR:
		return take(ir.Active, 0, operand(1))
	case spirv.OpSubgroupShuffleXorINTEL:
		return take(ir.Active, 0, l.Binary(alu.Xor, l.member(), operand(1)))
	case spirv.OpSubgroupShuffleDownINTEL, spirv.OpSubgroupShuffleUpINTEL:
		// The shuffle selects from the concatenation of its two operands.
		from := l.Binary(alu.Add, l.member(), operand(2))
		if v.Op == spirv.OpSubgroupShuffleUpINTEL {
			from = l.Binary(alu.Sub, l.With(alu.Add, l.member(), l.SubGroupSize), operand(2))
		}
		// Each work-item reads its own value of the operand that it discards, since reading beyond
		// the sub-group would give an undefined value, which is slow to track.
		isLow := l.With(alu.ULess, from, l.SubGroupSize)
		low, _ := take(ir.Active, 0, l.Select(isLow, from, l.member()))
		high, _ := take(ir.Active, 1, l.Select(isLow, l.member(), l.With(alu.Sub, from, l.SubGroupSize)))
		return l.build(v.Type, func(i int, _ uint8) *ir.Value { return l.Select(isLow, low.parts[i], high.parts[i]) }), true
	}
	return value{}, false
}
