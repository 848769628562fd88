package exec

import (
	"encoding/binary"

	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/device/launch"
)

// supply fills the row of a value that is fixed for the launch.
func (r *run) supply(v *ir.Value, row []uint64) {
	if v.Op != ir.Input || v.Detail != ir.LocalID && v.Detail != ir.LocalIndex && v.Detail != ir.GroupInBatch {
		fill(row, r.input(v))
		return
	}
	// The id rises by one after each run of this many lanes, and wraps at its extent.
	extent, lanes := r.launch.GroupSize(), uint64(1)
	switch v.Detail {
	case ir.GroupInBatch:
		extent, lanes = uint64(r.Groups), extent
	case ir.LocalID:
		size := r.launch.SizeOf([3]uint64{})
		extent, lanes = size[v.Imm], [...]uint64{1, size[0], size[0] * size[1]}[v.Imm]
	}
	var id, repeats uint64
	for i := range row {
		row[i] = id
		repeats++
		if repeats == lanes {
			repeats, id = 0, id+1
			if id == extent {
				id = 0
			}
		}
	}
}

func (r *run) input(v *ir.Value) uint64 {
	switch v.Op {
	case ir.Const:
		return v.Imm
	case ir.Variable:
		return r.variables[v].Address
	}
	l := r.launch
	switch v.Detail {
	case ir.NumGroups:
		return l.Groups()[v.Imm]
	case ir.GlobalOffset:
		return l.Offset[v.Imm]
	case ir.WorkDims:
		return uint64(l.Dims)
	}
	return r.argument(int(uint32(v.Imm)), int(v.Imm>>32))
}

func (r *run) argument(index, offset int) uint64 {
	arg := &r.launch.Args[index]
	switch r.kernel.info.Params[index].Kind {
	case launch.Pointer:
		return r.checker.Pointer(arg)
	case launch.Image:
		return uint64(index) + 1
	case launch.Sampler:
		return ir.PackSampler(arg.Sampler)
	}
	return wordAt(arg.Bytes, offset)
}

// wordAt returns the eight bytes at an offset, or as many as there are.
func wordAt(bytes []byte, offset int) uint64 {
	var word [8]byte
	copy(word[:], bytes[offset:])
	return binary.LittleEndian.Uint64(word[:])
}
