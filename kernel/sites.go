package kernel

import (
	"math"
	"runtime"
	"slices"
	"unsafe"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/report/frames"
)

// tracedAccesses is how many accesses of a launch have their source line recorded, in case a
// later access races with them. Finding the line costs more than all the checks, so after that
// many it stops until there is a finding. A faulty access always gets its own line.
const tracedAccesses = 1 << 15

// sites numbers the places from which a kernel calls this package.
type sites struct {
	byCallers map[string]check.Site // by the bytes of an entry in list
	list      [][]uintptr           // of program counters, innermost first
	ours      map[uintptr]bool      // caches isOurs, by program counter
	accesses  int
	unwound   []uintptr // as long as the deepest call of a barrier so far has needed
}

func (s *sites) ofAccess(always bool) check.Site {
	s.accesses++
	if s.accesses > tracedAccesses && !always {
		return 0
	}
	var pcs [1]uintptr
	runtime.Callers(4, pcs[:]) // skip Callers, ofAccess, step and the accessor
	return s.number(pcs[:])
}

// ofMeeting returns the site of a barrier or collective. It uses the whole stack within the
// kernel, because a barrier in a helper function is a different barrier for each place that
// calls the helper.
func (s *sites) ofMeeting() check.Site {
	// Unwinding one frame costs more than the rest of a barrier, so ask only for as many as
	// have been needed.
	for {
		pcs := s.unwound[:runtime.Callers(4, s.unwound)] // skip Callers, ofMeeting, meet and the barrier
		// Drop the frames outside the kernel's function, which differ between coroutines.
		if end := slices.IndexFunc(pcs, s.endsKernel); end >= 0 {
			return s.number(pcs[:end])
		}
		if len(pcs) < len(s.unwound) {
			return s.number(pcs)
		}
		s.unwound = make([]uintptr, len(s.unwound)+len(s.unwound)/8+1)
	}
}

func (s *sites) ofCaller() check.Site {
	var pcs [32]uintptr
	for _, pc := range pcs[:runtime.Callers(2, pcs[:])] {
		if !isOurs(frameAt(pc).File) {
			return s.number([]uintptr{pc})
		}
	}
	return 0
}

func (s *sites) number(pcs []uintptr) check.Site {
	key := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(pcs))), len(pcs)*int(unsafe.Sizeof(uintptr(0))))
	site, known := s.byCallers[string(key)]
	if !known && len(s.list) < math.MaxUint16 {
		if s.byCallers == nil {
			s.byCallers = map[string]check.Site{}
		}
		s.list = append(s.list, slices.Clone(pcs))
		site = check.Site(len(s.list))
		s.byCallers[string(key)] = site
	}
	return site
}

func (s *sites) endsKernel(pc uintptr) bool {
	ours, known := s.ours[pc]
	if !known {
		if s.ours == nil {
			s.ours = map[uintptr]bool{}
		}
		ours = isOurs(frameAt(pc).File)
		s.ours[pc] = ours
	}
	return ours
}

func (s *sites) stack(site check.Site) (stack []finding.Frame) {
	if site == 0 {
		return nil
	}
	for _, pc := range s.list[site-1] {
		stack = append(stack, frameAt(pc))
	}
	return stack
}

func frameAt(pc uintptr) finding.Frame {
	frame, _ := runtime.CallersFrames([]uintptr{pc}).Next()
	return finding.Frame{Function: frame.Function, File: frame.File, Line: frame.Line}
}

// isOurs reports whether a source file belongs to this package, to the checker or
// to Go's runtime.
func isOurs(file string) bool {
	return frames.IsIn(file, "kernel", "internal") || frames.IsRuntime(file)
}

// userStack returns the kernel's own frames while a panic unwinds them.
func userStack() (stack []finding.Frame) {
	var pcs [64]uintptr
	unwinding := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])])
	for {
		frame, more := unwinding.Next()
		ours := isOurs(frame.File)
		if !ours {
			stack = append(stack, finding.Frame{Function: frame.Function, File: frame.File, Line: frame.Line})
		}
		if !more || ours && len(stack) > 0 {
			return stack
		}
	}
}
