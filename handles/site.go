package handles

import (
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/report/frames"
)

// maxDepth is how many frames of a stack are captured, the mock's own included.
const maxDepth = 64

// Site is a place in a program. It is cheap to capture, and turned into source
// lines only for a report. The zero Site is an unknown place.
type Site struct {
	// caller is used only if stack is nil.
	caller uintptr
	stack  *stack
}

// stack is Go's program counters, or else a foreign stack.
type stack struct {
	pcs     []uintptr
	foreign ForeignStack
}

// ForeignStack is a call stack of code in another language.
type ForeignStack interface {
	// Frames returns the stack's frames, innermost first.
	Frames() []finding.Frame
	// Returns returns the stack's return addresses.
	Returns() []uintptr
}

// CaptureWith makes the table take its sites from capture, for a program that is
// not written in Go. Call it before the table is used.
func (f friends) CaptureWith(capture func() Site) { f.table.capture, f.table.foreign = capture, true }

// FollowScript makes the table take its sites from line, for a script that Go code interprets.
// Call it before the table is used.
func (f friends) FollowScript(line func() Site) { f.table.capture = line }

// IsForeign reports whether CaptureWith was called.
func (f friends) IsForeign() bool { return f.table.foreign }

// ForeignStack returns the stack that [ForeignSite] made a site of, or nil.
func (friends) ForeignStack(s Site) ForeignStack {
	if s.stack == nil {
		return nil
	}
	return s.stack.foreign
}

// siteCell is a Site that one goroutine may set while another reports it.
type siteCell struct {
	caller atomic.Uintptr
	stack  atomic.Pointer[stack]
}

func (c *siteCell) load() Site { return Site{c.caller.Load(), c.stack.Load()} }

func (c *siteCell) store(site Site) {
	if c.stack.Load() != site.stack {
		c.stack.Store(site.stack)
	}
	if site.caller != 0 {
		c.caller.Store(site.caller)
	}
}

// Here returns the site of its caller, which may be some calls deep inside the mock.
func (t *Table) Here() Site {
	if t.capture != nil {
		return t.capture()
	}
	var pcs [maxDepth]uintptr
	return SiteOf(pcs[:runtime.Callers(2, pcs[:])])
}

// Caller returns the site of a call whose program counter is known. Usually that is
// [Table.Here]. But once a table has captured many stacks for that line, the site is only the
// one frame at pc, which costs nothing to capture. A zero pc is treated like such a line, and
// gives the zero Site.
func (f friends) Caller(pc uintptr) Site {
	if f.table.capture != nil || f.table.budget.spend(pc) {
		return f.table.Here()
	}
	return Site{caller: pc}
}

// IsBusy reports whether Caller is known to give only the one frame for pc.
func (f friends) IsBusy(pc uintptr) bool {
	lines := f.table.budget.lines.Load()
	return pc != 0 && lines != nil && lines.slot(pc).Load() == pc
}

// Stack returns the whole stack of its caller, for a finding that is being made.
func Stack() Site {
	var pcs [maxDepth]uintptr
	return SiteOf(pcs[:runtime.Callers(2, pcs[:])])
}

// SiteOf returns the site of program counters from [runtime.Callers].
func SiteOf(pcs []uintptr) Site { return Site{stack: &stack{pcs: slices.Clone(pcs)}} }

// ForeignSite returns the site of a stack in another language.
func ForeignSite(foreign ForeignStack) Site { return Site{stack: &stack{foreign: foreign}} }

// IsZero reports whether the place is unknown.
func (s Site) IsZero() bool { return s == Site{} }

// Fingerprint returns a hash of the site's call stack.
func (s Site) Fingerprint() uint64 {
	if s.stack == nil {
		return uint64(s.caller)
	}
	pcs := s.stack.pcs
	if s.stack.foreign != nil {
		pcs = s.stack.foreign.Returns()
	}
	const prime = 1099511628211
	var sum uint64
	for _, pc := range pcs {
		sum = sum*prime + uint64(pc)
	}
	return sum
}

// Frames returns the site's source lines, innermost first, without those of
// urmock itself, the Go runtime and package testing.
func (s Site) Frames() []finding.Frame {
	if s.IsZero() {
		return nil
	}
	pcs := []uintptr{s.caller}
	if s.stack != nil {
		if s.stack.foreign != nil {
			return s.stack.foreign.Frames()
		}
		pcs = s.stack.pcs
	}
	slot := &resolved[s.Fingerprint()%uint64(len(resolved))]
	known := slot.Load()
	if known == nil || !slices.Equal(known.pcs, pcs) {
		known = &resolvedStack{pcs, resolve(pcs)}
		slot.Store(known)
	}
	return slices.Clone(known.frames)
}

// resolved caches the source lines of recent Go stacks. Looking them up takes most of the time of
// a finding, and the findings of a loop have the same stacks.
var resolved [251]atomic.Pointer[resolvedStack]

type resolvedStack struct {
	pcs    []uintptr
	frames []finding.Frame
}

func resolve(pcs []uintptr) []finding.Frame {
	var stack []finding.Frame
	callers := runtime.CallersFrames(pcs)
	for more := true; more; {
		var frame runtime.Frame
		frame, more = callers.Next()
		stack = append(stack, finding.Frame{Function: frame.Function, File: frame.File, Line: frame.Line})
	}
	return frames.OfUser(stack)
}
