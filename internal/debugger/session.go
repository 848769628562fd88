// Package debugger is the debugger of SPIR-V kernels. See docs/debugger.md for its commands.
//
// It never touches the real launch. A [Session] is given each launch just before that runs, and
// follows a rehearsal of it, which writes to copies of memory (player.go). So results and findings
// are those of a run without a debugger, and going backwards is only a matter of rehearsing again
// and stopping sooner (reverse.go).
//
// Package debuginfo relates the kernel to its source, expr evaluates expressions, and sycl knows
// SYCL's classes. Package console is the user's end, which may be in another process.
package debugger

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/urmock/urmock/internal/client/cxxname"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/debugger/expr"
	"github.com/urmock/urmock/internal/device/launch"
)

// Console is where the user is.
type Console interface {
	// Begin and End enclose the time in which a launch is held up for the debugger.
	Begin()
	End()
	Print(text string)
	// ReadLine prompts for a command. It reports false if there will be no more.
	ReadLine() (string, bool)
	// Quit ends the program. It need not return.
	Quit()
}

// Session is the debugging of one process. It is a [launch.Debugger], and stops at the first launch.
type Session struct {
	// OnlyLaunch says that no launch will follow the first, so a breakpoint that is not in that is
	// a mistake.
	OnlyLaunch bool

	console     Console
	interrupted atomic.Bool

	mu sync.Mutex
	// stopsAtStart is set if the next launch must stop at its first line, and detached if none may stop.
	stopsAtStart, detached bool
	launches               int
	kernels                map[launch.Kernel]*kernel
	breakpoints            []*breakpoint
	displays               []display
	// lack is what the user was told of the debug information of the last launch that stopped.
	lack string
	// These count the breakpoints and the displays that have been made.
	lastBreakpoint, lastDisplay int
	history                     []expr.Value

	// These describe the present launch.
	*kernel
	player *player
	// focus is the selected work-item, and frame the selected one of its calls, from the innermost.
	focus item
	frame int
	// listed is where the last listing has ended, or has no line.
	listed debuginfo.Position
	// unexamined is set while the launch is at its start for another reason than a breakpoint.
	unexamined bool
}

// kernel is a kernel as it has been compiled for the debugger.
type kernel struct {
	launch.Kernel
	name string
	// source and observed are nil until they are needed, and so is plain, which has no stops.
	source          *debuginfo.Map
	arguments       []debuginfo.Argument
	observed, plain *exec.Rehearsal
	sources         map[string][]string // the lines of files
}

// maxKernels limits how many compiled kernels are kept.
const maxKernels = 256

// New returns a session that talks to a console.
func New(console Console) *Session {
	return &Session{console: console, stopsAtStart: true, kernels: map[launch.Kernel]*kernel{}}
}

// Interrupt stops the launch that is being followed, or else the next one. It may be called on any
// goroutine.
func (s *Session) Interrupt() { s.interrupted.Store(true) }

// Debug implements [launch.Debugger].
func (s *Session) Debug(k launch.Kernel, l *launch.Launch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.launches++
	s.stopsAtStart = s.interrupted.Swap(false) || s.stopsAtStart
	if s.detached || !s.stopsAtStart && len(s.breakpoints) == 0 {
		return
	}
	s.console.Begin()
	defer s.console.End()
	if err := s.open(k, l); err != nil {
		s.sayf("Kernel %s cannot be debugged: %v.", s.name, err)
		return
	}
	defer s.close()
	if s.stopsAtStart {
		s.stopsAtStart = false
		s.start()
	} else {
		s.proceed()
	}
	for !s.player.over && !s.detached {
		line, more := s.console.ReadLine()
		s.interrupted.Store(false)
		s.detached = !more
		if err := s.obey(line); err != nil {
			s.sayf("error: %v", err)
		}
	}
}

func (s *Session) open(k launch.Kernel, l *launch.Launch) error {
	if len(s.kernels) == maxKernels {
		clear(s.kernels)
	}
	if s.kernels[k] == nil {
		s.kernels[k] = &kernel{Kernel: k, name: kernelname.Short(k.Info().Name), sources: map[string][]string{}}
	}
	s.kernel = s.kernels[k]
	if s.observed == nil || !s.observed.Suits(l) {
		entry, _ := exec.Entry(k)
		source := debuginfo.NewMap(entry, cxxname.IsLibrary)
		observed, err := exec.NewRehearsal(k, l, source)
		if err != nil {
			return err
		}
		s.source, s.arguments, s.observed, s.plain = source, source.Arguments(), observed, nil
	}
	s.player, s.focus, s.frame, s.unexamined = newPlayer(s.observed, l, s.source, s.keepOldValues), item{}, 0, false
	return nil
}

func (s *Session) close() {
	s.player.abandon()
	s.dropWatchesOfLaunch()
	s.player = nil
}

// introduce says which launch has stopped, the first time that it does.
func (s *Session) introduce() {
	if s.player.introduced {
		return
	}
	s.player.introduced = true
	s.describeLaunch()
	var lack string
	switch {
	case len(s.source.Stops) == 0:
		lack = "The module has no debug information, so there are no lines or variables: compile it with -O0 -g.\n" +
			"Its arguments, memory, watchpoints and 'break finding' still work."
	case !s.source.HasVariables():
		lack = "The module's debug information has lines but no variables: compile it with -O0 -g."
	case s.source.Stops[0].Call.Function.Optimized:
		lack = "The kernel is optimised, so some lines and values are gone or out of order: -O0 -g keeps them all."
	}
	if lack != "" && lack != s.lack {
		s.sayf("%s", lack)
	}
	s.lack = lack
}

func (s *Session) describeLaunch() {
	l := s.player.launch
	s.sayf("Launch %d: kernel %s, global size %s, local size %s.", s.launches, s.name, s.extent(l.GlobalSize), s.extent(l.LocalSize))
}

// sayf prints a line. A module or a source may hold any bytes, and a terminal would obey the controls
// among them.
func (s *Session) sayf(format string, args ...any) {
	s.console.Print(strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, fmt.Sprintf(format, args...)) + "\n")
}
