package check

import (
	"slices"
	"sort"
)

// shortcut looks for a path from a query's root to a node that covers its access, without
// walking it. A path along a chain has both ends near one line of ancestors in a [forest]. So the
// shortcut gathers nodes just behind the root and nodes just ahead of the covering ones, and
// tries to climb from each of the first kind to each of the second.
//
// It may miss a path, which [search] then finds.
type shortcut struct {
	graph  *graph
	index  *releaseIndex
	root   release
	starts []release // the root covers all that these do
	goals  []goal    // each of these covers the access
	// The starts and goals before these have been tried against each other.
	nextStart, nextGoal int
	hops                int
}

// goal is a node that covers the access, either through its parent or, if that is zero, itself.
type goal struct {
	node, parent release
	// later holds the newer nodes of the same work-items, for a goal without a parent.
	later []release
}

// try spends about budget hops on a query.
func (s *shortcut) try(c *Checker, x *releaseIndex, q query, budget int) verdict {
	*s = shortcut{graph: &c.graph, index: x, root: q.root, starts: append(s.starts[:0], q.root), goals: s.goals[:0]}
	claims := &x.claims[q.space]
	claims.catchUp(c, q.space)
	for scope := itemScope; scope <= groupScope; scope++ {
		list := claims.byWho[c.scopeKey(scope, q.earlier)]
		s.addClaim(list[sort.Search(len(list), func(i int) bool { return q.earlier < c.timeOf(c.graph.node(list[i])) }):])
	}
	if len(s.goals) == 0 {
		return uncovered
	}
	for s.hops < budget && (s.nextStart < len(s.starts) || s.nextGoal < len(s.goals)) {
		if s.tryNextStart() || s.tryNextGoal() {
			return covered
		}
	}
	return undecided
}

func (s *shortcut) addClaim(list []release) {
	if len(list) > 0 {
		s.addGoal(goal{node: list[0], later: list[1:]})
	}
}

func (s *shortcut) addGoal(g goal) {
	if g.node <= s.root && !slices.ContainsFunc(s.goals, func(known goal) bool { return known.node == g.node && known.parent == g.parent }) {
		s.goals = append(s.goals, g)
	}
}

func (s *shortcut) tryNextStart() bool {
	if s.nextStart == len(s.starts) {
		return false
	}
	start := s.starts[s.nextStart]
	s.nextStart++
	n := s.graph.node(start)
	for _, parent := range [...]release{n.left, n.right} {
		if parent != 0 && !slices.Contains(s.starts, parent) {
			s.starts = append(s.starts, parent)
		}
	}
	return slices.ContainsFunc(s.goals[:s.nextGoal], func(g goal) bool { return s.connects(start, g.node) })
}

// tryNextGoal also queues the goal's oldest child and its next sibling. One at a time, the many
// readers of a flag cannot crowd out the rest.
func (s *shortcut) tryNextGoal() bool {
	if s.nextGoal == len(s.goals) {
		return false
	}
	g, x := s.goals[s.nextGoal], s.index
	s.nextGoal++
	if newest := x.entries[g.node].newestChild; newest != 0 {
		s.addGoal(goal{node: *x.after(s.graph, g.node, newest), parent: g.node})
	}
	if g.parent == 0 {
		s.addClaim(g.later)
	} else if g.node != x.entries[g.parent].newestChild {
		s.addGoal(goal{node: *x.after(s.graph, g.parent, g.node), parent: g.parent})
	}
	return slices.ContainsFunc(s.starts[:s.nextStart], func(start release) bool { return s.connects(start, g.node) })
}

// connects reports whether climbing one forest and then the other leads from start to goal.
func (s *shortcut) connects(start, goal release) bool {
	for first := range forests {
		turn, before := s.index.climb(first, start, goal)
		end, after := s.index.climb(forests-1-first, turn, goal)
		s.hops += 1 + before + after
		if end == goal {
			return true
		}
	}
	return false
}
