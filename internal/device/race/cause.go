package race

import (
	"math"
	"slices"

	"github.com/urmock/urmock/internal/device/graph"
)

// How many causes are remembered, how many races of each, and how many pairs of source lines.
// The races of one cause show up close together, so a few suffice. Past these limits, a race
// merely gets a report of its own.
const (
	recentCauses  = 16
	racesPerCause = 16
	maxPlaces     = 512
)

// causes sorts races by the wait whose absence caused them. One missing wait often leaves
// several pairs of commands unordered: two uploads and the kernel that reads both, say, and then
// an upload and the download that follows the kernel.
type causes struct {
	recent []cause
	// byPlaces has the number of the cause for two places, in sorted order.
	byPlaces map[[2]string]int
	count    int
}

// pair is two unordered commands, in the order in which they were enqueued.
type pair struct{ earlier, later *graph.Command }

type cause struct {
	number int
	pairs  []pair
	// The missing wait belongs after the command with the ID after, and before that with
	// the ID before.
	after, before uint64
}

// Racer is one of the two commands of a race.
type Racer struct {
	*graph.Command
	// Place is equal for the commands that one line of the program enqueues alike. It is empty
	// if that line is unknown.
	Place string
}

// CauseOf returns the number, from 1, of the cause of a race between two commands. Only the
// running command may call it.
//
// Two races have the same cause if one wait would prevent both and their commands belong
// together, or if they are between the same two places in the program, as in a loop.
func (h *History) CauseOf(a, b Racer) int {
	if a.ID() > b.ID() {
		a, b = b, a
	}
	cs, p, places := &h.causes, pair{a.Command, b.Command}, [2]string{min(a.Place, b.Place), max(a.Place, b.Place)}
	i := slices.IndexFunc(cs.recent, func(c cause) bool { return c.explains(h.graph, p) })
	if i < 0 {
		cs.begin(cs.byPlaces[places])
		i = 0
	}
	found := &cs.recent[i]
	found.add(p)
	if a.Place != "" && b.Place != "" && len(cs.byPlaces) < maxPlaces {
		cs.byPlaces[places] = found.number
	}
	return found.number
}

// begin puts a cause without races first among the recent ones. A zero number takes a new one.
func (cs *causes) begin(number int) {
	if cs.byPlaces == nil {
		cs.byPlaces = map[[2]string]int{}
	}
	if number == 0 {
		cs.count++
		number = cs.count
	}
	cs.recent = slices.Insert(cs.recent[:min(len(cs.recent), recentCauses-1)], 0, cause{number: number, before: math.MaxUint64})
}

func (c *cause) explains(g *graph.Graph, p pair) bool {
	hasRoomForWait := max(c.after, p.earlier.ID()) < min(c.before, p.later.ID())
	return hasRoomForWait && slices.ContainsFunc(c.pairs, func(other pair) bool { return p.belongsWith(g, other) })
}

func (c *cause) add(p pair) {
	c.after, c.before = max(c.after, p.earlier.ID()), min(c.before, p.later.ID())
	if len(c.pairs) < racesPerCause && !slices.Contains(c.pairs, p) {
		c.pairs = append(c.pairs, p)
	}
}

// belongsWith reports whether nothing waited for one and the same command, or else one line of
// work failed to wait for another. Two independent pipelines on one out-of-order queue do not
// belong together, though a wait for the whole queue would mend both.
func (p pair) belongsWith(g *graph.Graph, other pair) bool {
	if p.earlier == other.earlier {
		return true
	}
	oneWaitCovers := p.earlier.SharesQueueWith(other.earlier) || areOrdered(g, p.earlier, other.earlier)
	return oneWaitCovers && areOrdered(g, p.later, other.later)
}

func areOrdered(g *graph.Graph, a, b *graph.Command) bool {
	return a == b || g.Ordered(a, b) || g.Ordered(b, a)
}
