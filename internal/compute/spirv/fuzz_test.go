package spirv_test

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/spirv"
)

func FuzzParse(f *testing.F) {
	f.Add(fixture(f))
	f.Add(assemble(kernel(op(spirv.OpIAdd, u32, 30, one, one))))
	f.Fuzz(func(t *testing.T, data []byte) { consume(t, data) })
}

// Changing bytes at random mostly breaks the frame. Changing ids and opcodes reaches further.
func TestSurvivesDamagedOperands(t *testing.T) {
	t.Parallel()
	original, random := fixture(t), rand.New(rand.NewPCG(1, 2))
	bound := binary.LittleEndian.Uint32(original[12:])
	for range 1000 {
		data := slices.Clone(original)
		for range 1 + random.IntN(4) {
			binary.LittleEndian.PutUint16(data[4*random.IntN(len(data)/4):], uint16(random.Uint32N(bound)))
		}
		consume(t, data)
	}
}

// consume uses a module as the package's documentation allows.
func consume(t *testing.T, data []byte) {
	m, err := spirv.Parse(data)
	if err != nil {
		return
	}
	if twice, err := spirv.Link(m, m); err == nil {
		m = twice
	}
	for _, v := range m.Globals {
		require.Equal(t, spirv.KindPointer, v.Type.Kind, v.HostName())
	}
	for _, k := range m.Kernels {
		needs, err := k.Reach(nil)
		if err != nil {
			continue
		}
		listed := make([]bool, m.NumValues)
		for _, v := range needs.Values {
			listed[v.Index] = true
			v.Uint()
		}
		for _, f := range needs.Functions {
			for _, block := range f.Blocks {
				for _, v := range block.Instructions {
					if !sound(v, listed) {
						t.Fatalf("%s %q at %v breaks a promise", v.Op, v.Name(), v.Frames())
					}
				}
			}
		}
	}
}

func sound(v *spirv.Value, listed []bool) bool {
	f := v.Block.Function
	return v.Index < f.NumValues && len(v.Frames()) > 0 && v.Type.String()+v.Name() != "" &&
		!slices.ContainsFunc(v.Targets, func(b *spirv.Block) bool { return f.Blocks[b.Index] != b }) &&
		!slices.ContainsFunc(v.Args, func(arg *spirv.Value) bool {
			return arg.Type.Kind == spirv.KindVoid || arg.Block == nil && !listed[arg.Index] || arg.Block != nil && arg.Block.Function != f
		})
}
