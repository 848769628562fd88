// Package race finds commands that access the same bytes with no happens-before order between
// them.
//
// For each byte it remembers the last write and the reads since. Commands that the host has
// seen finish are forgotten, so the cost of a command does not depend on how many came before.
// While the commands on a block follow one another, their accesses are only listed (zone.go), so
// the cost does not depend on how many ranges they touch either.
package race

import (
	"iter"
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

// segment is a run of addresses with one history.
type segment struct {
	start, end uint64
	writer     *graph.Command
	// accessors holds, by mode, the commands that have read the segment or accessed it
	// atomically since the write.
	accessors [Write]accessorList
	// pin keeps Go's collector from reusing the addresses for other memory.
	pin []byte
}

// accessorList holds commands in the order in which they ran. A command replaces the last one
// if it happens after it.
type accessorList struct {
	commands []*graph.Command
	// first, if not nil, is the earliest command that commands[0] has replaced.
	first *graph.Command
	// pruned is the length of commands after it was last pruned.
	pruned int
}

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

// racersOf returns some of the latest accessors that a write by c races with.
func racersOf(segments []*segment, c *graph.Command) (racers []Race) {
	for _, s := range segments {
		for mode := range Write {
			if commands := s.accessors[mode].commands; len(commands) > 0 {
				racers = s.checkAgainst(racers, c, commands[len(commands)-1], mode)
			}
		}
	}
	return racers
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

// overlapping returns the segments that share an address with a range, in order and
// up to a limit. The result is valid until the next call.
func (h *History) overlapping(start, end uint64, limit int) []*segment {
	h.overlap, h.probe.end = h.overlap[:0], start+1
	h.segments.AscendGreaterOrEqual(&h.probe, func(s *segment) bool {
		if s.start < end {
			h.overlap = append(h.overlap, s)
		}
		return s.end < end && len(h.overlap) < limit
	})
	return h.overlap
}

// isolate is [History.overlapping], but first splits the segments that extend beyond the
// range.
func (h *History) isolate(start, end uint64) []*segment {
	segments := h.overlapping(start, end, noLimit)
	if len(segments) == 0 {
		return nil
	}
	if first := segments[0]; first.start < start {
		h.split(first, start)
	}
	if last := &segments[len(segments)-1]; (*last).end > end {
		*last = h.split(*last, end)
	}
	return segments
}

// split moves the part of s below an address to a new segment, and returns that.
func (h *History) split(s *segment, at uint64) *segment {
	below := new(*s)
	below.end, s.start = at, at
	for mode := range below.accessors {
		below.accessors[mode].commands = slices.Clone(s.accessors[mode].commands)
	}
	h.segments.ReplaceOrInsert(below)
	return below
}

func (s *segment) check(found []Race, c *graph.Command, mode Mode) []Race {
	if s.writer != nil {
		found = s.checkAgainst(found, c, s.writer, Write)
	}
	for other := range Write {
		if mode.conflicts(other) {
			w := &s.accessors[other]
			for i, p := range w.commands {
				// If c was enqueued before the first accessor and ran late, name that one: it
				// is the command that c was meant to precede.
				if i == 0 && w.first != nil && c.ID() < w.first.ID() && !c.Follows(w.first) {
					p = w.first
				}
				found = s.checkAgainst(found, c, p, other)
			}
		}
	}
	return found
}

func (s *segment) checkAgainst(found []Race, c, p *graph.Command, mode Mode) []Race {
	if precedes(p, c) {
		return found
	}
	return note(found, Race{p, Access{s.start, s.end, mode}})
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

// write replaces the segments with one.
func (h *History) write(segments []*segment, c *graph.Command, access Access, pin []byte) {
	var merged *segment
	for _, s := range segments {
		if s.end == access.End {
			merged = s
		} else {
			h.segments.Delete(s)
		}
	}
	if merged == nil {
		merged = &segment{end: access.End}
		h.segments.ReplaceOrInsert(merged)
	}
	merged.start, merged.writer, merged.pin = access.Start, c, pin
	for mode := range merged.accessors {
		merged.accessors[mode].keep(0)
	}
}

// share adds c to the accessors of the segments, and makes new segments for the gaps between
// them.
func (h *History) share(segments []*segment, c *graph.Command, access Access, pin []byte) {
	at := access.Start
	fill := func(end uint64) {
		if at < end {
			gap := &segment{start: at, end: end, pin: pin}
			gap.accessors[access.Mode].commands = []*graph.Command{c}
			h.segments.ReplaceOrInsert(gap)
		}
	}
	for _, s := range segments {
		fill(s.start)
		h.join(&s.accessors[access.Mode], c)
		at = s.end
	}
	fill(access.End)
}

func (h *History) join(w *accessorList, c *graph.Command) {
	if n := len(w.commands); n > 0 && precedes(w.commands[n-1], c) {
		if n == 1 && w.first == nil {
			w.first = w.commands[0]
		}
		w.commands[n-1] = c
		return
	}
	if len(w.commands) >= 2*w.pruned+minAccessors {
		w.commands = h.graph.Witnesses(slices.DeleteFunc(w.commands, c.Follows))
		w.first, w.pruned = nil, len(w.commands)
	}
	w.commands = append(w.commands, c)
}

func (w *accessorList) keep(n int) {
	if n == 0 {
		w.first = nil
	}
	clear(w.commands[n:])
	w.commands, w.pruned = w.commands[:n], min(w.pruned, n)
}

// Users returns the commands that the host must see finish to know that a range of addresses is no
// longer in use.
func (h *History) Users(start, end uint64) []*graph.Command {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, z := range h.zonesIn(memory.Range{Start: start, End: end}) {
		h.catchUp(z)
	}
	segments := h.overlapping(start, end, noLimit)
	defer clear(segments)
	return h.usersOf(segments, start, end)
}

// usersOf is [History.Users] for the segments that overlap the range.
func (h *History) usersOf(segments []*segment, start, end uint64) (users []*graph.Command) {
	for c := range h.accessors(segments, memory.Range{Start: start, End: end}) {
		users = append(users, c)
	}
	return users
}

// accessors yields the commands that are on record for a range, given the segments that overlap it.
func (h *History) accessors(segments []*segment, r memory.Range) iter.Seq2[*graph.Command, Mode] {
	return func(yield func(*graph.Command, Mode) bool) {
		for _, s := range segments {
			if !s.yieldAccessors(yield) {
				return
			}
		}
		for _, k := range h.scattered {
			if _, meets := k.firstOverlap(r.Start, r.End); meets && !yield(k.command, k.mode) {
				return
			}
		}
	}
}

func (s *segment) yieldAccessors(yield func(*graph.Command, Mode) bool) bool {
	if s.writer != nil && !yield(s.writer, Write) {
		return false
	}
	for mode := range Write {
		for _, c := range s.accessors[mode].commands {
			if !yield(c, mode) {
				return false
			}
		}
	}
	return true
}

// Release forgets a range of addresses, and returns its [History.Users].
func (h *History) Release(start, end uint64) []*graph.Command {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, z := range h.zonesIn(memory.Range{Start: start, End: end}) {
		h.catchUp(z)
		if start <= z.Start && z.End <= end {
			h.zones.Delete(z)
		}
	}
	segments := h.isolate(start, end)
	users := h.usersOf(segments, start, end)
	for _, s := range segments {
		h.segments.Delete(s)
	}
	clear(segments)
	h.scattered = slices.DeleteFunc(h.scattered, func(k *scatteredAccess) bool { return start <= k.start && k.end <= end })
	return users
}
