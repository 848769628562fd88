// Package native runs a native program, such as a SYCL binary, on a test's mock.
//
//	m := urmock.New(t)
//	m.On.USMDeviceAlloc.FailNth(2, ur.ErrOutOfDeviceMemory)
//	output, err := native.Command(m, "./solver", "--small").Output()
//
// The mock's hooks, counts and recordings apply to the program's calls, and the
// program's findings become the mock's. The simulated machine is inside the program,
// so calls to an entry point that has no hook never leave it.
//
// It needs Linux, and finds or builds liburmock.so as "urmock run" does.
// docs/native-hooks.md says what differs from a test in one process.
package native

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/process/launcher"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/urmock"
)

// The ways in which a program can fail, other than an [exec.ExitError].
var (
	ErrTimeout = errors.New("the program was stopped, as its time was up")
	ErrStopped = errors.New("the program was stopped")
	ErrUnused  = errors.New("the program never called the mock")
)

// Via is the way from a SYCL runtime to the mock, as for "urmock run --via".
type Via string

// With ViaUR the mock is the runtime's adapter. With the others the runtime keeps its own
// adapter, and hooks see the calls that the Level Zero or OpenCL front makes for that.
const (
	ViaUR        Via = "ur"
	ViaLevelZero Via = "level-zero"
	ViaOpenCL    Via = "opencl"
)

// Cmd is a program to run on a mock, once. Its first fields are those of [exec.Cmd].
type Cmd struct {
	Path           string
	Args           []string
	Env            []string
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Via is the way from a SYCL runtime to the mock. If it is empty, a runtime goes directly
	// unless its loader is not known. A line on the test's standard error then says so.
	Via Via
	// Timeout, unless zero, is when the program is stopped: with a hang finding, unless it
	// is still making progress.
	Timeout time.Duration
	// Watchdog is how long a wait in the program may block. Zero means the limit given to
	// [urmock.WithWatchdog]. With neither, or if it is negative, a wait may block for as long
	// as another of the program's threads can act.
	Watchdog time.Duration
	// Linger is how long the processes that outlive the program have to start using the mock.
	// Zero means 15 seconds, and a negative value no time. The test's log names those that remain.
	Linger time.Duration
	// AllLeaks makes a leak of every object that is left at exit, and not only of memory.
	AllLeaks bool
	// AllowUnused spares a program [ErrUnused].
	AllowUnused bool

	ctx     context.Context
	mock    *urmock.Mock
	program *program
}

// Command returns the command that runs a program on m. Closing m, as the end of its
// test does, stops the program and its descendants.
func Command(m *urmock.Mock, name string, args ...string) *Cmd {
	return CommandContext(context.Background(), m, name, args...)
}

// CommandContext is [Command] for a program that is also stopped when ctx ends.
func CommandContext(ctx context.Context, m *urmock.Mock, name string, args ...string) *Cmd {
	return &Cmd{Path: name, Args: append([]string{name}, args...), ctx: ctx, mock: m}
}

// Run starts the program and waits for it.
func (c *Cmd) Run() error {
	if err := c.Start(); err != nil {
		return err
	}
	return c.Wait()
}

// Output runs the program and returns its standard output. Unless Stderr is set, an
// error ends with what the program wrote there.
func (c *Cmd) Output() ([]byte, error) {
	if c.Stdout != nil {
		return nil, errors.New("native: Stdout is set already")
	}
	var stdout, stderr bytes.Buffer
	c.Stdout = &stdout
	if c.Stderr == nil {
		c.Stderr = &stderr
	}
	err := c.Run()
	if complaint := strings.TrimSpace(stderr.String()); err != nil && complaint != "" {
		err = fmt.Errorf("%w\n%s", err, complaint)
	}
	return stdout.Bytes(), err
}

// Start starts the program. A mock runs one program at a time.
func (c *Cmd) Start() error {
	if err := c.start(); err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	return nil
}

func (c *Cmd) start() error {
	if c.program != nil {
		return errors.New("the command has been started already")
	}
	cmd := exec.Command(c.Path)
	if cmd.Err != nil {
		return cmd.Err
	}
	cmd.Args, cmd.Env, cmd.Dir = c.Args, c.Env, c.Dir
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	config, err := c.config()
	if err != nil {
		return err
	}
	c.program, err = startProgram(c, cmd, config)
	return err
}

// config describes the mock's machine to the launcher.
func (c *Cmd) config() (config launcher.Config, err error) {
	machine, isDummy := sim.Config{Schedule: sim.Late(), Watchdog: friend.Of(c.mock).Watchdog()}, friend.Of(c.mock).IsDummy()
	if c.mock.Sim != nil {
		machine = friend.Of(c.mock.Sim).Config()
	} else if !isDummy {
		return config, fmt.Errorf("a native program needs the simulator or the dummy back end, but the mock has another: %w", errors.ErrUnsupported)
	}
	if _, err := sim.ParseSchedule(machine.Schedule.String()); err != nil {
		return config, fmt.Errorf("a native program needs the schedule late, eager or random: %w", errors.ErrUnsupported)
	}
	config = launcher.Config{
		Profile: machine.Profile, Schedule: machine.Schedule, Timeout: c.Timeout, Coverage: machine.Coverage,
		// Those that are no findings are kept for assertions.
		AllLeaks:   true,
		Watchdog:   max(cmp.Or(c.Watchdog, machine.Watchdog), 0),
		Linger:     cmp.Or(c.Linger, launcher.DefaultLinger),
		StepBudget: machine.StepBudget,
		WatchAll:   machine.WatchAll,
		Test:       launcher.Test{Dummy: isDummy},
	}
	config.Via, err = runtimes.ParseVia(string(c.Via))
	if err != nil {
		return config, err
	}
	config.Detoured = func(d launcher.Detour) { _, _ = fmt.Fprintln(os.Stderr, "urmock/native:", d) }
	config.Library, err = launcher.FindLibrary(c.ctx, os.Stderr)
	return config, err
}

// Wait waits for the program, and for those of its descendants that use the mock. A
// status other than zero, or a fatal signal, gives an error that wraps an
// [*exec.ExitError]. Findings give none: they are the mock's.
func (c *Cmd) Wait() error {
	if c.program == nil {
		return fmt.Errorf("%s: the command has not been started", c.Path)
	}
	<-c.program.done
	if c.program.err != nil {
		return fmt.Errorf("%s: %w", c.Path, c.program.err)
	}
	return nil
}

// Stop ends the program and its descendants, if they are running, and waits for that.
// [Cmd.Wait] then returns [ErrStopped].
func (c *Cmd) Stop() {
	if c.program != nil {
		c.program.Stop()
	}
}
