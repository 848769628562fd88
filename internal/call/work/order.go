package work

import (
	"math"
	"slices"
)

// order is happens-before between commands. A command follows its dependencies, which come
// from its wait list and its queue, and all that the host had seen finish when it was enqueued.
type order struct {
	nodes []node
	// searches counts the searches, and stack is room for one.
	searches int32
	stack    []commandID
	// effort counts the commands that searches have passed.
	effort int
}

type node struct {
	// after has the command's dependencies, sorted, and before those that depend on it.
	after, before []commandID
	// enqueued and seen are the lines at which the host enqueued it and first saw it finish.
	enqueued, seen int
	// chain is the first command of a run in which each depends on the one before, and
	// isTail is set for the last of the run.
	chain  commandID
	isTail bool
	// follows is the last command that a search found it to depend on, and visited the
	// number of the last search to pass it.
	follows commandID
	visited int32
}

const never = math.MaxInt

// add adds the next command. It takes ownership of after.
func (o *order) add(line int, after []commandID) {
	slices.Sort(after)
	id := commandID(len(o.nodes))
	n := node{after: slices.Compact(after), enqueued: line, seen: never, chain: id, isTail: true, follows: none}
	for _, earlier := range n.after {
		dependency := &o.nodes[earlier]
		dependency.before = append(dependency.before, id)
		if n.chain == id && dependency.isTail {
			n.chain, dependency.isTail = dependency.chain, false
		}
	}
	o.nodes = append(o.nodes, n)
}

// see notes that the host knows a command to have finished, and so all that it depends on.
func (o *order) see(id commandID, line int) {
	for o.stack = append(o.stack[:0], id); len(o.stack) > 0; {
		if n := &o.nodes[o.pop()]; n.seen == never {
			n.seen, o.stack = line, append(o.stack, n.after...)
		}
	}
}

func (o *order) pop() (id commandID) {
	id, o.stack = o.stack[len(o.stack)-1], o.stack[:len(o.stack)-1]
	return id
}

// hostOrders reports whether the host had seen a finish when it enqueued b.
func (o *order) hostOrders(a, b commandID) bool { return o.nodes[a].seen < o.nodes[b].enqueued }

// dependsDirectly is the fast path of precedes. It finds most of the dependencies of b on a.
func (o *order) dependsDirectly(a, b commandID) bool {
	n := &o.nodes[b]
	if a <= b && (n.chain == o.nodes[a].chain || n.follows == a) {
		return true
	}
	_, isDirect := slices.BinarySearch(n.after, a)
	return isDirect
}

// precedes reports whether a happens before b, or is b. Questions about the same a are
// cheapest when they come together.
func (o *order) precedes(a, b commandID) bool {
	if o.hostOrders(a, b) {
		return true
	}
	o.searches++
	for o.stack = append(o.stack[:0], b); len(o.stack) > 0; {
		id := o.pop()
		n := &o.nodes[id]
		if id < a || n.visited == o.searches {
			continue
		}
		if o.dependsDirectly(a, id) {
			o.nodes[b].follows = a
			return true
		}
		o.effort++
		n.visited, o.stack = o.searches, append(o.stack, n.after...)
	}
	return false
}
