package spirv_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// words is a part of a module.
type words = []uint32

// The ids that every assembled module has. Tests number their own from 20.
const (
	void = iota + 1
	boolean
	u32
	pointer
	signature
	one
	yes
	entry
	start
)

func op(code spirv.Op, operands ...uint32) words {
	return append(words{uint32(len(operands)+1)<<16 | uint32(code)}, operands...)
}

func text(s string) words {
	encoded := make(words, len(s)/4+1)
	for i := range len(s) {
		encoded[i/4] |= uint32(s[i]) << (i % 4 * 8)
	}
	return encoded
}

func named(code spirv.Op, id uint32, name string) words {
	return op(code, append(words{id}, text(name)...)...)
}

func linked(id uint32, name string, kind spirv.LinkageType) words {
	return op(spirv.OpDecorate, slices.Concat(words{id, uint32(spirv.DecorationLinkageAttributes)}, text(name), words{uint32(kind)})...)
}

// function declares a function without parameters, and defines it if there is a body.
func function(id uint32, body ...words) words {
	return slices.Concat(op(spirv.OpFunction, void, id, 0, signature), slices.Concat(body...), op(spirv.OpFunctionEnd))
}

// kernel defines the kernel "k", whose body follows the label start and is followed by a return.
func kernel(body ...words) words {
	return slices.Concat(
		op(spirv.OpEntryPoint, uint32(spirv.ExecutionModelKernel), entry, 'k'),
		function(entry, op(spirv.OpLabel, start), slices.Concat(body...), op(spirv.OpReturn)),
	)
}

func assemble(parts ...words) []byte {
	module := slices.Concat(
		words{0x07230203, 0x10400, 0, 1000 + uint32(len(slices.Concat(parts...))), 0},
		op(spirv.OpMemoryModel, uint32(spirv.AddressingModelPhysical64), 2),
		op(spirv.OpTypeVoid, void), op(spirv.OpTypeBool, boolean), op(spirv.OpTypeInt, u32, 32, 0),
		op(spirv.OpTypePointer, pointer, uint32(spirv.StorageClassCrossWorkgroup), u32),
		op(spirv.OpTypeFunction, signature, void), op(spirv.OpConstant, u32, one, 1), op(spirv.OpConstantTrue, boolean, yes),
		slices.Concat(parts...),
	)
	var data []byte
	for _, word := range module {
		data = binary.LittleEndian.AppendUint32(data, word)
	}
	return data
}

func parse(t *testing.T, parts ...words) *spirv.Module {
	m, err := spirv.Parse(assemble(parts...))
	require.NoError(t, err)
	return m
}

// find returns the last instruction with that opcode that a kernel reaches.
func find(t *testing.T, k *spirv.Kernel, code spirv.Op) (found *spirv.Value) {
	needs, err := k.Reach(nil)
	require.NoError(t, err)
	for _, f := range needs.Functions {
		for _, block := range f.Blocks {
			for _, v := range block.Instructions {
				if v.Op == code {
					found = v
				}
			}
		}
	}
	require.NotNil(t, found, code)
	return found
}

func constant(t *testing.T, v *spirv.Value) uint64 {
	bits, ok := v.Uint()
	require.True(t, ok, v.Op)
	return bits
}
