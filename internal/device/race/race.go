// Package race finds commands that access the same bytes with no happens-before order between
// them.
//
// For each byte it remembers the last write and the reads since. Commands that the host has
// seen finish are forgotten, so the cost of a command does not depend on how many came before.
// While the commands on a block follow one another, their accesses are only listed (zone.go), so
// the cost does not depend on how many ranges they touch either.
package race

import (
	"math"
	"slices"
	"sync"

	"github.com/google/btree"

	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/memory"
)

// Mode is a way of touching memory.
type Mode uint8

// The modes.
const (
	Read Mode = iota
	AtomicWrite
	AtomicRead
	Write
)

// Writes reports whether an access in the mode may change memory.
func (m Mode) Writes() bool { return m == Write || m == AtomicWrite }

// conflicts reports whether at least one of the modes writes and at least one is not atomic.
func (m Mode) conflicts(other Mode) bool {
	return m == Write || other == Write || m == Read && other == AtomicWrite || m == AtomicWrite && other == Read
}

// Access is one command's use of the addresses from Start up to End.
type Access struct {
	Start, End uint64
	Mode       Mode
}

// Race is a conflict with a command that ran earlier. The Access is that
// command's, narrowed to the bytes in conflict.
type Race struct {
	With *graph.Command
	Access
}

const (
	// minAccessors is the length from which a list of accessors is pruned.
	minAccessors = 64
	// minSweep is the work that must have been done before a sweep.
	minSweep = 64
	// bytesPerUnit is how much pinned memory counts as one unit of work, as one segment does.
	bytesPerUnit = 16 << 10
	// visitsPerUnit is how many segments can be checked in the time that one is swept.
	visitsPerUnit = 16
	// noLimit lets [History.overlapping] return every segment.
	noLimit = math.MaxInt
)

// Label is equal for commands of one queue that a report would describe in the same words.
type Label struct {
	Name string
	// Site stands for the place that enqueued the command.
	Site uint64
}

// History is the recent accesses of one graph's commands. It is safe for
// concurrent use.
type History struct {
	graph *graph.Graph
	label func(*graph.Command) Label
	// causes belongs to the command that is running.
	causes causes

	mu        sync.Mutex
	segments  *btree.BTreeG[*segment] // disjoint, by address
	scattered []*scatteredAccess
	// debt is the work done since the last sweep, and swept is the size of the history that
	// the sweep left.
	debt, swept int
	// outgrownBy is a command that was in the history when that was last found to be large.
	outgrownBy *graph.Command

	zones                *btree.BTreeG[*zone] // disjoint, by address
	zoneDebt, zonesSwept int

	probe     segment
	overlap   []*segment
	zoneProbe zone
	nearZones []*zone
}

// NewHistory returns an empty history. Once it is large, a race may name another
// command of the same queue and label in place of one that has no event.
func NewHistory(g *graph.Graph, label func(*graph.Command) Label) *History {
	const degree = 16
	return &History{
		graph: g, label: label,
		segments: btree.NewG(degree, func(a, b *segment) bool { return a.end < b.end }),
		zones:    btree.NewG(degree, func(a, b *zone) bool { return a.End < b.End }),
	}
}

// Record adds an access by c, the running command, and appends its races to
// found, one for each other command. If the addresses are those of memory that
// Go may reuse, pin is that memory; otherwise it is nil.
func (h *History) Record(found []Race, c *graph.Command, access Access, pin []byte) []Race {
	if access.Start >= access.End {
		return found
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	touched := memory.Range{Start: access.Start, End: access.End}
	for _, z := range h.zonesIn(touched) {
		// One range is cheap to enter, so it is postponed only to keep a backlog going.
		if h.isOrdered(z, c, access.Mode) && len(z.backlog) > 0 && z.holds(touched) {
			h.postpone(z, setAccess{command: c, mode: access.Mode, offsets: touched.Set(), pin: pin})
			return found
		}
		h.catchUp(z)
	}
	if h.zones.Len() > 0 {
		h.chargeZones(commandBytes) // A backlog that no longer grows must still let go of what it pins.
	}
	return h.enter(found, c, access, pin)
}

// RecordAll is [History.Record] for a set of offsets in the block that has the given addresses.
func (h *History) RecordAll(found []Race, c *graph.Command, block memory.Range, offsets memory.Set, mode Mode, pin []byte) []Race {
	a := setAccess{command: c, mode: mode, base: block.Start, offsets: offsets, pin: pin}
	if !offsets.HasRuns(2) {
		return h.Record(found, c, a.at(offsets.Bounds()), pin)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	z := h.zoneOf(block)
	if h.isOrdered(z, c, mode) {
		h.postpone(z, a)
		return found
	}
	h.catchUp(z)
	h.chargeZones(commandBytes)
	return h.enterAll(found, a)
}

// enterAll is [History.enter] for each range of an access.
func (h *History) enterAll(found []Race, a setAccess) []Race {
	if a.isScattered() {
		return h.recordScattered(found, newScattered(a))
	}
	for r := range a.offsets.Ranges() {
		found = h.enter(found, a.command, a.at(r), a.pin)
	}
	return found
}

// enter checks an access against the segments and the scattered accesses, and adds it to them.
func (h *History) enter(found []Race, c *graph.Command, access Access, pin []byte) []Race {
	if access.Mode != Write && h.segments.Len() >= minScatteredRanges && len(h.overlapping(access.Start, access.End, minScatteredRanges)) == minScatteredRanges {
		offsets := memory.Range{Start: access.Start, End: access.End}.Set()
		return h.recordScattered(found, newScattered(setAccess{command: c, mode: access.Mode, offsets: offsets, pin: pin}))
	}
	return h.record(h.checkScattered(found, c, access), c, access, pin)
}

// record is [History.enter] for the segments alone, without the scattered accesses.
func (h *History) record(found []Race, c *graph.Command, access Access, pin []byte) []Race {
	segments := h.isolate(access.Start, access.End)
	known := len(found)
	for _, s := range segments {
		found = s.check(found, c, access.Mode)
	}
	var racers []Race
	if access.Mode == Write {
		if len(found) > known {
			racers = racersOf(segments, c)
		}
		h.write(segments, c, access, pin)
	} else {
		h.share(segments, c, access, pin)
	}
	h.charge(segments, min(len(pin), int(access.End-access.Start)))
	// The write does not supersede the accesses that it races with, since a later write may
	// race with them too.
	for _, r := range racers {
		h.share(h.isolate(r.Start, r.End), r.With, r.Access, pin)
	}
	return found
}

// charge counts the work of an access that visited some segments and pinned some bytes. It
// sweeps once the work outweighs the cost of a sweep.
func (h *History) charge(visited []*segment, pinned int) {
	clear(visited)
	h.debt += 1 + len(visited)/visitsPerUnit + pinned/bytesPerUnit
	if h.debt > h.swept+minSweep {
		h.sweep()
	}
}

// note adds a race, or widens the one with the same command if their bytes adjoin. It keeps at
// most four.
func note(found []Race, r Race) []Race {
	const enough = 4
	i := slices.IndexFunc(found, func(known Race) bool { return known.With == r.With })
	switch {
	case i < 0 && len(found) < enough:
		return append(found, r)
	case i >= 0 && found[i].End == r.Start && found[i].Mode == r.Mode:
		found[i].End = r.End
	}
	return found
}
