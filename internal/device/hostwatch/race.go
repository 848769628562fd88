//go:build race

package hostwatch

import (
	"runtime"
	"time"
	"unsafe"
)

// RaceDetector returns the means of a Go test: under -race, the detector itself, and otherwise
// nil. It then reports the host's access, as a race with a goroutine that stands for the command.
func RaceDetector() Means { return raceDetector{} }

type raceDetector struct{}

// mostPretended is how much of each end of an area the detector is told of. It takes longer over a
// byte than a copy does.
const mostPretended = 4 << 20

func (raceDetector) NoteGap(Gap) {}
func (raceDetector) Thread() int { return 0 }
func (raceDetector) Margin() int { return defaultMargin }

func (raceDetector) Allocation(uint64, Peek) (isFreed func() bool) { return nil }

// Set has a new goroutine pretend to access the area. The detector is not told that the caller
// waits for it, so nothing is ordered after that access until the trap is lifted.
func (raceDetector) Set(area Area, _ func(Access)) (lift func(), cost time.Duration) {
	most := mostPretended
	if area.EndsOnly {
		most = 8
	}
	finished, done := new(int), make(chan struct{})
	go func() {
		commandThatTheHostHasNotWaitedFor(area, most)
		runtime.RaceRelease(unsafe.Pointer(finished))
		runtime.RaceDisable()
		defer runtime.RaceEnable()
		close(done)
	}()
	runtime.RaceDisable()
	defer runtime.RaceEnable()
	<-done
	// This is the cost as a budget counts it, which is without the slowdown that all code has here.
	return func() { runtime.RaceAcquire(unsafe.Pointer(finished)) }, 2*time.Microsecond + time.Duration(min(len(area.Bytes), 2*most)/8)
}

// commandThatTheHostHasNotWaitedFor is named for the detector's report, whose stack it tops.
//
//go:noinline
func commandThatTheHostHasNotWaitedFor(area Area, most int) {
	n := min(len(area.Bytes), most)
	pretendAccess(area.Bytes[:n], area.NoReads)
	pretendAccess(area.Bytes[max(n, len(area.Bytes)-most):], area.NoReads)
}

// pretendAccess is a function of its own because the report leaves out the one that calls the
// detector.
//
//go:noinline
func pretendAccess(bytes []byte, writes bool) {
	if writes {
		runtime.RaceWriteRange(unsafe.Pointer(unsafe.SliceData(bytes)), len(bytes))
	} else {
		runtime.RaceReadRange(unsafe.Pointer(unsafe.SliceData(bytes)), len(bytes))
	}
}

// copyUnseen copies bytes behind the detector's back. It would see the built-in copy.
//
//go:norace
func copyUnseen(to, from []byte) {
	n := min(len(to), len(from))
	words := n &^ 7
	for i := 0; i < words; i += 8 {
		*(*[8]byte)(to[i:]) = *(*[8]byte)(from[i:])
	}
	for i := words; i < n; i++ {
		to[i] = from[i]
	}
}
