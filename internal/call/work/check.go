package work

import (
	"iter"
	"slices"
)

// lostOrder is an edge of one side's log whose ends the other does not order.
type lostOrder struct {
	side int
	edge
}

// lostOrders yields what a complete pairing fails to keep of either log's order. What the
// host saw can stand in for a dependency, since a runtime drops those that it knows to be met.
func (p *pairing) lostOrders(yield func(lostOrder) bool) {
	for side := range p.logs {
		for _, check := range []iter.Seq[lostOrder]{p.lostDependencies(side), p.lostThroughMarkers(side), p.lostWaits(side)} {
			for lost := range check {
				if !yield(lost) {
					return
				}
			}
		}
	}
}

func (p *pairing) keeps(side int, earlier, later commandID) bool {
	return p.logs[1-side].precedes(p.commands[side][earlier], p.commands[side][later])
}

func (p *pairing) lostDependencies(side int) iter.Seq[lostOrder] {
	return func(yield func(lostOrder) bool) {
		l := p.logs[side]
		for earlier := range l.work {
			for _, later := range l.nodes[earlier].before {
				if !l.commands[later].isMarker && !p.keeps(side, earlier, later) && !yield(lostOrder{side, edge{earlier, later, none}}) {
					return
				}
			}
		}
	}
}

func (p *pairing) lostWaits(side int) iter.Seq[lostOrder] {
	return func(yield func(lostOrder) bool) {
		for _, wait := range p.logs[side].waits {
			if !p.keeps(side, wait.earlier, wait.later) && !yield(lostOrder{side, wait}) {
				return
			}
		}
	}
}

// markerCheck finds the commands behind a marker that the other log fails to order first. It
// caches its answers, so a barrier between n and m commands does not cost n times m searches.
type markerCheck struct {
	log, other   *Log
	counterparts []commandID
	// seen has the line by which the other log's host saw all the work behind each marker.
	seen []int
	// witness has a command of the other log that is known to follow all that work.
	witness []commandID
}

func (p *pairing) lostThroughMarkers(side int) iter.Seq[lostOrder] {
	return func(yield func(lostOrder) bool) {
		l := p.logs[side]
		m := markerCheck{l, p.logs[1-side], p.commands[side], make([]int, len(l.nodes)), filled[commandID](len(l.nodes))}
		for id, n := range l.nodes {
			later := commandID(id)
			if l.commands[id].isMarker {
				for _, earlier := range n.after {
					m.seen[id] = max(m.seen[id], m.seen[earlier])
				}
				continue
			}
			m.seen[id] = m.other.nodes[m.counterparts[id]].seen
			for _, marker := range n.after {
				if !l.commands[marker].isMarker {
					continue
				}
				if earlier := m.check(marker, m.counterparts[id]); earlier != none && !yield(lostOrder{side, edge{earlier, later, none}}) {
					return
				}
			}
		}
	}
}

// check does what unordered does, but first tries the markers that target waits for. A result
// for one of those can be reused for the other commands that wait for it.
func (m *markerCheck) check(marker, target commandID) commandID {
	if m.isKnown(marker, target) {
		return none
	}
	for _, id := range slices.Backward(m.other.nodes[target].after) {
		if m.other.commands[id].isMarker && m.unordered(marker, id) == none {
			return none
		}
	}
	return m.unordered(marker, target)
}

func (m *markerCheck) isKnown(marker, target commandID) bool {
	return m.seen[marker] < m.other.nodes[target].enqueued || m.witness[marker] != none && m.other.precedes(m.witness[marker], target)
}

// unordered returns a command at or behind id whose counterpart does not precede target, or none.
func (m *markerCheck) unordered(id, target commandID) commandID {
	switch {
	case !m.log.commands[id].isMarker && !m.other.precedes(m.counterparts[id], target):
		return id
	case !m.log.commands[id].isMarker, m.isKnown(id, target):
		return none
	}
	for _, earlier := range m.log.nodes[id].after {
		if found := m.unordered(earlier, target); found != none {
			return found
		}
	}
	m.witness[id] = target
	return none
}
