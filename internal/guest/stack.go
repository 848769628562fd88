package guest

import (
	"hash/maphash"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/wire"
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
}

// stackOf returns the stack of some return addresses, which it does not keep. A loop
// makes its calls from a few stacks, so the recent ones are shared.
func (p *Process) stackOf(returns []uintptr) *stack {
	mark, recent := p.host.Mark(), &p.stacks[maphash.Bytes(p.seed, ur.Bytes(returns))%uint64(len(p.stacks))]
	s := recent.Load()
	if s == nil || s.mark != mark || !slices.Equal(s.returns, returns) {
		s = newStack(p.host, returns, mark)
		recent.Store(s)
	}
	return s
}

func newStack(host Host, returns []uintptr, mark string) *stack {
	s := &stack{host: host, returns: slices.Clone(returns), mark: mark}
	s.site = handles.ForeignSite(s)
	s.hasSYCL = sync.OnceValue(func() bool { return slices.ContainsFunc(s.all(), isSYCL) })
	return s
}

// Returns implements [handles.ForeignStack].
func (s *stack) Returns() []uintptr { return s.returns }

// Frames returns the frames outside the runtime and the loader, by module and
// address. A call that the runtime made of its own accord has one frame: the runtime's.
func (s *stack) Frames() []finding.Frame {
	frames := s.all()
	own := slices.DeleteFunc(slices.Clone(frames), func(f finding.Frame) bool { return isSystem(f) || isRuntime(f) })
	if runtime := slices.DeleteFunc(frames, isSystem); len(own) == 0 && len(runtime) > 0 {
		own = runtime[len(runtime)-1:]
	}
	if s.mark != "" {
		own = append(own, finding.Frame{Module: wire.MarkModule, Function: s.mark})
	}
	return own
}

// all returns the frames of the library's callers.
func (s *stack) all() []finding.Frame {
	frames := make([]finding.Frame, len(s.returns))
	for i, address := range s.returns {
		// The call is the instruction before the one that it returns to.
		frames[i] = s.host.Locate(address - 1)
	}
	// Under the C library that calls main lies the program's _start.
	if last := len(frames) - 1; last > 0 && isIn(frames[last-1], "libc.", "ld-musl") {
		frames = frames[:last]
	}
	// Every stack starts in this library, whatever its file is called.
	return slices.DeleteFunc(slices.Clone(frames), func(f finding.Frame) bool { return f.Module == frames[0].Module })
}

// isSystem reports whether a frame is in the C or C++ library, or in no module.
func isSystem(f finding.Frame) bool {
	return f.Module == "" || isIn(f, "libc.", "ld-linux", "ld-musl", "libpthread.", "libstdc++.", "libc++.", "libgcc_s.")
}

// isRuntime reports whether a frame is in a library that stands between a program and its driver.
func isRuntime(f finding.Frame) bool {
	return isSYCL(f) || isIn(f, "libur_loader.", "libOpenCL.", "libze_loader.", "libze_tracing_layer.", "libze_validation_layer.")
}

func isSYCL(f finding.Frame) bool { return isIn(f, "libsycl.", "libsycl-preview.") }

func isIn(f finding.Frame, libraries ...string) bool {
	return slices.ContainsFunc(libraries, func(prefix string) bool { return strings.HasPrefix(path.Base(f.Module), prefix) })
}

// isGo reports whether a frame is the library's own Go code, which is all that a
// stack captured without the mock's table can reach.
func isGo(f finding.Frame) bool { return f.Module == "" && strings.HasSuffix(f.File, ".go") }
