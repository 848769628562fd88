package pattern

import (
	"slices"
	"sort"
)

// contestSlots is the size of a finder's cache of contests.
const contestSlots = 512

// contest holds the lanes of one pattern whose words are also touched by another pattern at some
// distance, in a lane of a different team.
type contest struct {
	own, other *Pattern
	distance   int64
	teams      Stride
	lanes      Bitset
}

// Collide reports whether a byte is touched by one lane of a and by a different lane of b. Both
// must be aligned, and have lasting patterns.
func (f *Finder) Collide(a, b *Access) bool {
	distance := b.Base - a.Base
	if a.Pattern == b.Pattern && max(distance, -distance)+a.size <= a.Gap() {
		return false
	}
	if a.Pattern == b.Pattern && a.linear && a.step != 0 {
		// Each word of b is that of the lane so many further on in a, or lies between two.
		return distance%a.step == 0 && a.Lanes.meetsShifted(b.Lanes, distance/a.step)
	}
	if b.Lanes.Count < a.Lanes.Count {
		a, b = b, a
	}
	if a.Lanes.Count <= 2 {
		return collideAtEnds(a, b)
	}
	return f.contend(a, b, Every(1, 0))
}

// CollideAcross is [Finder.Collide] for two lanes of different teams.
func (f *Finder) CollideAcross(a, b *Access, teams Stride) bool {
	return f.Collide(a, b) && f.contend(a, b, teams)
}

// contend is [Finder.CollideAcross] without short cuts.
func (f *Finder) contend(a, b *Access, teams Stride) bool {
	distance := b.Base - a.Base
	if !a.Lanes.words.Meets(f.contest(a.Pattern, b.Pattern, distance, teams)) || !b.Lanes.words.Meets(f.contest(b.Pattern, a.Pattern, -distance, teams)) {
		return false
	}
	return b.isWhole() || a.Lanes.words.Meets(f.contested(nil, a.Pattern, b.Pattern, distance, teams, b.Lanes))
}

// TakeEffort returns how many lanes [Finder.Collide] has had to look at one by one since the last call.
func (f *Finder) TakeEffort() int {
	effort := f.effort
	f.effort = 0
	return effort
}

// collideAtEnds is [Finder.Collide] for the first and the last lane of a.
func collideAtEnds(a, b *Access) bool {
	if b.IsUniform() {
		return slices.ContainsFunc([]int{a.Lanes.First, a.Lanes.Last}, func(lane int) bool {
			return a.word(lane).Overlaps(b.word(b.Lanes.First)) && (b.Lanes.Count > 1 || b.Lanes.First != lane)
		})
	}
	for _, lane := range [...]int{a.Lanes.First, a.Lanes.Last} {
		word, rivals := a.word(lane), b.sorted()
		i := sort.Search(len(rivals), func(i int) bool { return b.word(int(rivals[i])).End > word.Start })
		for ; i < len(rivals) && b.Offset(int(rivals[i])) < word.End; i++ {
			if rival := int(rivals[i]); rival != lane && b.Lanes.has(rival) {
				return true
			}
		}
	}
	return false
}

// contest is [Finder.contested] for all known lanes. The result is valid until the next call.
func (f *Finder) contest(own, other *Pattern, distance int64, teams Stride) Bitset {
	if f.contests == nil {
		f.contests = new([contestSlots]contest)
	}
	c := &f.contests[((own.serial<<12+other.serial)<<32+uint64(distance))*mixer>>40%contestSlots]
	if c.own != own || c.other != other || c.distance != distance || c.teams != teams {
		*c = contest{own, other, distance, teams, f.contested(c.lanes[:0], own, other, distance, teams, other.known)}
	}
	return c.lanes
}

// contested fills an empty set with the lanes of own whose words overlap that of another team among
// rivals, whose base is some distance further on.
func (f *Finder) contested(lanes Bitset, own, other *Pattern, distance int64, teams Stride, rivals *Lanes) Bitset {
	f.effort += own.known.Count
	lanes = append(lanes, make(Bitset, own.known.Last/64+1)...)
	theirs := other.sorted()
	for _, lane := range own.sorted() {
		start := own.offsets[lane] - distance
		for len(theirs) > 0 && (other.offsets[theirs[0]]+other.size <= start || !rivals.has(int(theirs[0]))) {
			theirs = theirs[1:]
		}
		for _, rival := range theirs {
			if other.offsets[rival] >= start+own.size {
				break
			}
			if teams.Team(int(rival)) != teams.Team(int(lane)) && rivals.has(int(rival)) {
				lanes.Set(int(lane))
				break
			}
		}
	}
	return lanes
}
