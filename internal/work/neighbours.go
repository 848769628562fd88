package work

import (
	"slices"

	"github.com/urmock/urmock/ur"
)

// The directions in which a command has neighbours.
const (
	backward = iota
	forward
)

// fewNeighbours bounds how many of the commands behind a marker become neighbours of those
// that wait for it, and how many neighbours are asked for a likely counterpart.
const fewNeighbours = 32

// findNeighbours gives each command the work that it must directly follow and precede in
// any run. Pairing is guided by these, so they need not be complete.
func (l *Log) findNeighbours() {
	for id := range l.commands {
		c := &l.commands[id]
		var earlier []commandID
		for _, dependency := range l.nodes[id].after {
			if behind := &l.commands[dependency]; behind.isMarker {
				earlier = append(earlier, behind.neighbours[backward]...)
			} else {
				earlier = append(earlier, dependency)
			}
		}
		slices.Sort(earlier)
		if earlier = slices.Compact(earlier); c.isMarker {
			earlier = earlier[max(0, len(earlier)-fewNeighbours):]
		}
		c.neighbours = [2][]commandID{backward: earlier}
	}
	for wait := range l.neededWaits {
		earlier := &l.commands[wait.later].neighbours[backward]
		*earlier = append(*earlier, wait.earlier)
	}
	for id, c := range l.work {
		for _, earlier := range c.neighbours[backward] {
			later := &l.commands[earlier].neighbours[forward]
			*later = append(*later, id)
		}
	}
}

// edge is two commands that a log orders on purpose.
type edge struct {
	earlier, later commandID
	// memory is what they share if it was the host that ordered them, and otherwise none.
	memory objectID
}

// neededWaits yields the order that the host makes on purpose. Any wait orders all that
// other threads happen to enqueue after it, so this is only that between a command that
// overwrites a piece of memory and the others that use it.
func (l *Log) neededWaits(yield func(edge) bool) {
	for i := range l.objects {
		memory, uses := objectID(i), l.objects[i].uses
		offer := func(earlier, later commandID) bool {
			isNeeded := earlier != none && l.hostOrders(earlier, later) && !l.commands[earlier].isHint() && !l.commands[later].isHint()
			return !isNeeded || yield(edge{earlier, later, memory})
		}
		writer, since := commandID(none), 0
		for at, id := range uses {
			if !offer(writer, id) {
				return
			}
			if l.commands[id].overwrites != memory {
				continue
			}
			for _, user := range uses[since:at] {
				if !offer(user, id) {
					return
				}
			}
			writer, since = id, at+1
		}
	}
}

// isHint reports whether the command leaves the memory that it is given alone.
func (c *command) isHint() bool {
	return c.Function == ur.FunctionEnqueueUSMPrefetch || c.Function == ur.FunctionEnqueueUSMAdvise
}
