package hostwatch

import (
	"bytes"

	"github.com/urmock/urmock/internal/device/memory"
)

// maxChanges limits how many changed runs of a sample are noted.
const maxChanges = 64

// poisoned is what a piece of a concealed sample holds.
var poisoned = bytes.Repeat([]byte{memory.Poison}, 1024)

// sample is a part of a guard's bytes, and what they held when it was set. The host may be using
// parts of a [Possible] use at any time, so its methods are hidden from Go's race detector.
type sample struct {
	offset      uint64 // in the block
	live, saved []byte
}

// take saves the live bytes and, if asked, conceals them.
func (s *sample) take(conceal bool) {
	copyUnseen(s.saved, s.live)
	for i := 0; conceal && i < len(s.live); i += len(poisoned) {
		copyUnseen(s.live[i:], poisoned)
	}
}

// compare appends the runs that have changed since [sample.take], and reveals the other bytes.
//
//go:norace
func (s *sample) compare(changes []memory.Range, concealed bool) []memory.Range {
	for start := 0; start < len(s.live); start += len(poisoned) {
		end := min(start+len(poisoned), len(s.live))
		live, saved := s.live[start:end], s.saved[start:end]
		left := saved
		if concealed {
			left = poisoned[:len(live)]
		}
		if string(live) == string(left) {
			if concealed {
				copyUnseen(live, saved)
			}
			continue
		}
		for i := range live {
			switch at := s.offset + uint64(start+i); {
			case live[i] == left[i]:
				if concealed {
					live[i] = saved[i]
				}
			case len(changes) > 0 && changes[len(changes)-1].End == at:
				changes[len(changes)-1].End++
			case len(changes) < maxChanges:
				changes = append(changes, memory.Range{Start: at, End: at + 1})
			}
		}
	}
	return changes
}
