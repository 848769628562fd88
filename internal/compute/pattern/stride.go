package pattern

// Stride divides lanes into teams of one size, and puts each team some distance beyond the one
// before. That describes the copies of a variable: each lane has its own of a private one, and the
// lanes of a work-group share one of a local one. The zero value has all lanes in one team.
type Stride struct {
	// Distance is that between two teams.
	Distance uint64
	// Multiplying by reciprocal is much faster than dividing by lanes. It is exact while the product
	// of a lane and the size of a team is below 1<<reciprocalBits.
	lanes, reciprocal uint32
}

// reciprocalBits is known to the assembly too.
const reciprocalBits = 31

// Every returns the stride with teams of so many lanes.
func Every(lanes int, distance uint64) Stride {
	return Stride{distance, uint32(lanes), uint32((1<<reciprocalBits-1)/lanes + 1)}
}

// Team returns the number of a lane's team.
func (s Stride) Team(lane int) uint64 { return uint64(lane) * uint64(s.reciprocal) >> reciprocalBits }

// At returns how far a lane's team is beyond the first.
func (s Stride) At(lane int) uint64 { return s.Team(lane) * s.Distance }

// member returns a lane's place in its team.
func (s Stride) member(lane int) int { return lane - int(s.Team(lane))*int(s.lanes) }

// inEveryTeam returns those of the first n lanes that have the place in their team of one in a set.
func (s Stride) inEveryTeam(lanes *Lanes, n int) *Lanes {
	words := NewBitset(n)
	for lane := range lanes.All {
		for other := s.member(lane); other < n; other += int(s.lanes) {
			words.Set(other)
		}
	}
	return newLanes(words)
}
