package exec

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ieee"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/device/launch"
)

const (
	maxParts = 8
	// maxPartsBytes limits the memory of the machines of all parts together.
	maxPartsBytes = 64 << 20
	// minPartSteps is about 10 ms of work, which is worth a goroutine.
	minPartSteps = 1 << 25
	// minPartBatches keeps the cost of sampling one batch a small share of the launch.
	minPartBatches = 4
	// minItemSteps is the least work for each work-item that outweighs copying what it writes.
	minItemSteps = 256
	// atomicSteps is about as many steps as take the time of an atomic on global memory.
	atomicSteps = minItemSteps
	// guessedIterations is how many times the estimate assumes that a loop runs.
	guessedIterations = 32
)

// survey adds a block to the estimate of a work-item's steps, and marks the kernel as serial
// if the block depends on the order of work-groups.
func (c *code) survey(b *ir.Block, uses []int32) {
	steps, ordered := c.blocks[b.Index].steps, false
	for i := range c.blocks[b.Index].code {
		if in := &c.blocks[b.Index].code[i]; in.value.Op == ir.Atomic && in.value.Args[0].Op != ir.Variable {
			in.update = c.postponable(in, uses)
			steps, ordered = steps+atomicSteps, ordered || in.update == nil
		}
	}
	for l := b.Loop; l != nil; l = l.Parent {
		steps = min(steps*guessedIterations, minPartSteps)
	}
	c.estimate = min(c.estimate+steps, minPartSteps)
	c.noteConduct(b)
	if polls(b) || c.RootBarriers || c.conduct.Observable || ordered {
		c.serial.Store(true)
	}
}

func (c *code) batches(l *launch.Launch) uint64 {
	return (l.GroupCount() + uint64(c.Groups) - 1) / uint64(c.Groups)
}

// mostParts returns how many parts the static estimate allows. That decides the width of a batch, so
// it must depend neither on the number of cores nor on how earlier splits went.
func (c *code) mostParts(l *launch.Launch) uint64 {
	if c.estimate < minItemSteps {
		return 1
	}
	return min(l.Items()/(minPartSteps/c.estimate), c.batches(l)/minPartBatches, maxParts)
}

// parts returns how many parallel parts to split a launch into. If the static estimate allows
// several, it runs one batch as a sample, since loops may be short and branches not taken.
func (c *code) parts(l *launch.Launch) uint64 {
	batches, most := c.batches(l), c.mostParts(l)
	if most < 2 || c.serial.Load() {
		return 1
	}
	most = min(most, uint64(runtime.GOMAXPROCS(0)), maxPartsBytes/c.machineBytes())
	if most < 2 {
		return 1
	}
	least := minItemSteps * uint64(c.Lanes)
	enough := max(least, most*minPartSteps/batches+1)
	r := c.newRun(l, new(launch.Outcome))
	r.next = batches / 2 * uint64(c.Groups)
	r.end, r.budget = r.next+uint64(c.Groups), enough/spanCost
	check.Try([]*check.Checker{&r.checker})
	r.execute()
	check.Abandon([]*check.Checker{&r.checker})
	work := r.out.Work + r.postponed*atomicSteps
	switch {
	case r.failed: // the sample used up its budget, so there is enough work
		return most
	case work < least:
		return 1
	}
	return min(most, work*batches/minPartSteps)
}

// machineBytes is about what each part needs for registers, variables and their marks.
func (c *code) machineBytes() uint64 { return 8*uint64(c.slots) + 2*variableBytes(c.Plan) }

// launchInParts tries to run a large launch speculatively on several cores, and reports
// whether that worked. It works only if the parts turn out to be independent and free of
// faults. Otherwise nothing has changed, and the caller runs the launch sequentially. So
// neither results nor findings depend on the number of cores.
func (c *code) launchInParts(l *launch.Launch, out *launch.Outcome) bool {
	n, batches := c.parts(l), c.batches(l)
	if n < 2 {
		return false
	}
	runs, checkers, abandon := make([]*run, n), make([]*check.Checker, n), new(atomic.Bool)
	for i := range n {
		r := c.newRun(l, new(launch.Outcome))
		r.next, r.end, r.abandon = batches*i/n*uint64(c.Groups), min(r.end, batches*(i+1)/n*uint64(c.Groups)), abandon
		runs[i], checkers[i] = r, &r.checker
	}
	check.Try(checkers)
	l.Ended.Reset()
	var wg sync.WaitGroup
	for _, r := range runs {
		wg.Go(func() {
			r.execute()
			if r.checker.Spoiled() {
				abandon.Store(true)
			}
		})
	}
	wg.Wait()
	defer ieee.Leave(ieee.Enter(ieee.Default)) // for the atomics that were postponed
	if !check.Commit(checkers, out) {
		c.serial.Store(true)
		return false
	}
	for _, r := range runs {
		out.Work += r.out.Work
	}
	c.commitCounts(runs...)
	return true
}

func (r *run) abandoned() bool { return r.abandon != nil && (r.checker.Spoiled() || r.abandon.Load()) }
