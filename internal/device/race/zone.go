package race

import (
	"slices"

	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/memory"
)

// maxWriters is the most writers of a zone that a read is compared with. The segments are faster for more.
const maxWriters = 16

// zone is the addresses of a block that has had an access to several ranges.
//
// Entering such an access in the segments takes time for each range, and is wasted if the
// commands on the block follow one another, as they mostly do. So an access that happens after
// all in the zone that it could conflict with is only added to a backlog. The backlog is
// entered when a command that might race comes, or is dropped once the host has waited.
type zone struct {
	memory.Range
	// Every access in the zone, in the backlog or not, was made by one of these commands or
	// happens before one. The readers stand only for accesses that do not write.
	writers, readers accessorList
	// backlog is in the order in which the commands ran.
	backlog []setAccess
}

// isOrdered notes an access by c, and reports whether it is known to happen after every earlier
// one in the zone that it could conflict with.
func (h *History) isOrdered(z *zone, c *graph.Command, mode Mode) bool {
	if !mode.Writes() {
		h.join(&z.readers, c)
		writers := z.writers.commands
		return len(writers) <= maxWriters && !slices.ContainsFunc(writers, func(p *graph.Command) bool { return !precedes(p, c) })
	}
	z.writers.dropLatestBefore(c)
	z.readers.dropLatestBefore(c)
	ordered := len(z.writers.commands)+len(z.readers.commands) == 0
	h.join(&z.writers, c)
	return ordered
}

func precedes(p, c *graph.Command) bool { return p == c || c.Follows(p) }

// dropLatestBefore shortens the list until its last command is one that c does not follow.
func (w *accessorList) dropLatestBefore(c *graph.Command) {
	n := len(w.commands)
	for n > 0 && precedes(w.commands[n-1], c) {
		n--
	}
	w.keep(n)
}

// zonesIn returns the zones that share an address with a range, in order. The result is valid
// until the next call.
func (h *History) zonesIn(r memory.Range) []*zone {
	if h.zones.Len() == 0 {
		return nil
	}
	clear(h.nearZones)
	h.nearZones, h.zoneProbe.End = h.nearZones[:0], r.Start+1
	h.zones.AscendGreaterOrEqual(&h.zoneProbe, func(z *zone) bool {
		if z.Start < r.End {
			h.nearZones = append(h.nearZones, z)
		}
		return z.End < r.End
	})
	return h.nearZones
}

func (z *zone) holds(r memory.Range) bool { return z.Start <= r.Start && r.End <= z.End }

// zoneOf returns the zone that holds a block, and makes it if necessary. Blocks of the host's
// memory may overlap, and their zones then become one.
func (h *History) zoneOf(block memory.Range) *zone {
	parts := h.zonesIn(block)
	if len(parts) == 1 && parts[0].holds(block) {
		return parts[0]
	}
	whole, at := &zone{Range: block}, block.Start
	for _, part := range parts {
		h.summarize(whole, memory.Range{Start: at, End: part.Start})
		h.joinAll(&whole.writers, part.writers.commands)
		h.joinAll(&whole.readers, part.readers.commands)
		if whole.backlog == nil {
			whole.backlog = part.backlog
		} else {
			h.catchUp(part) // The order between two backlogs is not known.
		}
		h.zones.Delete(part)
		whole.Start, whole.End, at = min(whole.Start, part.Start), max(whole.End, part.End), part.End
	}
	h.summarize(whole, memory.Range{Start: at, End: whole.End})
	h.zones.ReplaceOrInsert(whole)
	return whole
}

// summarize adds to a zone's writers and readers the commands that have accessed a range.
func (h *History) summarize(z *zone, r memory.Range) {
	if r.IsEmpty() {
		return
	}
	settled, segments := h.graph.Settled(), h.overlapping(r.Start, r.End, noLimit)
	for c, mode := range h.accessors(segments, r) {
		switch {
		case settled.Covers(c):
		case mode.Writes():
			h.join(&z.writers, c)
		default:
			h.join(&z.readers, c)
		}
	}
	h.charge(segments, 0)
}

func (h *History) joinAll(w *accessorList, commands []*graph.Command) {
	for _, c := range commands {
		h.join(w, c)
	}
}
