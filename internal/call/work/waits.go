package work

import (
	"cmp"
	"slices"

	"github.com/urmock/urmock/internal/call/effects"
)

// edge is two commands that a log orders on purpose.
type edge struct {
	earlier, later commandID
	// memory is what they share if it was the host that ordered them, and otherwise none.
	memory objectID
}

// recentAccesses is how many earlier writes of an object, and how many reads, an access is
// checked against. Without a bound the work would be quadratic.
const recentAccesses = 32

// findWaits finds the order that the host makes on purpose, by a wait or through a host task.
// Any wait also orders all that other threads happen to enqueue after it, so only the order
// of commands that conflict counts: they use the same bytes, and one of them writes.
func (l *Log) findWaits() {
	l.assignFootprints()
	for i := range l.objects {
		l.findConflicts(objectID(i))
		l.findOverwrites(objectID(i))
	}
	slices.SortFunc(l.waits, func(a, b edge) int {
		return cmp.Or(cmp.Compare(a.earlier, b.earlier), cmp.Compare(a.later, b.later), cmp.Compare(a.memory, b.memory))
	})
	l.waits = slices.CompactFunc(l.waits, func(a, b edge) bool { return a.earlier == b.earlier && a.later == b.later })
}

// noteConflict keeps the order of two commands if it is the host's doing.
func (l *Log) noteConflict(earlier, later commandID, memory objectID) {
	if l.hostOrders(earlier, later) && !l.dependsDirectly(earlier, later) {
		l.waits = append(l.waits, edge{earlier, later, memory})
	}
}

// overwrite returns the span of a command that writes every byte of an object.
func (l *Log) overwrite(memory objectID) span {
	return span{memory: memory, end: l.objects[memory].size, written: true}
}

// findConflicts finds the conflicts between commands whose footprints are known.
func (l *Log) findConflicts(memory objectID) {
	type access struct {
		command commandID
		span
	}
	var reads, writes []access
	// check notes the conflicts of a, and drops the accesses whose bytes it overwrites.
	check := func(earlier []access, a access) []access {
		return slices.DeleteFunc(earlier[max(0, len(earlier)-recentAccesses):], func(old access) bool {
			if old.overlaps(a.span) {
				l.noteConflict(old.command, a.command, memory)
			}
			return a.written && a.start <= old.start && old.end <= a.end
		})
	}
	for _, id := range l.objects[memory].uses {
		spans := l.commands[id].spans
		if spans == nil && l.commands[id].overwrites == memory {
			spans = []span{l.overwrite(memory)}
		}
		for _, s := range spans {
			switch a := (access{id, s}); {
			case s.memory != memory:
			case s.written:
				reads, writes = check(reads, a), append(check(writes, a), a)
			default:
				reads, writes = append(reads, a), check(writes, a)
			}
		}
	}
}

// findOverwrites finds the conflicts of commands with no footprint. Whichever bytes of an
// object such a command uses, it conflicts with one that writes them all.
func (l *Log) findOverwrites(memory objectID) {
	writer := commandID(none)
	var users []commandID
	for _, id := range l.objects[memory].uses {
		c := l.commands[id]
		overwrites := c.overwrites == memory || slices.Contains(c.spans, l.overwrite(memory))
		if c.isHint() || c.spans != nil && !overwrites {
			continue
		}
		if writer != none {
			l.noteConflict(writer, id, memory)
		}
		if !overwrites {
			users = append(users, id)
			continue
		}
		for _, user := range users {
			l.noteConflict(user, id, memory)
		}
		writer, users = id, users[:0]
	}
}

// isHint reports whether the command leaves the memory that it is given alone.
func (c *command) isHint() bool {
	return effects.Of(c.Function).Has(effects.Hint, effects.Detach)
}
