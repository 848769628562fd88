package exec

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/internal/check"
	"github.com/urmock/urmock/internal/launch"
	"github.com/urmock/urmock/internal/spirv/ir"
)

const (
	maxParts = 8
	// maxPartsBytes bounds the machines of all parts together.
	maxPartsBytes = 64 << 20
	// minPartSteps is about 10 ms of work, which is worth a goroutine.
	minPartSteps = 1 << 25
	// minPartBatches keeps the trial of one batch a small share of the launch.
	minPartBatches = 4
	// minItemSteps outweigh the copying of what a work-item writes.
	minItemSteps = 256
	// guessedLaps is how often a loop is taken to go round.
	guessedLaps = 32
)

// survey adds a block to what decides whether launches are split.
func (c *code) survey(b *ir.Block) {
	steps := c.blocks[b.Index].steps
	for l := b.Loop; l != nil; l = l.Parent {
		if steps = min(steps*guessedLaps, minPartSteps); l.Polls {
			c.serial.Store(true)
		}
	}
	c.estimate = min(c.estimate+steps, minPartSteps)
	for _, v := range b.Code {
		switch v.Detail.(type) {
		case ir.Print, ir.Annotation:
			c.serial.Store(true)
		}
		if v.Op == ir.Atomic && v.Args[0].Op != ir.Variable {
			c.serial.Store(true)
		}
	}
}

func (c *code) batches(l *launch.Launch) uint64 {
	return (l.GroupCount() + uint64(c.Groups) - 1) / uint64(c.Groups)
}

// parts returns how many parts a launch is worth. If the estimate allows several, a
// trial of one batch decides, since loops may be short and branches not taken.
func (c *code) parts(l *launch.Launch) uint64 {
	batches := c.batches(l)
	most := min(l.Items()/(minPartSteps/c.estimate), batches/minPartBatches, maxParts)
	if most < 2 || c.estimate < minItemSteps || c.serial.Load() {
		return 1
	}
	if most = min(most, uint64(runtime.GOMAXPROCS(0)), maxPartsBytes/c.machineBytes()); most < 2 {
		return 1
	}
	least := minItemSteps * uint64(c.Lanes)
	enough := max(least, most*minPartSteps/batches+1)
	r := c.newRun(l, new(launch.Outcome))
	r.next = batches / 2 * uint64(c.Groups)
	r.end, r.budget = r.next+uint64(c.Groups), enough/spanCost
	check.Try([]*check.Checker{&r.checker})
	switch r.execute(); {
	case r.failed: // it has had enough
		return most
	case r.out.Work < least:
		return 1
	}
	return min(most, r.out.Work*batches/minPartSteps)
}

// machineBytes is about what each part needs for registers, variables and their marks.
func (c *code) machineBytes() uint64 { return 8*uint64(c.slots) + 2*variableBytes(c.Plan) }

// launchInParts tries to run a large launch on several cores, and reports whether
// that worked. It does only if the parts turn out to be independent and without
// fault. Otherwise nothing has changed, and the launch is left to run in order. So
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
	var running sync.WaitGroup
	for _, r := range runs {
		running.Go(func() {
			if r.execute(); r.checker.Spoiled() {
				abandon.Store(true)
			}
		})
	}
	running.Wait()
	if !check.Commit(checkers, out) {
		c.serial.Store(true)
		return false
	}
	for _, r := range runs {
		out.Work += r.out.Work
	}
	return true
}

func (r *run) abandoned() bool { return r.abandon != nil && (r.checker.Spoiled() || r.abandon.Load()) }
