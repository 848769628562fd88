package guest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/sweep"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/internal/support/glob"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/urmock"
)

// open makes the mock that the setup describes.
func (p *Process) open() error {
	schedule, err := sim.ParseSchedule(p.setup.Schedule)
	if err != nil {
		return err
	}
	machine := profile.Default()
	if p.setup.Profile != "" {
		machine, err = profile.Read("the profile", strings.NewReader(p.setup.Profile))
		if err != nil {
			return err
		}
	}
	p.Machine = machine
	machine, err = runtimes.Visible(machine, p.host.Getenv, p.setup.ForceGPU)
	if err != nil {
		return err
	}
	options := []urmock.Option{
		urmock.WithProfile(machine),
		urmock.WithSchedule(schedule),
		urmock.WithOutput(p.host.Stdout()),
		urmock.WithSkip(p.skips),
		urmock.WithWatchdog(p.setup.Watchdog),
		urmock.WithStepBudget(p.setup.StepBudget),
		urmock.WithListener(p.take),
	}
	if p.setup.WatchAll || p.host.Getenv("URMOCK_WATCH_ALL") == "1" {
		options = append(options, urmock.WithWatchAll())
	}
	p.Mock = urmock.Open(options...)
	friend.Of(p.Mock.Handles).CaptureWith(func() handles.Site { return p.stackOf(p.host.Stack()).site })
	if p.host.IsGo() {
		friend.Of(p.Mock.Handles).Watch(p.tellHolding)
	}
	p.sycl = runtimes.AdaptToSYCL(p.Mock, caller{p})
	friend.Of(p.Mock.Sim).SetClient(caller{p})
	if err := p.openDummy(); err != nil {
		return err
	}
	friend.Of(p.Mock.Sim).WatchHostBy(p.host.Traps())
	p.Mock.On.USMFree.Before(p.noteFree)
	p.startCounting()
	if p.setup.Heartbeat > 0 {
		p.reportProgress()
	}
	if p.setup.ShowLaunches {
		p.erased = make(chan struct{}, 1)
		friend.Of(p.Mock.Sim).ShowLaunchesOn(launcherDisplay{p})
	}
	p.watchForCapture()
	p.startDebugging()
	if p.setup.ListCalls {
		p.listCalls()
	}
	for _, text := range p.setup.Faults {
		fault, err := sweep.ParseFault(text)
		if err != nil {
			return err
		}
		p.inject(fault)
	}
	return p.startTrace()
}

// caller answers the questions that the simulator and the runtime's hooks have about the process.
type caller struct{ *Process }

func (c caller) MigratesBuffers() bool     { return c.sycl.MigratesBuffers() }
func (c caller) CanAct(blocked int) bool   { return c.host.CanAct(blocked) }
func (c caller) Stack() runtimes.Stack     { return c.stackOf(c.host.Stack()) }
func (c caller) Getenv(name string) string { return c.host.Getenv(name) }

func (c caller) OwnModules() []string { return c.loadedModules() }

func (c caller) SetUnbuilt(calls []runtimes.Unbuilt) { c.launcher.send(wire.Event{Unbuilt: &calls}) }

func (p *Process) startTrace() (err error) {
	if p.setup.Trace == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(p.setup.Trace), 0o777); err != nil {
		return err
	}
	p.trace, err = trace.Create(p.setup.Trace)
	if err != nil {
		return err
	}
	if p.Mock.Sim != nil {
		p.Mock.Sim.KeepFootprints()
	}
	p.trace.Attach(p.Mock)
	return nil
}

func (p *Process) listCalls() {
	p.Mock.Trace(urmock.Tracer{Epilogue: func(call *urmock.Traced) {
		for _, c := range sweep.CallsOf(call.Params) {
			p.launcher.send(wire.Event{Call: &wire.Call{Function: uint32(c.Function), ImpliedBy: uint32(c.ImpliedBy), Failed: call.Err != nil}})
		}
	}})
}

// skips reports whether a kernel is to be skipped, and tells the launcher of each that is.
func (p *Process) skips(symbol string) bool {
	if len(p.setup.SkipKernels) == 0 {
		return p.test != nil && p.test.Skips(symbol)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	skip, known := p.skipped[symbol]
	if !known {
		names := kernelname.All(symbol)
		for _, pattern := range p.setup.SkipKernels {
			if slices.ContainsFunc(names, func(name string) bool { return glob.Match(pattern, name) }) {
				skip = true
				p.launcher.send(wire.Event{UsedSkip: pattern})
			}
		}
		p.skipped[symbol] = skip
		if skip {
			p.launcher.send(wire.Event{Skipped: kernelname.Short(symbol)})
		}
	}
	return skip
}
