package lower

import (
	"encoding/binary"

	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/memory"
)

// Initialize writes the initial value of a variable that is [InMemory] to its block.
func Initialize(v *spirv.Value, block *memory.Block, addresses map[*spirv.Value]uint64) (err error) {
	if err := block.View().Fill([]byte{0}); err != nil || len(v.Args) == 0 {
		return err
	}
	l := newLowerer(Config{Addresses: addresses})
	defer l.recover(&err)
	l.initialize(v.Args[0], block.View(), 0)
	return nil
}

func (l *lowerer) initialize(v *spirv.Value, view memory.View, offset uint64) {
	switch v.Op {
	case spirv.OpConstantNull, spirv.OpUndef:
	case spirv.OpConstant: // the usual case in a large table
		bits, _ := v.Uint()
		l.write(view, offset, v.Type, bits)
	case spirv.OpConstantComposite:
		for i, arg := range v.Args {
			l.initialize(arg, view, offset+uint64(v.Type.At(i).Offset))
		}
	default:
		parts := l.parts(v)
		l.scalars(v.Type, offset, func(t *spirv.Type, offset uint64) {
			base, bytes := ir.Displaced(parts[0])
			parts = parts[1:]
			if base.Op != ir.Const {
				l.unsupported("an initial value is not a constant")
			}
			l.write(view, offset, t, base.Imm+bytes)
		})
		l.size = 0 // the limit on a kernel's size does not apply to tables
	}
}

func (l *lowerer) write(view memory.View, offset uint64, t *spirv.Type, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	if at, inside := view.Sub(offset, uint64(t.Size)); !inside || at.Write(word[:]) != nil {
		l.unsupported("an initial value does not fit its variable")
	}
}
