//go:build race

package hostwatch

import (
	"runtime"
	"unsafe"
)

// RaceDetector returns the means of a Go test: under -race, the detector itself, and otherwise
// nil. It then reports the host's access, as a race with a goroutine that stands for the command.
func RaceDetector() Means { return raceDetector{} }

type raceDetector struct{}

func (raceDetector) Thread() int { return 0 }
func (raceDetector) Margin() int { return defaultMargin }

// Set has a new goroutine pretend to access the area. The detector is not told that the caller
// waits for it, so nothing is ordered after that access until the trap is lifted.
func (raceDetector) Set(area Area, _ func(Access)) (lift func()) {
	finished, done := new(int), make(chan struct{})
	go func() {
		commandThatTheHostHasNotWaitedFor(area)
		runtime.RaceRelease(unsafe.Pointer(finished))
		runtime.RaceDisable()
		defer runtime.RaceEnable()
		close(done)
	}()
	runtime.RaceDisable()
	defer runtime.RaceEnable()
	<-done
	return func() { runtime.RaceAcquire(unsafe.Pointer(finished)) }
}

// commandThatTheHostHasNotWaitedFor is named for the detector's report, whose stack it tops.
//
//go:noinline
func commandThatTheHostHasNotWaitedFor(area Area) {
	// The detector takes longer over a byte than a copy does, so it gets only the ends of a huge area.
	const most = 4 << 20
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
