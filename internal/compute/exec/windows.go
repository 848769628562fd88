package exec

import (
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/pattern"
)

// wordsBeforeWindows is how many accesses a lane makes alone before it gets windows. Lanes that take
// short turns would only open and close them.
const wordsBeforeWindows = 32

// loneWindows lets the segments of one lane make its accesses.
type loneWindows struct {
	windows []pattern.Window // for each access; nil until there are segments
	// The lane has made so many accesses without one since it became the one that runs alone.
	loneLane, loneWords int
}

func (w *loneWindows) closeWindows() {
	if w.loneWords > wordsBeforeWindows {
		clear(w.windows)
	}
	w.loneWords = 0
}

// handWindowsTo readies the windows for a lane that is about to run alone.
func (w *loneWindows) handWindowsTo(lane int) {
	if lane != w.loneLane {
		w.closeWindows()
		w.loneLane = lane
	}
}

func (w *loneWindows) hasWindow(in *instruction) bool {
	return w.windows != nil && w.windows[in.cache].IsOpen()
}

// offerWindow follows a word's access by the only active lane.
func (m *machine) offerWindow(in *instruction, lane int, o *check.Object, address uint64) {
	m.loneWords++
	if m.loneWords > wordsBeforeWindows {
		m.group.Open(&m.windows[in.cache], &in.word, in.kind(), lane, o, address)
	}
}
