package scenario

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/urmock"
)

// scriptWatchdog is short because a script makes one call at a time, so nothing can end a wait
// that blocks.
const scriptWatchdog = 100 * time.Millisecond

// script is the state of one running scenario.
type script struct {
	ctx context.Context
	// file is the scenario's path, home its folder, and work the folder of the files in it.
	file, home, work string
	// line is the line that is running, or nil.
	line atomic.Pointer[scriptLine]
	// text is the script, and variables the environment that it begins with.
	text      string
	variables []string

	options []urmock.Option
	// mock is made by the first command that needs it.
	mock  *urmock.Mock
	holds map[string]*sim.Hold
	// rules are the rules and answers in force, and holdLines the holds. Only the holds
	// survive a reset.
	rules, holdLines []directive
	warnings         []string
	// background has the programs that no line has waited for, and stdin the next one's input.
	background []*process
	stdin      string
	// program is nil unless one is held at a mark.
	program *program
	// allocations has what the script's own calls have made.
	allocations map[handles.Handle]*allocation
	memory      ledger
	output      outputQuota
	// ze is made by the first command that needs it.
	ze *levelZero

	// mu guards the rest, which rules and callbacks reach from a program's threads.
	mu    sync.Mutex
	names map[string]reflect.Value
	log   *callLog
	// called counts the calls to each of the script's callbacks.
	called  map[string]int
	printed bytes.Buffer
	// broken is the first error in a rule, kept for the command that set it off.
	broken error
}

func newScript(ctx context.Context, path, text string, o Options) *script {
	s := &script{
		ctx:         ctx,
		file:        path,
		home:        filepath.Dir(path),
		text:        text,
		holds:       map[string]*sim.Hold{},
		names:       map[string]reflect.Value{},
		log:         newCallLog(),
		allocations: map[handles.Handle]*allocation{},
		memory:      ledger{limit: cmp.Or(o.memoryLimit, maxMemory)},
		output:      outputQuota{limit: int64(cmp.Or(o.outputLimit, maxOutput))},
		called:      map[string]int{},
	}
	s.options = slices.Concat([]urmock.Option{urmock.WithWatchdog(scriptWatchdog), urmock.WithOutput(printer{s})}, o.Mock)
	return s
}

type scriptKey struct{}

func (s *script) attach(env *testscript.Env) error {
	s.work, env.Values[scriptKey{}] = env.WorkDir, s
	// A SYCL program finds its runtime by this.
	if path := os.Getenv("LD_LIBRARY_PATH"); path != "" {
		env.Setenv("LD_LIBRARY_PATH", path)
	}
	s.variables = env.Vars
	env.Defer(s.stopBackground)
	return nil
}

// open returns the script's mock.
func (s *script) open() *urmock.Mock {
	if s.mock == nil {
		s.mock = urmock.Open(s.options...)
		friend.Of(s.mock).FollowScript(s.site)
		if s.mock.Sim != nil {
			// The script's only reads are those of its checks, which may look at any time.
			friend.Of(s.mock.Sim).WatchHostBy(nil)
		}
		s.startLog()
	}
	return s.mock
}

// configure adds an option to a mock that is yet to be made.
func (s *script) configure(option urmock.Option) error {
	if s.mock != nil {
		return errors.New("this must come before the commands that use the device")
	}
	s.options = append(s.options, option)
	return nil
}

func (s *script) sim() (*sim.Machine, error) {
	if machine := s.open().Sim; machine != nil {
		return machine, nil
	}
	return nil, errors.New("this needs the simulator, not the dummy back end")
}

// finish closes the mock and returns the findings that the script did not expect. If the script
// has passed so far, a program that it left at a mark first runs to its end.
func (s *script) finish(passed bool) error {
	if s.mock == nil {
		return nil
	}
	err := errors.Join(s.finishProgram(passed), s.mock.Close(), s.takeBroken())
	s.warnOfUnused(&s.rules)
	s.warnOfUnused(&s.holdLines)
	return err
}

// findingsSoFar returns the findings that may explain a failed command. Leaks are
// left out, as the script had no chance to release anything.
func (s *script) findingsSoFar() string {
	var report strings.Builder
	if s.mock != nil {
		for _, f := range s.mock.Findings() {
			if f.Kind != finding.Leak {
				fmt.Fprintln(&report, f)
			}
		}
	}
	return report.String()
}

func (s *script) noteBroken(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.broken == nil {
		s.broken = err
	}
}

func (s *script) takeBroken() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err, s.broken = s.broken, nil
	return err
}

// printer collects what kernels print.
type printer struct{ *script }

func (p printer) Write(text []byte) (int, error) {
	if err := p.output.take(len(text)); err != nil {
		return 0, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.printed.Write(text)
}
