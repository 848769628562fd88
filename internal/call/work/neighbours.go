package work

import "slices"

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
	for id, c := range l.commands {
		var earlier []commandID
		for _, dependency := range l.nodes[id].after {
			if behind := l.commands[dependency]; behind.isMarker {
				earlier = append(earlier, behind.neighbours[backward]...)
			} else {
				earlier = append(earlier, dependency)
			}
		}
		slices.Sort(earlier)
		earlier = slices.Compact(earlier)
		if c.isMarker {
			earlier = earlier[max(0, len(earlier)-fewNeighbours):]
		}
		c.neighbours = [2][]commandID{backward: earlier}
	}
	for _, wait := range l.waits {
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
