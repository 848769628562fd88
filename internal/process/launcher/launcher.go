// Package launcher runs a native program, and its children, on the simulated
// machine. It owns the verdict, which a crash of theirs cannot spoil.
//
// Each process that loads liburmock has its own mock and connects back: see
// packages guest and wire. Launching works on Linux only.
package launcher

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/call/sweep"
	"github.com/urmock/urmock/internal/client/runtimes"
	device "github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/process/suppress"
	"github.com/urmock/urmock/internal/process/symbols"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/urmock"
)

// patience is how long a process that is being stopped has to say what is pending,
// and how long the output of one that has ended is waited for.
const patience = 2 * time.Second

// Config says how to run a program. Only Library must be set.
type Config struct {
	// Library is the absolute path of liburmock.so. See [FindLibrary].
	Library string
	// Profile describes the machine. Nil means [profile.Default].
	Profile  *profile.Profile
	Schedule sim.Schedule
	// ForceGPU, unless nil, hides every GPU but the one with that index.
	ForceGPU *int
	// Via is the way from a SYCL runtime to the library. If it is empty, a runtime goes directly
	// unless its loader is not known.
	Via runtimes.Via
	// Detoured, unless nil, is called once for each runtime that is then sent another way.
	Detoured func(Detour)
	// Faults count the calls of each process apart.
	Faults []sweep.Fault
	// SkipKernels are patterns for the kernels that complete without being run.
	SkipKernels []string
	// Trace names the file that each process traces its calls to. See [Process.FileName].
	Trace string
	// Coverage, unless nil, gathers the counts of every process's kernels.
	Coverage *coverage.Recorder
	// Capture, unless nil, takes a launch. The caller closes it after the run.
	Capture *Capture

	// AllLeaks makes a leak of every object that is left at exit, and not only of memory.
	AllLeaks bool
	// Levels has the kinds of finding that do not fail the run.
	Levels       map[finding.Kind]urmock.Level
	Suppressions []suppress.Rule
	// AllowUnused lets a program pass that never called the library.
	AllowUnused bool

	// Timeout, unless zero, is when the program is stopped: with a hang finding, unless it
	// is still making progress.
	Timeout time.Duration
	// Watchdog, unless zero, is how long a wait may block before it is a deadlock. Otherwise
	// it may block for as long as some thread of its process can act.
	Watchdog time.Duration
	// StepBudget is as in [sim.Config].
	StepBudget uint64
	// WatchAll watches the host under every command, whatever that costs.
	WatchAll bool
	// Linger is how long the processes that outlive the program are given to start using
	// the device. Each that uses it and ends starts that time afresh.
	Linger time.Duration
	// Signals are passed on to the program. See [NotifySignals].
	Signals <-chan os.Signal
	// Listen, unless nil, is called with one finding at a time, as they arrive. That includes
	// those that have an [Finding.Addition].
	Listen func(Finding)
	// Display, unless nil, shows the progress of long launches.
	Display device.Display
	// Console, unless nil, gives each process a debugger. The time spent in those does not count
	// towards the timeout.
	Console Console
	// Started, unless nil, is called once the program is running.
	Started func()
	Test    Test

	listCalls bool
	// These are shared by the runs of a sweep.
	symbols *symbols.Resolver
	ways    *ways
}

// launch is one run of a program.
type launch struct {
	Config
	// loadAs is the path under which programs load the library.
	loadAs string
	// scout is the path of the scout, if processes are to ask which way to go.
	scout  string
	setup  wire.Setup
	secret string
	// serving counts the goroutines that accept and serve connections.
	serving sync.WaitGroup
	// beginStop closes stopping, and lets no more processes connect.
	beginStop func()
	stopping  chan struct{}

	mu        sync.Mutex
	verdict   Verdict
	conns     map[*wire.Conn]bool
	traces    map[string]int
	usedRules map[int]bool
	pulse     pulse
	failure   error
	// displayed is the process whose launch has the display, if any.
	displayed *Process
	debugging debugging
	// disconnected is signalled when a connection leaves conns.
	disconnected sync.Cond
}

// Run runs cmd, which it adds to the environment of, and returns when that process
// and every other that uses the library have ended. An error means that there is no
// verdict, as when the program cannot be started or ctx ends.
func Run(ctx context.Context, cmd *exec.Cmd, config Config) (*Verdict, error) {
	l, err := newLaunch(config, cmd.Args)
	if err != nil {
		return nil, err
	}
	// The loader splits the library's path at these, so such a folder goes by another name.
	if strings.ContainsAny(filepath.Dir(l.Library), runtimes.PathSyntax) {
		folder, err := os.Open(filepath.Dir(l.Library))
		if err != nil {
			return nil, err
		}
		defer folder.Close() //nolint:errcheck // It is not even read.
		l.loadAs = descriptorPath(folder) + "/" + filepath.Base(l.Library)
	}
	links, removeLinks, err := standIns(l.Library)
	defer removeLinks()
	if err != nil {
		return nil, err
	}
	withdrawScout := l.offerScout()
	defer withdrawScout()
	// An abstract address leaves no file behind, and does not depend on TMPDIR.
	address := "@urmock-" + rand.Text()
	listener, err := net.Listen("unix", address)
	if err != nil {
		return nil, err
	}
	probing, stopProbing := context.WithCancel(ctx)
	defer stopProbing()
	l.beginStop = sync.OnceFunc(func() {
		stopProbing()
		close(l.stopping)
		_ = listener.Close()
	})
	cmd.Env = searchFirst(links, l.environment(cmd.Environ(), address))
	cmd.WaitDelay = patience
	if l.Console != nil {
		inOwnGroup(cmd)
	}
	output, err := pipeOutput(cmd)
	defer output.finish()
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	started := time.Now()
	exited, err := start(cmd)
	output.handOver()
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	if l.Started != nil {
		l.Started()
	}
	l.serving.Go(func() { l.accept(probing, listener) })

	served := make(chan struct{})
	go func() {
		<-exited
		l.awaitOrphans(cmd.Process.Pid, started, address)
		_ = listener.Close()
		l.serving.Wait()
		close(served)
	}()
	l.supervise(ctx, cmd.Process, exited, served)
	if err := errors.Join(context.Cause(ctx), l.failure); err != nil {
		return nil, err
	}
	l.coverUnloadedKernels()
	return l.conclude(cmd.ProcessState), nil
}

// descriptorPath returns the path at which another process can open a file that this one has open.
func descriptorPath(file *os.File) string {
	return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file.Fd())
}

func newLaunch(config Config, command []string) (*launch, error) {
	config.symbols = cmp.Or(config.symbols, new(symbols.Resolver))
	config.ways = cmp.Or(config.ways, new(ways))
	l := &launch{
		Config:    config,
		loadAs:    config.Library,
		secret:    rand.Text(),
		verdict:   Verdict{Version: reportVersion, Command: command, Processes: []*Process{}, Findings: []Finding{}},
		conns:     map[*wire.Conn]bool{},
		traces:    map[string]int{},
		usedRules: map[int]bool{},
		stopping:  make(chan struct{}),
		setup: wire.Setup{
			Schedule: config.Schedule.String(), SkipKernels: config.SkipKernels,
			Board: config.Test.Board, Watchdog: config.Watchdog, StepBudget: config.StepBudget, Dummy: config.Test.Dummy,
			Heartbeat: heartbeatFor(config.Timeout), WatchAll: config.WatchAll,
			AllLeaks: config.AllLeaks, ListCalls: config.listCalls, ForceGPU: config.ForceGPU,
			Levels: config.Levels, ShowLaunches: config.Display != nil, Debug: config.Console != nil, Capture: config.Capture.request(),
		},
	}
	l.disconnected.L = &l.mu
	for _, rule := range config.Suppressions {
		l.setup.Suppressions = append(l.setup.Suppressions, rule.String())
	}
	for _, fault := range config.Faults {
		l.setup.Faults = append(l.setup.Faults, fault.String())
	}
	return l, l.setup.SetProfile(config.Profile)
}

// environment adds to env what leads the program to the library, and the library to the launcher.
func (l *launch) environment(env []string, address string) []string {
	env = runtimes.WithEarlyLibrary(runtimes.Environment(env, l.loadAs), l.scout)
	return append(runtimes.Apply(env, l.Via.Settings(env, l.Profile, l.ForceGPU)),
		wire.LibraryVariable+"="+l.loadAs,
		wire.LauncherVariable+"="+address+" "+l.secret,
	)
}
