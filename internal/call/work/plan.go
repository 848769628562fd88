package work

import (
	"cmp"
	"container/heap"
	"slices"
)

// step is a command of the first log whose turn it is to get a counterpart.
type step struct {
	command commandID
	// anchor is the operand, paired by an earlier step, that narrows the choice most, or none.
	anchor objectID
	// isSequential is set if the command and its equals run one after another, as those of a loop
	// do. Its counterpart is then most likely the earliest that is left.
	isSequential bool
}

// group is the commands of one color that share an anchor, in the order of the trace.
type group struct {
	anchor  objectID
	members []commandID
	// next is the index of the first member that may have no step yet.
	next int
	// ambiguity is higher for a group whose members are harder to tell apart.
	ambiguity float64
}

// The levels of ambiguity. A group's disorder, from 0 to 1, is added to the last two.
const (
	onlyOne       = 0
	nextToPaired  = 1.25
	sharesAnchor  = 1
	unconstrained = 2
)

// planner puts the commands of a log in an order in which each is paired when as much as
// possible is known about it, so that few choices have to be taken back.
type planner struct {
	*Log
	colors []color
	groups groupHeap
	// narrowest has the smallest group that each command is in so far.
	narrowest []*group
	planned   []bool
}

func plan(l *Log, colors []color) (steps []step) {
	p := planner{Log: l, colors: colors, narrowest: make([]*group, len(colors)), planned: make([]bool, len(colors))}
	p.addGroups(none, l.allWork(), unconstrained)
	anchored, reached := make([]bool, len(l.objects)), make([]bool, len(colors))
	for len(p.groups) > 0 {
		g := p.groups[0]
		if g.next == len(g.members) {
			heap.Pop(&p.groups)
			continue
		}
		id := g.members[g.next]
		g.next++
		if p.planned[id] {
			continue
		}
		p.planned[id] = true
		steps = append(steps, step{id, p.narrowest[id].anchor, p.narrowest[id].ambiguity < nextToPaired})
		for _, operand := range l.commands[id].operands {
			if !anchored[operand] {
				anchored[operand] = true
				p.addGroups(operand, l.objects[operand].uses, sharesAnchor)
			}
		}
		for _, neighbours := range l.commands[id].neighbours {
			for i, neighbour := range neighbours {
				if !reached[neighbour] && !p.isSettled(neighbour) {
					reached[neighbour] = true
					heap.Push(&p.groups, &group{members: neighbours[i : i+1], ambiguity: nextToPaired})
				}
			}
		}
	}
	return steps
}

// isSettled reports whether no further group could tell more about a command.
func (p *planner) isSettled(id commandID) bool {
	return p.planned[id] || p.narrowest[id] != nil && len(p.narrowest[id].members) == 1
}

func (p *planner) addGroups(anchor objectID, commands []commandID, ambiguity float64) {
	for members := range byColor(slices.DeleteFunc(slices.Clone(commands), p.isSettled), p.colors) {
		g := &group{anchor: anchor, members: members, ambiguity: onlyOne}
		if len(members) > 1 {
			g.ambiguity = ambiguity + p.disorder(members)
		}
		for _, id := range members {
			if old := p.narrowest[id]; old == nil || len(members) <= len(old.members) {
				p.narrowest[id] = g
			}
		}
		heap.Push(&p.groups, g)
	}
}

// disorder is 0 for equal commands that depend on each other, and 1 if nothing orders them.
// Order through the host counts half, as it may be chance.
func (p *planner) disorder(members []commandID) (sum float64) {
	for i, id := range members[1:] {
		switch {
		case p.dependsDirectly(members[i], id):
		case p.hostOrders(members[i], id):
			sum += 0.5
		default:
			sum++
		}
	}
	return sum / float64(len(members)-1)
}

// groupHeap has the group with the least ambiguity on top. It implements [heap.Interface].
type groupHeap []*group

func (h groupHeap) Len() int      { return len(h) }
func (h groupHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *groupHeap) Push(g any)   { *h = append(*h, g.(*group)) }

func (h groupHeap) Less(i, j int) bool {
	a, b := h[i], h[j]
	if a.ambiguity != b.ambiguity {
		return a.ambiguity < b.ambiguity
	}
	return cmp.Or(cmp.Compare(len(a.members), len(b.members)), cmp.Compare(a.members[0], b.members[0])) < 0
}

func (h *groupHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
