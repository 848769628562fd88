package work

import (
	"iter"
	"slices"
)

// Difference is one way in which two logs differ.
type Difference struct {
	// Reason is a sentence for the user.
	Reason string
	// Calls has the calls that the reason mentions, in the first log and in the second.
	Calls [2][]Call
}

// Compare yields the differences between two logs. Their order is compared only if they
// have the same commands.
func Compare(first, second *Log) iter.Seq[Difference] {
	logs := [2]*Log{first, second}
	shapes := coloring{logs[0].shapes(), logs[1].shapes()}
	if !shapes.agrees(logs) {
		return explainSurplus(logs, shapes)
	}
	for _, l := range logs {
		l.findWaits()
		l.findNeighbours()
	}
	colors, mayBeEqual := shapes.refine(logs, (*Log).byQueues)
	remark := ""
	if !mayBeEqual {
		if _, agrees := shapes.refine(logs, (*Log).byObjects); agrees {
			remark = " (an in-order queue gets its commands in another order, as it does when threads share it)"
		}
	}
	if mayBeEqual {
		for _, colors := range slices.Backward(finerColorings(logs, colors)) {
			p := newPairing(logs, colors)
			if p.search() && p.keepsAllOrder() {
				return slices.Values([]Difference{})
			}
			remark = ""
			if p.spent() > p.budget {
				remark = " (so many commands are equal that these may not be each other's counterparts)"
			}
		}
	}
	return func(yield func(Difference) bool) {
		for d := range newPairing(logs, colors).explain {
			d.Reason += remark
			if !yield(d) {
				return
			}
		}
	}
}

// finerColorings returns colors and then its refinements on which the logs agree. Those make
// a pairing quicker to find, but may rule out the right one, as timing changes what they rest on.
func finerColorings(logs [2]*Log, colors coloring) []coloring {
	all := []coloring{colors}
	for _, step := range []func(*Log, []color) []color{(*Log).byEpochs, (*Log).byDependencies} {
		if finer, agrees := all[len(all)-1].refine(logs, step); agrees {
			all = append(all, finer)
		}
	}
	return all
}

// explain yields what is wrong with a best guess at a pairing.
func (p *pairing) explain(yield func(Difference) bool) {
	if stuck := p.guess(); stuck != none {
		yield(p.explainOperandMismatch(p.steps[stuck]))
		return
	}
	for lost := range p.lostOrders {
		if !yield(p.explainOrder(lost)) {
			return
		}
	}
}

func (p *pairing) keepsAllOrder() bool {
	for range p.lostOrders {
		return false
	}
	return true
}
