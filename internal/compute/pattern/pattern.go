package pattern

import (
	"cmp"
	"math"
	"slices"
)

// Span is the offsets from Start up to, but not including, End. They may be negative.
type Span struct{ Start, End int64 }

// Overlaps reports whether two spans share an offset.
func (s Span) Overlaps(other Span) bool { return s.Start < other.End && other.Start < s.End }

// Hull returns the least span that holds both.
func (s Span) Hull(other Span) Span { return Span{min(s.Start, other.Start), max(s.End, other.End)} }

// grown is [Span.Hull] for an s that may be the zero span, which holds nothing.
func (s Span) grown(other Span) Span {
	if s == (Span{}) {
		return other
	}
	return s.Hull(other)
}

// Holds reports whether the other span lies within s.
func (s Span) Holds(other Span) bool { return s.Start <= other.Start && other.End <= s.End }

func (s Span) moved(by int64) Span { return Span{s.Start + by, s.End + by} }

// Pattern gives each of some lanes the offset of a word. Unless it is temporary, it never changes.
type Pattern struct {
	size  int64
	known *Lanes // the lanes that have an offset
	// relative holds the distance of each lane's address from a common origin. Lanes may find
	// different copies of a variable at one address, so offsets also has the stride between those.
	relative, offsets []int64
	stride            Stride
	// reach and extent hold all the words, by their addresses and by their offsets.
	reach, extent Span
	// alignment is the union of the bits of all distances.
	alignment uint64
	// If linear is set, each lane's offset is step more than that of the lane before.
	linear    bool
	step      int64
	chunks    []chunkKind
	temporary bool
	serial    uint64

	// These are made on first use.
	ascending []int32 // the known lanes, by offset
	gap       int64   // the least distance between two lanes
	outline   *outline
}

// chunkLanes is how many lanes are moved by one vector instruction.
const chunkLanes = 8

// chunkKind says how the words of a chunk of lanes lie. The assembly knows these values.
type chunkKind uint8

const (
	scattered chunkKind = iota
	adjacent
	identical
)

// IsTemporary reports whether the pattern is valid only until its [Finder] is next used.
func (p *Pattern) IsTemporary() bool { return p.temporary }

// CopyTo makes a temporary pattern outlast the next use of its [Finder], in a zero Pattern or an earlier
// copy. The copy is temporary too.
func (p *Pattern) CopyTo(spare *Pattern) {
	spare.offsets = append(spare.offsets[:0], p.offsets[:p.known.Last+1]...)
	spare.size, spare.known, spare.extent, spare.temporary = p.size, p.known, p.extent, true
}

// Size returns the size of each lane's word.
func (p *Pattern) Size() int64 { return p.size }

// describe fills in what follows from the distances of a lasting pattern.
func (p *Pattern) describe() {
	p.offsets = p.relative
	if p.stride.Distance != 0 {
		p.offsets = make([]int64, len(p.relative))
		addStride(p.offsets, p.relative, p.stride)
	}
	p.reach, p.extent = p.spanOf(p.relative, p.known), p.spanOf(p.offsets, p.known)
	for lane := range p.known.All {
		p.alignment |= uint64(p.relative[lane])
	}
	p.step, _, p.linear = stepsOf(p.offsets, p.known, Stride{})
	p.chunks = make([]chunkKind, len(p.offsets)/chunkLanes)
	for i := range p.chunks {
		p.chunks[i] = p.kindOf(i * chunkLanes)
	}
}

func (p *Pattern) spanOf(offsets []int64, lanes *Lanes) Span {
	s := Span{math.MaxInt64, math.MinInt64}
	for lane := range lanes.All {
		s = s.Hull(Span{offsets[lane], offsets[lane] + p.size})
	}
	return s
}

// stepsOf reports whether the offsets of some lanes are evenly spaced, both within each team and
// from one team to the next, and how far.
func stepsOf(offsets []int64, lanes *Lanes, teams Stride) (step, teamStep int64, even bool) {
	previous := lanes.First
	for lane := range lanes.All {
		if lane != previous && teams.Team(lane) == teams.Team(previous) {
			step = (offsets[lane] - offsets[previous]) / int64(lane-previous)
			break
		}
		previous = lane
	}
	rest := func(lane int) int64 {
		return offsets[lane] - offsets[lanes.First] - int64(teams.member(lane)-teams.member(lanes.First))*step
	}
	teamsOn := func(lane int) int64 { return int64(teams.Team(lane) - teams.Team(lanes.First)) }
	teamStep = rest(lanes.Last) / max(1, teamsOn(lanes.Last))
	for lane := range lanes.All {
		if rest(lane) != teamsOn(lane)*teamStep {
			return 0, 0, false
		}
	}
	return step, teamStep, true
}

func (p *Pattern) kindOf(first int) chunkKind {
	chunk := p.offsets[first:][:chunkLanes]
	step := chunk[1] - chunk[0]
	for i, offset := range chunk {
		if !p.known.has(first+i) || offset != chunk[0]+int64(i)*step {
			return scattered
		}
	}
	switch step {
	case p.size:
		return adjacent
	case 0:
		return identical
	}
	return scattered
}

// sorted returns the known lanes in the order of their offsets, and sets gap.
func (p *Pattern) sorted() []int32 {
	if p.ascending != nil {
		return p.ascending
	}
	lanes := make([]int32, 0, p.known.Count)
	for lane := range p.known.All {
		lanes = append(lanes, int32(lane))
	}
	slices.SortFunc(lanes, func(a, b int32) int { return cmp.Compare(p.offsets[a], p.offsets[b]) })
	p.ascending, p.gap = lanes, math.MaxInt64
	for i := 1; i < len(lanes); i++ {
		p.gap = min(p.gap, p.offsets[lanes[i]]-p.offsets[lanes[i-1]])
	}
	return lanes
}

// Gap returns the least distance between the words of two lanes of a lasting pattern.
func (p *Pattern) Gap() int64 {
	switch {
	case p.linear:
		return max(p.step, -p.step)
	case p.ascending == nil:
		p.sorted()
	}
	return p.gap
}
