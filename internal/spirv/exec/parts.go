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
	// minPartSteps is about 5 ms of work, which is worth a goroutine and the copying.
	minPartSteps = 1 << 24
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

// launchInParts tries to run a large launch on several cores, and reports whether
// that worked. It does only if the parts turn out to be independent and without
// fault. Otherwise nothing has changed, and the launch is left to run in order. So
// neither results nor findings depend on the number of cores.
func (c *code) launchInParts(l *launch.Launch, out *launch.Outcome) bool {
	worthwhile := l.Items() / (minPartSteps / c.estimate)
	if worthwhile < 2 || c.serial.Load() {
		return false
	}
	batches := (l.GroupCount() + uint64(c.Groups) - 1) / uint64(c.Groups)
	n := min(worthwhile, batches, maxParts, uint64(runtime.GOMAXPROCS(0)))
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
