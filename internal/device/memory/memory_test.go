package memory_test

import (
	"bytes"
	"runtime"
	"slices"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/device/memory"
)

func device(t require.TestingT, s *memory.Space, size uint64, name string) memory.View {
	b, err := s.Device(size, memory.Label(name))
	require.NoError(t, err)
	return b.View()
}

func contents(t require.TestingT, v memory.View) []byte {
	data := make([]byte, v.Size)
	require.NoError(t, v.Read(data))
	return data
}

// model is a block as two plain slices.
type model struct {
	view    memory.View
	data    []byte
	origins []byte // the first letter of each byte's origin, or 0
}

func (m model) sub(t *rapid.T, size uint64) model {
	at := min(nearPageEdge(t), m.view.Size-size)
	view, _ := m.view.Sub(at, size)
	return model{view, m.data[at : at+size], m.origins[at : at+size]}
}

func nearPageEdge(t *rapid.T) uint64 {
	return uint64(max(0, rapid.IntRange(0, 2).Draw(t, "page")*memory.PageSize+rapid.IntRange(-2, 2).Draw(t, "bytes")))
}

func TestBlocksBehaveAsSlices(t *testing.T) {
	const size = 2*memory.PageSize + 5
	rapid.Check(t, func(t *rapid.T) {
		var s memory.Space
		var models []model
		for _, name := range []string{"a", "b"} {
			models = append(models, model{device(t, &s, size, name), bytes.Repeat([]byte{memory.Poison}, size), bytes.Repeat([]byte(name), size)})
		}
		for step := range 6 {
			n := nearPageEdge(t)
			dst, src := models[rapid.IntRange(0, 1).Draw(t, "dst")].sub(t, n), models[rapid.IntRange(0, 1).Draw(t, "src")].sub(t, n)
			pattern := []byte{byte(step), 100, 200}
			repeated := bytes.Repeat(pattern, int(n))[:n]
			switch rapid.IntRange(0, 3).Draw(t, "op") {
			case 0:
				require.NoError(t, memory.Copy(dst.view, src.view))
				copy(dst.data, src.data)
				copy(dst.origins, src.origins)
				continue
			case 1:
				require.NoError(t, dst.view.Fill(pattern))
				copy(dst.data, repeated)
			case 2:
				require.NoError(t, dst.view.Write(repeated))
				copy(dst.data, repeated)
			default:
				dst.view.MarkInitialized()
			}
			clear(dst.origins)
		}
		for _, m := range models {
			require.True(t, bytes.Equal(m.data, contents(t, m.view)))
			part := m.sub(t, nearPageEdge(t))
			want := slices.IndexFunc(part.origins, func(b byte) bool { return b != 0 })
			at, origin := part.view.Uninitialized()
			require.Equal(t, want < 0, origin == nil)
			if origin != nil {
				require.EqualValues(t, want, at)
				require.Equal(t, string(part.origins[want]), origin.Name())
			}
		}
	})
}

func TestHugeBlockCostsOnlyWhatIsUsed(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	v := device(t, new(memory.Space), 16<<30, "huge")
	v.MarkInitialized()
	require.NoError(t, v.Fill([]byte{1, 2}))
	last, _ := v.Sub(v.Size-4, 4)
	require.NoError(t, last.Write([]byte{9}))
	runtime.ReadMemStats(&after)
	assert.Equal(t, []byte{9, 2, 1, 2}, contents(t, last))
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(4<<20))
}

func TestFind(t *testing.T) {
	var s memory.Space
	first := device(t, &s, 100, "first").Block
	host, err := s.Host(100, 4096, memory.Label("host"))
	require.NoError(t, err)
	assert.EqualValues(t, uintptr(unsafe.Pointer(&host.Bytes()[0])), host.Address())
	assert.Zero(t, host.Address()%4096)
	assert.Equal(t, first.Address(), device(t, new(memory.Space), 100, "").Address())
	for _, b := range []*memory.Block{first, host} {
		assert.Same(t, b, s.Find(b.Address()-1))
		assert.Same(t, b, s.Find(b.Address()+100))
		_, inside := b.At(b.Address()+97, 4)
		assert.False(t, inside)
		s.Free(b)
		assert.Same(t, b, s.Find(b.Address()))
		assert.ErrorIs(t, b.View().Write([]byte{1}), memory.ErrFreed)
	}
	assert.Nil(t, s.Find(0))

	for range 2000 {
		s.Free(device(t, &s, 1, "later").Block)
	}
	assert.True(t, s.Find(first.Address()).Freed())
	assert.Nil(t, s.Find(first.Address()).Owner())
	_, err = s.Device(1<<63, nil)
	assert.ErrorIs(t, err, memory.ErrExhausted)
}

func TestMappings(t *testing.T) {
	var s memory.Space
	physical := device(t, &s, 4, "physical")
	reserved, err := s.Reserve(12, memory.Label("range"))
	require.NoError(t, err)
	at := func(offset, size uint64) memory.View { return memory.View{Block: reserved, Offset: offset, Size: size} }
	require.NoError(t, reserved.Map(memory.Mapping{Offset: 0, Target: physical, Access: memory.ReadWrite}))
	require.NoError(t, reserved.Map(memory.Mapping{Offset: 4, Target: physical, Access: memory.ReadOnly}))
	assert.ErrorIs(t, reserved.Map(memory.Mapping{Offset: 7, Target: physical}), memory.ErrMapped)

	require.NoError(t, at(0, 4).Write([]byte{1, 2, 3, 4}))
	assert.Equal(t, []byte{3, 4, 1, 2}, contents(t, at(2, 4)))
	assert.ErrorIs(t, at(2, 4).Check(true), memory.ErrReadOnly)
	assert.ErrorIs(t, at(6, 4).Check(false), memory.ErrUnmapped)
	at(1, 1).Protect(memory.NoAccess)
	assert.ErrorIs(t, at(0, 2).Check(false), memory.ErrNoAccess)
	at(1, 4).Unmap()
	assert.Len(t, reserved.View().Mappings(), 2)
	assert.Equal(t, []byte{2, 3, 4}, contents(t, at(5, 3)))
}

func TestALargeWriteChangesOnlyItsOwnBytes(t *testing.T) {
	t.Parallel()
	const size, at = 5 << 20, 100
	whole := device(t, new(memory.Space), size, "whole")
	filled, _ := whole.Sub(1<<20, 1<<20)
	require.NoError(t, filled.Fill([]byte{9}))
	want := contents(t, whole)
	part, _ := whole.Sub(at, size-2*at)
	data := bytes.Repeat([]byte{1, 2, 3}, size)[:part.Size]
	require.NoError(t, memory.Copy(part, memory.Wrap(data, memory.Label("host")).View()))

	copy(want[at:], data)
	assert.True(t, bytes.Equal(want, contents(t, whole)))
	rest, _ := whole.Sub(at, size-at)
	offset, _ := rest.Uninitialized()
	assert.Equal(t, part.Size, offset)
}

func BenchmarkCopy(b *testing.B) {
	const size = 64 << 20
	var s memory.Space
	from, to := bytes.Repeat([]byte{1}, size), make([]byte, size)
	src, dst := device(b, &s, size, "src"), device(b, &s, size, "dst")
	require.NoError(b, src.Write(from))
	b.Run("builtin", func(b *testing.B) {
		for b.Loop() {
			copy(to, from)
		}
	})
	b.Run("device", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, memory.Copy(dst, src))
		}
	})
}
