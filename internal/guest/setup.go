package guest

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/glob"
	"github.com/urmock/urmock/internal/spirv"
	"github.com/urmock/urmock/internal/sweep"
	"github.com/urmock/urmock/internal/wire"
	"github.com/urmock/urmock/itt"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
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
		if machine, err = profile.Read("the profile", strings.NewReader(p.setup.Profile)); err != nil {
			return err
		}
	}
	p.Mock = urmock.Open(
		urmock.WithProfile(machine),
		urmock.WithSchedule(schedule),
		urmock.WithOutput(p.host.Stdout()),
		urmock.WithSkip(p.skips),
		urmock.WithListener(p.take),
	)
	p.Mock.Handles.CaptureWith(func() handles.ForeignStack { return p.stackOf(p.host.Stack()) })
	p.hintAtTargets()
	p.countAnnotations()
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
	return nil
}

func (p *Process) inject(fault sweep.Fault) {
	point := p.Mock.On.Function(fault.Function)
	injected := &injectedError{fault.Err}
	point.FailNth(fault.Occurrence, injected)
	callbacks.Trace(point, urmock.Tracer{Epilogue: func(call *urmock.Traced) {
		if errors.Is(call.Err, injected) {
			p.launcher.send(wire.Event{Injected: &finding.Note{Text: fault.String(), Stack: p.stackOf(p.host.Stack()).Frames()}})
		}
	}})
}

// injectedError tells a fault's error from the same one of the simulator.
type injectedError struct{ ur.Result }

func (e *injectedError) Unwrap() error { return e.Result }

func (p *Process) listCalls() {
	p.Mock.Trace(urmock.Tracer{Epilogue: func(call *urmock.Traced) {
		p.launcher.send(wire.Event{Call: &wire.Call{Function: uint32(call.Params.Function()), Failed: call.Err != nil}})
	}})
}

// skips reports whether a kernel is to be skipped, and tells the launcher of each that is.
func (p *Process) skips(symbol string) bool {
	if len(p.setup.SkipKernels) == 0 {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	skip, known := p.skipped[symbol]
	if !known {
		name := spirv.Demangle(symbol)
		skip = slices.ContainsFunc(p.setup.SkipKernels, func(pattern string) bool {
			return glob.Match(pattern, name) || glob.Match(pattern, symbol)
		})
		if p.skipped[symbol] = skip; skip {
			p.launcher.send(wire.Event{Skipped: name})
		}
	}
	return skip
}

// hintAtTargets passes on why a program's images were refused, which the SYCL
// runtime keeps to itself. It is no finding: the runtime may go on to offer others.
func (p *Process) hintAtTargets() {
	var once sync.Once
	callbacks.Trace(p.Mock.On.Function(ur.FunctionDeviceSelectBinary), urmock.Tracer{Epilogue: func(call *urmock.Traced) {
		if _, injected := errors.AsType[*injectedError](call.Err); !injected && errors.Is(call.Err, ur.ErrInvalidBinary) {
			once.Do(func() { p.launcher.send(wire.Event{Hint: call.Err.Error()}) })
		}
	}})
}

// countAnnotations subscribes to ITT under the variable that makes the SYCL runtime
// switch annotations on.
func (p *Process) countAnnotations() {
	if p.host.Getenv("INTEL_ENABLE_OFFLOAD_ANNOTATIONS") == "" {
		return
	}
	p.annotations = map[string]int{}
	p.Mock.Sim.SubscribeITT(func(e itt.Event) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.annotations[string(e.Kind)]++
	})
}
