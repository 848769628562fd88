package zeabi

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/internal/cabi"
)

// canned has fixed answers, and panics at any other call.
type canned struct{ ze.API }

func (canned) KernelGetName(ze.Kernel) (string, error) { return "scale", nil }

func (canned) DeviceGetMemoryProperties(ze.Device) ([]ze.DeviceMemoryProperties, error) {
	return []ze.DeviceMemoryProperties{{TotalSize: 1, Name: "near"}, {TotalSize: 2, Name: "far"}}, nil
}

func TestAListKeepsTheCallersHeadersAndStaysInItsRoom(t *testing.T) {
	t.Parallel()
	x, get := &cabi.Codec{}, serve(&Server{API: canned{}}, "zeDeviceGetMemoryProperties")
	unknown := cabi.Lend(x, []cabi.Link{{SType: 0x7fff0000}})
	untouched := cZeDeviceMemoryProperties{stype: cZeStructureTypeDeviceMemoryProperties, pNext: unknown, name: [256]byte{5: 'x'}}
	for capacity, want := range map[uint32]struct{ count, written int }{0: {2, 0}, 1: {1, 1}, 3: {2, 2}} {
		count, array := []uint32{capacity}, []cZeDeviceMemoryProperties{untouched, untouched, untouched}
		require.Zero(t, get(1, word(cabi.Lend(x, count)), word(cabi.Lend(x, array))))
		assert.Equal(t, want.count, int(count[0]))
		for i, got := range array {
			expected := untouched
			if i < want.written {
				expected.totalSize, expected.name = uint64(i+1), [256]byte{}
				copy(expected.name[:], []string{"near", "far"}[i])
			}
			assert.Equal(t, expected, got)
		}
	}
	runtime.KeepAlive(x)
}

func TestAStringEndsInANullEvenIfCutShort(t *testing.T) {
	t.Parallel()
	x, get := &cabi.Codec{}, serve(&Server{API: canned{}}, "zeKernelGetName")
	for capacity, want := range map[int]struct {
		size int
		text string
	}{0: {6, "......."}, 3: {3, "sc\x00...."}, 7: {6, "scale\x00."}, -1: {6, "scale\x00."}} {
		size, text := []int{capacity}, []byte(".......")
		require.Zero(t, get(1, word(cabi.Lend(x, size)), word(cabi.Lend(x, text))))
		assert.Equal(t, want.size, size[0])
		assert.Equal(t, want.text, string(text))
	}
	runtime.KeepAlive(x)
}

func TestBadArgumentsAreRefusedBeforeAnythingIsMade(t *testing.T) {
	t.Parallel()
	var kinds []finding.Kind
	x, s := &cabi.Codec{}, &Server{API: canned{}, Report: func(f finding.Finding) { kinds = append(kinds, f.Kind) }}
	zeros := word(cabi.Lend(x, make([]word, 16)))
	assert.Equal(t, ze.ErrInvalidNullPointer, serve(s, "zeEventCreate")(1, zeros, 0), "no output")
	assert.Equal(t, ze.ErrInvalidNullPointer, serve(s, "zeKernelCreate")(1, zeros, zeros), "no name")
	assert.Equal(t, ze.ErrInvalidSize, serve(s, "zeCommandListAppendBarrier")(1, 0, 1, 0), "a count without an array")
	assert.Empty(t, kinds)

	const firstPage = 8
	assert.NotZero(t, serve(s, "zeEventCreate")(1, zeros, firstPage))
	assert.Equal(t, []finding.Kind{finding.OutOfBounds}, kinds)
	runtime.KeepAlive(x)
}
