package work

import (
	"cmp"
	"hash/maphash"
	"iter"
	"slices"
)

// color is a hash of a command and its surroundings. Commands that can stand for each
// other have the same color. This is color refinement, from the study of graph isomorphism.
type color uint64

// maxRounds bounds how far the surroundings reach. Pairing tells the rest apart.
const maxRounds = 8

var seed = maphash.MakeSeed()

// with returns a hash of two colors, in order. It ends as SplitMix64 does.
func (c color) with(other color) color {
	c = c*0x9e3779b97f4a7c15 + other + 1
	c = (c ^ c>>30) * 0xbf58476d1ce4e5b9
	c = (c ^ c>>27) * 0x94d049bb133111eb
	return c ^ c>>31
}

// shapes colors each command by what it does and by how its objects were made. A marker
// has no color.
func (l *Log) shapes() []color {
	made := make([]color, len(l.objects))
	for i := range made {
		made[i] = color(maphash.String(seed, l.objects[i].made))
	}
	colors := make([]color, len(l.commands))
	for id, c := range l.work {
		colors[id] = color(maphash.Bytes(seed, c.text))
		for _, operand := range c.operands {
			colors[id] = colors[id].with(made[operand])
		}
	}
	return colors
}

// work yields the commands that are no markers.
func (l *Log) work(yield func(commandID, *command) bool) {
	for id, c := range l.commands {
		if !c.isMarker && !yield(commandID(id), c) {
			return
		}
	}
}

func (l *Log) allWork() (ids []commandID) {
	for id := range l.work {
		ids = append(ids, id)
	}
	return ids
}

// byColor sorts ids, and yields those of each color in the order of the trace.
func byColor(ids []commandID, colors []color) iter.Seq[[]commandID] {
	return func(yield func([]commandID) bool) {
		slices.SortFunc(ids, func(a, b commandID) int { return cmp.Or(cmp.Compare(colors[a], colors[b]), cmp.Compare(a, b)) })
		for start, end := 0, 0; start < len(ids); start = end {
			for end < len(ids) && colors[ids[end]] == colors[ids[start]] {
				end++
			}
			if !yield(ids[start:end]) {
				return
			}
		}
	}
}

// byObjects mixes into each command's color the colors of the commands that share its objects.
func (l *Log) byObjects(old []color) []color {
	users := make([]color, len(l.objects))
	for id, c := range l.work {
		for slot, operand := range c.operands {
			users[operand] += old[id].with(color(slot))
		}
	}
	colors := make([]color, len(old))
	for id, c := range l.work {
		colors[id] = old[id]
		for _, operand := range c.operands {
			colors[id] = colors[id].with(users[operand])
		}
	}
	return colors
}

// byQueues does what byObjects does, and also adds the colors of the commands ahead of each in an
// in-order queue. Timing changes neither.
func (l *Log) byQueues(old []color) []color {
	colors := l.byObjects(old)
	for id, c := range l.work {
		if c.previous != none {
			colors[id] = colors[id].with(colors[c.previous])
		}
	}
	return colors
}

// byEpochs does what byQueues does, and also adds the barriers ahead of each command. It is
// valid only if timing has made the runtime add no barrier.
func (l *Log) byEpochs(old []color) []color {
	colors := l.byQueues(old)
	for id, c := range l.work {
		colors[id] = colors[id].with(color(c.epoch))
	}
	return colors
}

// byDependencies does what byQueues does, and also adds the colors of each command's
// dependencies and dependents. It is valid only if timing has dropped no dependency.
func (l *Log) byDependencies(old []color) []color {
	colors := l.byQueues(old)
	sum := func(ids []commandID) (total color) {
		for _, id := range ids {
			total += colors[id]
		}
		return total
	}
	for id := range colors {
		colors[id] = colors[id].with(sum(l.nodes[id].after))
	}
	for id := len(colors) - 1; id >= 0; id-- {
		colors[id] = colors[id].with(sum(l.nodes[id].before))
	}
	return colors
}

// coloring has the colors of the commands of two logs.
type coloring [2][]color

// agrees reports whether both logs have each color equally often.
func (c coloring) agrees(logs [2]*Log) bool {
	var sums [2]color
	for side, l := range logs {
		for id := range l.work {
			sums[side] += c[side][id].with(0)
		}
	}
	return sums[0] == sums[1]
}

// refine applies step until that tells no more commands apart. If the logs come to
// disagree, it returns the last coloring on which they agreed, and false.
func (c coloring) refine(logs [2]*Log, step func(*Log, []color) []color) (coloring, bool) {
	distinct, count := map[color]struct{}{}, 0
	for range maxRounds {
		next := coloring{step(logs[0], c[0]), step(logs[1], c[1])}
		if !next.agrees(logs) {
			return c, false
		}
		c = next
		clear(distinct)
		for id := range logs[0].work {
			distinct[c[0][id]] = struct{}{}
		}
		if len(distinct) == count {
			break
		}
		count = len(distinct)
	}
	return c, true
}
