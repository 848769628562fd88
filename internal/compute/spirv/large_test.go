//go:build !race

// These need too much time and memory for the race detector, and share nothing.

package spirv_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// rarely writes some instructions that run only if the first word of data is 1.
func (b *builder) rarely(write func()) {
	then, after := b.id(), b.id()
	b.do(spirv.OpBranchConditional, b.emit(spirv.OpIEqual, boolean, b.emit(spirv.OpLoad, u32, data), one), then, after)
	b.do(spirv.OpLabel, then)
	write()
	b.do(spirv.OpBranch, after)
	b.do(spirv.OpLabel, after)
}

func TestLimitOnValuesAtOnce(t *testing.T) {
	for values, refusal := range map[int]string{500: "", 513: "limit of 33554432 values"} {
		b := builder{groupSize: 1 << 16}
		b.rarely(func() {
			relaxed, live := b.global(spirv.OpConstant, u32, 0), words{}
			for range values {
				live = append(live, b.emit(spirv.OpAtomicLoad, u32, data, one, relaxed))
			}
			for _, x := range live {
				b.do(spirv.OpAtomicStore, data, one, relaxed, x)
			}
		})
		b.expect(t, refusal)
	}
}

func TestLimitOnPrivateScalars(t *testing.T) {
	if testing.Short() {
		t.Skip("takes some seconds")
	}
	const scalars = 1 << 10
	for branches, refusal := range map[int]string{2040: "", 2056: "live across are over the limit of 2097152"} {
		var b builder
		var variables words
		for range scalars {
			variables = append(variables, b.variable(private, u32, one))
		}
		for range branches {
			b.rarely(func() { b.do(spirv.OpStore, data, one) })
		}
		for _, v := range variables {
			b.do(spirv.OpStore, data, b.emit(spirv.OpLoad, u32, v))
		}
		b.expect(t, refusal)
	}
}

func (b *builder) expect(t *testing.T, refusal string) {
	t.Helper()
	if _, err := b.run(); refusal == "" {
		assert.NoError(t, err)
	} else {
		assert.ErrorContains(t, err, refusal)
	}
}

func TestFindingsPastTheLastPlaceHaveNoLine(t *testing.T) {
	for stores, hasLine := range map[uint32]bool{65530: true, 65535: false} {
		var b builder
		file := b.typ(spirv.OpString, 'k')
		for line := range stores {
			b.do(spirv.OpLine, file, line+1, 0)
			b.do(spirv.OpStore, data, one)
		}
		b.do(spirv.OpLine, file, 1<<20, 0)
		b.do(spirv.OpStore, b.emit(spirv.OpPtrAccessChain, pointer, data, b.global(spirv.OpConstant, u32, 16)), one)
		_, err := b.run()
		require.ErrorContains(t, err, "at offset 64 of data")
		if hasLine {
			assert.ErrorContains(t, err, "k:1048576")
		} else {
			assert.NotRegexp(t, `k:\d`, err.Error())
		}
	}
}
