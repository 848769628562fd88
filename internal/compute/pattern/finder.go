package pattern

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"unsafe"
)

// Addresses are those of one instruction: a lane's is Base + (Index[lane]^Flip)*Scale.
type Addresses struct {
	Index             []uint64
	Base, Flip, Scale uint64
}

// At returns the address of a lane.
func (a *Addresses) At(lane int) uint64 { return a.Base + (a.Index[lane]^a.Flip)*a.Scale }

// Memo is what a [Finder] remembers of one instruction.
type Memo struct {
	// Fixed promises that the instruction's Index holds the same values each time, until
	// [Memo.Doubt] is called.
	Fixed bool

	pattern *Pattern
	// matched, unless nil, holds lanes whose fixed indices are known to match the pattern.
	matched *Lanes
	// debt grows with each pattern that is made for the instruction, and shrinks each time that
	// one serves again. Addresses that depend on data would otherwise get a new one every time.
	debt   int
	misses uint
	base   int64
}

// Ahead guesses how far beyond a base the instruction's next access but one will be, from how far
// that is beyond its last.
func (m *Memo) Ahead(base int64) int64 {
	step := base - m.base
	m.base = base
	return 2 * step
}

// Doubt says that a fixed Index may have changed.
func (m *Memo) Doubt() { m.matched = nil }

const (
	// patternCost and maxDebt let an instruction have eight new patterns in a row, and after that
	// one for every two accesses that find theirs.
	patternCost, maxDebt = 2, 16
	// retryEvery is how often an instruction that is in debt still looks for a known pattern.
	retryEvery  = 16
	maxPatterns = 1024
	// lanesHashBits leaves room for the sets of a loop whose active lanes change in each iteration.
	lanesHashBits = 6
	// mixer spreads the bits of a key over the high bits of its hash.
	mixer = 0x9E3779B97F4A7C15
	// maxDistance keeps sums of offsets from overflowing. No object is as large.
	maxDistance = 1 << 48
)

// Finder finds the patterns of accesses, and keeps them for later ones. The zero value is ready to
// use. It is not safe for concurrent use, and nor are its patterns.
type Finder struct {
	// Groups, unless zero, has the work-groups of a batch as its teams. It only helps to guess patterns.
	Groups Stride

	knownLanes *[1 << lanesHashBits][2]*Lanes // by hash, the latest first
	single     []*Lanes                       // by lane
	recent     [8]*Pattern
	byHash     map[uint64]*Pattern
	made       uint64
	uniform    [9]*Pattern // by size
	scratch    Pattern
	strided    []int64
	contests   *[contestSlots]contest
	effort     int
}

var seed = maphash.MakeSeed()

// Lanes returns the lasting form of a set, which must not be empty.
func (f *Finder) Lanes(words Bitset) *Lanes {
	if f.knownLanes == nil {
		f.knownLanes = new([1 << lanesHashBits][2]*Lanes)
	}
	var hash uint64
	for _, word := range words {
		hash = bits.RotateLeft64(hash, 7) + word
	}
	pair := &f.knownLanes[(hash^hash>>32)*mixer>>(64-lanesHashBits)]
	if pair[0] == nil || !slices.Equal(pair[0].words, words) {
		pair[0], pair[1] = pair[1], pair[0]
		if pair[0] == nil || !slices.Equal(pair[0].words, words) {
			pair[0] = newLanes(words)
		}
	}
	return pair[0]
}

// Lane returns the set of one lane.
func (f *Finder) Lane(lane int) *Lanes {
	if lane >= len(f.single) {
		f.single = append(f.single, make([]*Lanes, lane+1-len(f.single))...)
	}
	if f.single[lane] == nil {
		words := NewBitset(lane + 1)
		words.Set(lane)
		f.single[lane] = newLanes(words)
	}
	return f.single[lane]
}

// Uniform returns the pattern in which some lanes, and any before them, share a word of up to 8
// bytes.
func (f *Finder) Uniform(size uint64, lanes *Lanes) *Pattern {
	if p := f.uniform[size]; p != nil && lanes.Last <= p.known.Last {
		return p
	}
	n := (lanes.Last/256 + 1) * 256
	f.uniform[size] = f.number(&Pattern{size: int64(size), known: firstLanes(n), relative: make([]int64, n)})
	return f.uniform[size]
}

func (f *Finder) number(p *Pattern) *Pattern {
	f.made++
	p.serial = f.made
	p.describe()
	return p
}

// Find returns the pattern of some lanes' words, and the address that its distances are counted
// from. The stride is that between the lanes' copies of a variable, or zero. The pattern is
// nil if the addresses are too far apart to be in one object.
func (f *Finder) Find(a *Addresses, lanes *Lanes, size uint64, stride Stride, memo *Memo) (p *Pattern, origin uint64) {
	p = memo.pattern
	if p == nil || p.stride != stride || p.size != int64(size) || memo.matched != lanes && !p.matches(a, lanes) {
		p = f.search(a, lanes, int64(size), stride, memo)
	} else if memo.debt > 0 {
		memo.debt--
	}
	switch {
	case p == nil:
		return nil, 0
	case memo.Fixed && !p.temporary:
		memo.matched = lanes
	}
	return p, a.At(lanes.First) - uint64(p.relative[lanes.First])
}

func (p *Pattern) matches(a *Addresses, lanes *Lanes) bool {
	return lanes.Within(p.known) && matchRow(a, p.relative, lanes)
}

func (f *Finder) search(a *Addresses, lanes *Lanes, size int64, stride Stride, memo *Memo) *Pattern {
	memo.misses++
	if memo.debt >= maxDebt && memo.misses%retryEvery != 0 {
		return f.spread(a, lanes, size, stride)
	}
	serves := func(p *Pattern) bool { return p != nil && p.size == size && p.stride == stride && p.matches(a, lanes) }
	if i := slices.IndexFunc(f.recent[:], serves); i >= 0 {
		return memo.reuse(f.recent[i])
	}
	temporary := f.spread(a, lanes, size, stride)
	if temporary == nil {
		return nil
	}
	distances := temporary.relative[lanes.First : lanes.Last+1]
	key := maphash.Bytes(seed, unsafe.Slice((*byte)(unsafe.Pointer(&distances[0])), 8*len(distances))) + uint64(size+int64(lanes.First)<<48) + stride.Distance<<4
	p := f.byHash[key]
	switch {
	case serves(p):
		memo.reuse(p)
	case memo.debt >= maxDebt:
		return temporary
	default:
		p = f.number(f.generalize(temporary, a, memo.pattern))
		if f.byHash == nil || len(f.byHash) == maxPatterns {
			f.byHash = map[uint64]*Pattern{}
		}
		f.byHash[key], memo.pattern, memo.debt = p, p, memo.debt+patternCost
	}
	copy(f.recent[1:], f.recent[:])
	f.recent[0] = p
	return p
}

func (m *Memo) reuse(p *Pattern) *Pattern {
	m.pattern, m.debt = p, max(0, m.debt-1)
	return p
}

// spread returns a temporary pattern for some addresses, or nil.
func (f *Finder) spread(a *Addresses, lanes *Lanes, size int64, stride Stride) *Pattern {
	p, n := &f.scratch, (len(a.Index)+chunkLanes-1)&^(chunkLanes-1)
	if cap(p.relative) < n {
		p.relative, p.chunks, f.strided = make([]int64, n), make([]chunkKind, n/chunkLanes), make([]int64, n)
	}
	p.relative = p.relative[:n]
	low, high, alignment := spreadRow(p.relative, a, lanes)
	if low < -maxDistance || high > maxDistance {
		return nil
	}
	p.size, p.stride, p.known, p.temporary, p.alignment = size, stride, lanes, true, alignment
	p.offsets, p.reach = p.relative, Span{low, high + size}
	p.extent = Span{low + int64(stride.At(lanes.First)), high + size + int64(stride.At(lanes.Last))}
	if stride.Distance != 0 {
		p.offsets = f.strided[:n]
		addStride(p.offsets, p.relative, stride)
	}
	return p
}

// generalize returns a lasting form of a temporary pattern. It guesses the distances of the
// inactive lanes, from an even spacing or else from the instruction's last pattern, so that the
// pattern will serve other lanes too.
func (f *Finder) generalize(temporary *Pattern, a *Addresses, last *Pattern) *Pattern {
	lanes := temporary.known
	p := &Pattern{size: temporary.size, stride: temporary.stride, known: lanes, relative: slices.Clone(temporary.relative)}
	for _, teams := range [...]Stride{{}, f.Groups} {
		step, teamStep, even := stepsOf(p.relative, lanes, teams)
		if !even || max(step, -step, teamStep, -teamStep) >= maxDistance/int64(len(p.relative)) {
			continue
		}
		for lane := range p.relative {
			p.relative[lane] = int64(teams.member(lane))*step + int64(teams.Team(lane))*teamStep
		}
		p.known = firstLanes(len(a.Index))
		if step == 0 && teams != (Stride{}) {
			// To guess that a group's idle lanes share the word would make each write look like a race.
			p.known = teams.inEveryTeam(lanes, len(a.Index))
		}
		return p
	}
	if last == nil || len(last.relative) != len(p.relative) {
		return p
	}
	shared := lanes.combine(last.known, func(x, y uint64) uint64 { return x & y })
	if shared == nil || !last.matches(a, shared) || last.reach.End-last.reach.Start > maxDistance {
		return p
	}
	shift := p.relative[shared.First] - last.relative[shared.First]
	for lane := range last.known.All {
		p.relative[lane] = last.relative[lane] + shift
	}
	p.known = lanes.combine(last.known, func(x, y uint64) uint64 { return x | y })
	return p
}
