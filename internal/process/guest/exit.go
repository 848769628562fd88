package guest

import (
	"fmt"
	"hash/maphash"
	"runtime/debug"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// Exit runs what is pending and reports the leaks. Call it when exit has run the
// program's handlers and destructors. It reports whether the process must fail: it has run tests
// without a launcher, and there are findings that none of those has reported.
func (p *Process) Exit() (mustFail bool) {
	// Unless main has returned, the objects of exit's callers were never destroyed.
	callers := slices.DeleteFunc(p.stackOf(p.host.Stack()).All(), runtimes.IsSystem)
	mainReturned := len(callers) == 0
	p.runPending("at exit", p.Mock.Sim.Close)
	p.abandonTests()
	if p.trace != nil {
		if err := p.trace.Close(); err != nil {
			p.launcher.send(wire.Event{Failure: err.Error()})
		}
	}

	left := slices.DeleteFunc(p.sycl.WithoutOwn(p.Mock.Handles.Live()), func(o *handles.Object) bool {
		return !p.setup.Leaks(o.Handle().Kind()) || p.isJudged(o) || p.dying.Load() || o.Handle().IsDummy() && p.imitation.hasBegun.Load()
	})
	exit := wire.Exit{Unawaited: friend.Of(p.Mock.Sim).Hints()}
	if mainReturned {
		p.journal.record(p.launcher, misuse.Leaks(left)...)
	} else {
		exit.Unjudged, exit.Leaks, exit.Frees = len(left), misuse.Leaks(left), p.listFrees()
		for _, caller := range callers {
			exit.Callers = append(exit.Callers, caller.Module)
		}
	}
	if !mainReturned || p.setup.Ledger != "" {
		exit.Loaded = p.loadedModules()
	}
	exit.Repeats = p.journal.repeats()
	exit.OnlyMarked = p.onlyMarked()
	exit.Annotations = p.sycl.Annotations()
	p.launcher.send(wire.Event{Exit: &exit})
	return mainReturned && p.hasUnreportedFindings()
}

// loadedModules returns the program and its libraries, without the system's and the runtime's.
func (p *Process) loadedModules() []string {
	return slices.DeleteFunc(p.host.Modules(), func(module string) bool {
		return runtimes.IsSystem(finding.Frame{Module: module}) || runtimes.IsRuntime(finding.Frame{Module: module})
	})
}

// free is the first call with some stack that freed USM.
type free struct {
	at   *stack
	made handles.Site
}

// noteFree keeps what the launcher needs to judge the leaks of C++ that calls exit.
func (p *Process) noteFree(call *ur.USMFreeParams) error {
	at := p.stackOf(p.host.Stack())
	if at.hasFreed.Load() {
		return nil
	}
	if o := p.Mock.Handles.Peek(p.Mock.Sim.Allocation(call.Mem), handles.USM); o != nil {
		made, _ := o.Sites()
		p.frees.LoadOrStore(maphash.Bytes(p.seed, ur.Bytes(at.returns)), free{at, made})
		at.hasFreed.Store(true)
	}
	return nil
}

func (p *Process) listFrees() (all []wire.Free) {
	for _, stored := range p.frees.Range {
		if at := stored.(free).at.Frames(); len(at) > 0 && at[0].Module != wire.MarkModule {
			all = append(all, wire.Free{At: at, Made: stored.(free).made.Frames()})
		}
	}
	return all
}

// tellHolding keeps the launcher told of what would leak if the process ended now.
func (p *Process) tellHolding(o *handles.Object) {
	// The machine's own objects are not yet pinned when they are added.
	kind := o.Handle().Kind()
	if kind <= handles.Device || !p.setup.Leaks(kind) {
		return
	}
	holding := wire.Holding{Object: o.String()}
	if o.RefCount() > 0 {
		o.NoteMade(p.Mock.Handles.Here())
		holding.Leak = new(misuse.Leak(o))
	}
	p.launcher.send(wire.Event{Holding: &holding})
}

// runPending calls run, which runs the pending commands. Their host memory may be gone by now.
func (p *Process) runPending(when string, run func()) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if failure := recover(); failure != nil {
			p.Mock.Report(finding.Finding{
				Kind:    finding.Panic,
				Message: fmt.Sprintf("a command that was still pending %s failed: %v", when, failure),
			})
		}
	}()
	run()
}
