package replay_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/dummy"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// inPlace is a driver that maps a buffer's own bytes, as one for a CPU does.
func inPlace(table *handles.Table, report func(finding.Finding)) ur.API {
	rest, data, open := dummy.New(table, report), []byte("abcdefgh"), map[uint64]int{}
	return ur.Handler(func(call ur.Params) error {
		switch p := call.(type) {
		case *ur.EnqueueMemBufferMapParams:
			p.Mapped = ur.PtrTo(data[p.Offset:][:p.Size])
			open[p.Mapped.Addr()]++
		case *ur.EnqueueMemUnmapParams:
			open[p.MappedPtr.Addr()]--
			if open[p.MappedPtr.Addr()] < 0 {
				return ur.ErrInvalidValue
			}
		default:
			return call.Call(rest)
		}
		return nil
	})
}

func TestMappingsThatOverlapAreReplayed(t *testing.T) {
	const firstOffset, firstSize = 2, 3
	for offset := range 8 {
		for size := 1; offset+size <= 8; size++ {
			var seen []string
			program := func(m *urmock.Mock) {
				s := open(m)
				buffer := s.buffer(0, 0)
				mapAt := func(flags ur.MapFlags, offset, size int) ur.Ptr {
					return must(s.EnqueueMemBufferMap(s.queue, buffer, true, flags, offset, size, nil, nil))
				}
				first, second := mapAt(ur.MapFlagRead, firstOffset, firstSize), mapAt(ur.MapFlagWrite, offset, size)
				seen = append(seen, string(ur.Slice[byte](first, firstSize)), string(ur.Slice[byte](second, size)))
				check(s.EnqueueMemUnmap(s.queue, buffer, first, nil, nil))
				ur.Slice[byte](second, size)[size-1] = '!'
				check(s.EnqueueMemUnmap(s.queue, buffer, second, nil, nil))
				seen = append(seen, string(ur.Slice[byte](mapAt(ur.MapFlagRead, 0, 8), 8)))
			}
			assert.Empty(t, play(record(t, inPlace, program), program), "%d bytes at %d", size, offset)
			const text = "abcdefgh"
			want := []string{"cde", text[offset:][:size], text[:offset+size-1] + "!" + text[offset+size:]}
			assert.Equal(t, append(want, want...), seen, "%d bytes at %d", size, offset)
		}
	}
}
