package sim

import (
	"cmp"
	"slices"

	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// This file says what each kind of work has to do with the host, for host_watch.go.

// maxUses is how many runs of bytes are guarded for one command.
const maxUses = 8

// usesHostMemory reports whether the command is given memory that the host can touch.
func (c *command) usesHostMemory() (found bool) {
	core := c.machine.core()
	switch w := c.work.(type) {
	case mapWork:
		return true
	case *kernelLaunch:
		// Looking its pointers up is a waste while all USM is the device's.
		if !w.hasBody() || !core.sharesMemory.Load() && !slices.ContainsFunc(w.list, isInHost) {
			return false
		}
	case *transfer:
	default:
		return false
	}
	c.work.names(&core.space, func(block *memory.Block) { found = found || block.Kind() == memory.Host })
	return found
}

func isInHost(arg launch.Arg) bool {
	return arg.View.Block != nil && arg.View.Block.Kind() == memory.Host
}

// useList collects a command's uses of host memory.
type useList []hostwatch.Use

func (l *useList) add(view memory.View, writes bool) {
	if block := view.Block; view.Size > 0 && block.Kind() == memory.Host && !block.Freed() {
		*l = append(*l, hostwatch.NewUse(view, writes, block.Owner() == hostMemory))
	}
}

// addBox adds a box of bytes or, if there are gaps between its rows, the first row and the last.
func (l *useList) addBox(s surface, e extent, writes bool) {
	if s.view.Size == e.bytes() {
		l.add(s.view, writes)
	} else if e.bytes() > 0 {
		l.add(s.row(e, 0, 0), writes)
		l.add(s.row(e, e.height-1, e.depth-1), writes)
	}
}

// hostUses returns the host memory that a copy will use, or that a kernel may.
func (c *command) hostUses() (uses useList) {
	switch w := c.work.(type) {
	case *transfer:
		if w.pattern == nil && w.patternOfRun == nil {
			uses.addBox(w.src, w.extent, false)
		}
		uses.addBox(w.dst, w.extent, !c.migrates)
	case mapWork:
		// A mapping in place shares its bytes with any others of the buffer.
		if w.isCopy() {
			uses.add(w.host, true)
		}
	case *kernelLaunch:
		w.names(&c.machine.core().space, func(block *memory.Block) {
			if !slices.ContainsFunc(uses, func(known hostwatch.Use) bool { return known.View.Block == block }) {
				uses.add(block.View(), true)
			}
		})
	}
	return uses
}

// usesIn returns the longest runs of host memory in a kernel's footprint, with the writes last.
func usesIn(footprint []launch.Footprint) (uses useList) {
	for _, touched := range footprint {
		if touched.Block.Kind() != memory.Host {
			continue
		}
		for i, set := range [...]memory.Set{touched.Read, touched.Atomic, touched.Written, touched.AtomicWritten} {
			for _, r := range outerRuns(set) {
				uses.add(memory.View{Block: touched.Block, Offset: r.Start, Size: r.End - r.Start}, i >= 2)
			}
		}
	}
	rank := func(use hostwatch.Use) uint64 {
		if use.Writes {
			return memory.MaxSize + use.View.Size
		}
		return use.View.Size
	}
	slices.SortStableFunc(uses, func(a, b hostwatch.Use) int { return cmp.Compare(rank(a), rank(b)) })
	return uses[max(0, len(uses)-maxUses):]
}

// outerRuns returns at most maxUses runs of a set. Of very many, the first and the last are the
// likeliest to be looked at.
func outerRuns(set memory.Set) (runs []memory.Range) {
	for r := range set.Ranges() {
		if len(runs) == maxUses {
			return append(runs[:maxUses/2], set.Last(maxUses/2)...)
		}
		runs = append(runs, r)
	}
	return runs
}

// conduct says how the command's work can show when it runs.
func (c *command) conduct() launch.Conduct {
	switch w := c.work.(type) {
	case *hostTask:
		return launch.Conduct{Observable: true, TalksToHost: true}
	case *transfer:
		return launch.Conduct{Observable: w.patternOfRun != nil}
	case *kernelLaunch:
		if compiled, ok := w.body.(launch.Predictable); ok {
			l := w.shape(c.machine)
			l.Args, l.Space = w.list, &c.machine.core().space
			return compiled.Conduct(&l)
		}
		// A Go kernel may do anything, though only atomics on host memory order it with the host.
		return launch.Conduct{Observable: w.hasBody(), TalksToHost: c.usesHostMemory()}
	}
	return launch.Conduct{}
}

// mayTalkToHost reports whether the command may wait for the host, or signal to it, while it runs.
func (c *command) mayTalkToHost() bool { return c.conduct().TalksToHost }

// mayRunAhead reports whether no correct program can tell if the work is done early. The order of
// atomics can be told, and a schedule other than the late one is there to vary it.
func (c *command) mayRunAhead() bool {
	conduct := c.conduct()
	return !c.fatal && !c.queue.context.hasLost(c.queue.device) && !conduct.Observable && !conduct.TalksToHost && (!conduct.Atomics || c.machine.schedule().isLate())
}

// talkedToHost reports whether a command that has run may have synchronised with the host.
func (c *command) talkedToHost() bool {
	if l, isKernel := c.work.(*kernelLaunch); isKernel {
		if _, compiled := l.body.(launch.Predictable); !compiled {
			return c.usedHostAtomics
		}
	}
	return c.mayTalkToHost()
}

func hasHostAtomics(f launch.Footprint) bool {
	return f.Block.Kind() == memory.Host && !f.Atomic.IsEmpty()
}
