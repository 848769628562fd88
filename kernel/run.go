package kernel

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/itt"
)

// These are the costs, in steps, of the actions of a Go kernel that can be observed.
const (
	accessSteps = 16
	switchSteps = 256
	printSteps  = 128
)

// run is one launch of a Go kernel. It is reused, so that a launch need not allocate.
type run struct {
	kernel *goKernel
	args   unsafe.Pointer // the struct of arguments that body passes to the kernel
	body   func(*Item)
	arrays []array // by parameter

	launch     *launch.Launch
	out        *launch.Outcome
	checker    check.Checker
	subscriber itt.Subscriber
	origins    []*memory.Origin
	sites      sites
	scheduler
}

func (k *goKernel) Run(l *launch.Launch, out *launch.Outcome) {
	if l.Items() == 0 {
		return
	}
	r, _ := k.idle.Get().(*run)
	r.launch, r.out = l, out
	r.checker.Start(l, out, r, check.Traits{Barriers: true, Acquires: true})
	if l.ITT != nil && slices.ContainsFunc(l.Constants[itt.SpecConstantID], func(b byte) bool { return b != 0 }) {
		r.subscriber = l.ITT
	}
	r.bindArgs()
	defer r.finish()
	r.guard(r.runAll)
}

func (r *run) bindArgs() {
	for i, param := range r.kernel.info.Params {
		arg, a := &r.launch.Args[i], &r.arrays[i]
		if param.Size == 0 {
			continue
		}
		field := unsafe.Add(r.args, r.kernel.offsets[i])
		switch param.Kind {
		case launch.Value:
			copy(unsafe.Slice((*byte)(field), param.Size), arg.Bytes)
			continue
		case launch.Sampler:
			a.arg = arg
		case launch.Local:
			a.variable = r.checker.Declare(check.Local, arg.Size, memory.Label("local memory "+param.Name))
			a.address = a.variable.Address
		default:
			a.arg, a.address = arg, r.checker.Pointer(arg)
			a.global = r.checker.Find(a.address)
		}
		a.run = r
		*(**array)(field) = a // every other kind of parameter is a struct of just this pointer
	}
}

func (r *run) finish() {
	r.stopAll()
	r.out.Work += r.launch.Items()
	r.checker.Finish()
	clear(r.arrays)
	clear(r.origins)
	r.launch, r.out, r.subscriber, r.sites = nil, nil, nil, sites{}
	r.kernel.idle.Put(r)
}

// aborted is the panic that unwinds a work-item once the launch has failed.
type aborted struct{}

// guard runs work-items, and reports one that panics or ends its goroutine.
func (r *run) guard(work func()) {
	returned := false
	defer func() {
		if returned {
			return
		}
		message := "the work-item ended its goroutine, as t.Fatal does"
		if value := recover(); value != nil {
			message = fmt.Sprintf("panic: %v", value)
		}
		if !r.failed {
			r.failed = true
			r.current.group.Abort(finding.Panic, r.current.lane, userStack(), message)
		}
	}()
	work()
	returned = true
}

// step accounts for one access and returns its site. It must be called directly
// by the function that the kernel called.
func (r *run) step() check.Site {
	site := r.sites.ofAccess(len(r.out.Findings) > 0)
	r.spend(accessSteps)
	return site
}

func (r *run) spend(steps uint64) {
	it := r.current
	r.out.Work += steps
	r.steps += steps
	if r.steps > r.checker.StepBudget() && !r.failed {
		if r.checker.AwaitsHost() {
			r.steps = 0
			return
		}
		r.failed = true
		it.group.Hang(it.lane, 0)
	}
	if r.failed {
		panic(aborted{})
	}
}

func (r *run) originsFor(size int) []*memory.Origin {
	if len(r.origins) < size {
		r.origins = make([]*memory.Origin, size)
	}
	return r.origins[:size]
}

// Name, Stack and Resolve make a run a [check.Source].

func (r *run) Name() string { return r.kernel.info.Name }

func (r *run) Stack(site check.Site) []finding.Frame { return r.sites.stack(site) }

func (r *run) Resolve(site check.Site) check.Site {
	if site == 0 {
		return r.sites.ofCaller()
	}
	return site
}
