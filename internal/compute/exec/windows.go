package exec

import "github.com/urmock/urmock/internal/compute/pattern"

// wordsBeforeWindows is how many accesses a lane makes alone before it gets windows. Lanes that take
// short turns would only open and close them.
const wordsBeforeWindows = 32

// loneWindows lets the segments of one lane make its accesses.
type loneWindows struct {
	windows []pattern.Window // for each access; nil until there are segments
	// The lane has made so many accesses in Go since it became the one that runs alone.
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

// accessAlone tries the checker's fast path for a load or a store of the only active lane, and
// reports whether it applied.
func (m *machine) accessAlone(in *instruction, lane int) bool {
	address := m.address(in, lane) // A load may overwrite its own index.
	if in.form == loading && !m.loadWord(in, lane) || in.form == storing && !m.storeWord(in, lane) {
		return false
	}
	m.loneWords++
	if m.windows != nil && m.loneWords > wordsBeforeWindows {
		m.group.Open(&m.windows[in.cache], &in.word, in.kind(), lane, m.rows[in.cache].Object, address)
	}
	return true
}
