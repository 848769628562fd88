package guest

import (
	"bytes"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/ur"
)

// stack is a native call stack, and the mark that was set when it was captured.
type stack struct {
	host    Host
	returns []uintptr
	mark    string
	site    handles.Site
	// hasSYCL reports whether the SYCL runtime is among the callers.
	hasSYCL func() bool
	caller  func() string
	// hasFreed is set once [Process.noteFree] has kept a free with these return addresses.
	hasFreed atomic.Bool
}

// stackOf returns the stack of some return addresses, which it does not keep. A loop
// makes its calls from a few stacks, so the recent ones are shared.
func (p *Process) stackOf(returns []uintptr) *stack {
	mark, recent := p.host.Mark(), &p.stacks[maphash.Bytes(p.seed, ur.Bytes(returns))%uint64(len(p.stacks))]
	s := recent.Load()
	if s == nil || s.mark != mark || !bytes.Equal(ur.Bytes(s.returns), ur.Bytes(returns)) {
		s = newStack(p.host, returns, mark)
		recent.Store(s)
	}
	return s
}

func newStack(host Host, returns []uintptr, mark string) *stack {
	s := &stack{host: host, returns: slices.Clone(returns), mark: mark}
	s.site = handles.ForeignSite(s)
	s.hasSYCL = sync.OnceValue(func() bool { return slices.ContainsFunc(s.All(), runtimes.IsSYCL) })
	s.caller = sync.OnceValue(func() string {
		return fmt.Sprintf("%#v", slices.DeleteFunc(s.Frames(), func(f finding.Frame) bool { return f.Module == wire.MarkModule }))
	})
	return s
}

// Caller implements [runtimes.Stack].
func (s *stack) Caller() string { return s.caller() }

// HasSYCL implements [runtimes.Stack].
func (s *stack) HasSYCL() bool { return s.hasSYCL() }

// Returns implements [handles.ForeignStack].
func (s *stack) Returns() []uintptr { return s.returns }

// Frames returns the frames outside the runtime and the loader, by module and
// address. A call that the runtime made of its own accord has one frame: the runtime's.
func (s *stack) Frames() []finding.Frame {
	frames := s.All()
	own := slices.DeleteFunc(slices.Clone(frames), func(f finding.Frame) bool { return runtimes.IsSystem(f) || runtimes.IsRuntime(f) })
	if runtime := slices.DeleteFunc(frames, runtimes.IsSystem); len(own) == 0 && len(runtime) > 0 {
		own = runtime[len(runtime)-1:]
	}
	if s.mark != "" {
		own = append(own, finding.Frame{Module: wire.MarkModule, Function: s.mark})
	}
	return own
}

// All returns the frames of the library's callers.
func (s *stack) All() []finding.Frame {
	frames := make([]finding.Frame, len(s.returns))
	for i, address := range s.returns {
		// The call is the instruction before the one that it returns to.
		frames[i] = s.host.Locate(address - 1)
	}
	// Under the C library that calls main lies the program's _start.
	if last := len(frames) - 1; last > 0 && runtimes.IsLibc(frames[last-1]) {
		frames = frames[:last]
	}
	// Every stack starts in this library, whatever its file is called.
	return slices.DeleteFunc(slices.Clone(frames), func(f finding.Frame) bool { return f.Module == frames[0].Module })
}

// isGo reports whether a frame is the library's own Go code, which is all that a
// stack captured without the mock's table can reach.
func isGo(f finding.Frame) bool { return f.Module == "" && strings.HasSuffix(f.File, ".go") }
