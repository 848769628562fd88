package check_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

const (
	joinedGroups, joinedSize = 4, 5
	joinedLanes              = joinedGroups * joinedSize
)

// move is an access to 4-byte words by some lanes of several work-groups, or a barrier if it has none.
type move struct {
	writes, irregular bool
	lanes             []int
	words             [joinedLanes]uint64
	by                route
}

const asRow = asVector + 1

func drawMove(t *rapid.T) (m move) {
	if rapid.IntRange(0, 3).Draw(t, "barrier") == 0 {
		return m
	}
	m.writes, m.by = rapid.IntRange(0, 2).Draw(t, "writes") == 0, rapid.SampledFrom([]route{asRow, asRow, asRow, asVector, asWord}).Draw(t, "route")
	m.irregular = rapid.IntRange(0, 3).Draw(t, "irregular") == 3
	turn, shift := rapid.IntRange(0, 2).Draw(t, "turn"), rapid.SampledFrom([]int{0, 0, 0, 1, joinedSize}).Draw(t, "shift")
	for lane := range joinedLanes {
		m.lanes, m.words[lane] = append(m.lanes, lane), uint64(lane/joinedSize*joinedSize+(lane+turn)%joinedSize+shift)
	}
	if rapid.Bool().Draw(t, "one word") {
		m.lanes, m.words = []int{rapid.IntRange(0, 2*joinedSize-1).Draw(t, "lane")}, [joinedLanes]uint64{}
	}
	return m
}

// apply makes a move for a batch, whose lane 0 is first among those of all groups. Each write
// stores a value of its own, and what is read goes into got.
func (m *move) apply(r *rig, serial, first, count int, by route, got *[joinedLanes]uint64) {
	if m.lanes == nil {
		r.Barrier(check.GlobalFence|check.LocalFence, check.ScopeWorkGroup)
	}
	values := got[first:]
	v := check.Vector{Word: check.Word{Size: 4}, Object: r.object, Addresses: pattern.Addresses{Index: m.words[first:], Base: r.object.Base, Scale: 4}}
	var active uint64
	for _, lane := range m.lanes {
		if first <= lane && lane < first+count {
			v.Lanes, active, got[lane] = append(v.Lanes, lane-first), active|1<<(lane-first), uint64(serial*joinedLanes+lane+1)
		}
	}
	if by == asRow && active != 0 {
		row := check.Row{Word: v.Word, Addresses: v.Addresses, Object: r.object, Lanes: r.Patterns.Lanes([]uint64{active})}
		if m.irregular {
			row.Memo = exhausted()
		}
		if m.writes && r.StoreRow(&row, values) || !m.writes && r.LoadRow(&row, values, func(*check.Object, pattern.Bitset, uint64, *memory.Origin) {}) {
			return
		}
	}
	switch {
	case by >= asVector && m.writes:
		r.Scatter(&v, values)
	case by >= asVector:
		r.Gather(&v, values)
	}
	s := step{Word: v.Word, writes: m.writes}
	for _, lane := range v.Lanes {
		if read := s.runLane(r, v.Access(lane, r.object, v.At(lane)), values[lane], by != longWay); !m.writes {
			values[lane] = read.value
		}
	}
}

// runMoves returns what each move read or wrote, and whether any raced.
func runMoves(t require.TestingT, moves []move, local, joined bool) (got [][joinedLanes]uint64, raced bool) {
	r, count := newRig(t, joinedGroups, joinedSize, 8*joinedLanes), joinedSize
	variable := r.Declare(check.Local, 8*joinedLanes, memory.Label("local"))
	if joined {
		count = joinedLanes
	}
	got = make([][joinedLanes]uint64, len(moves))
	for first := 0; first < joinedLanes; first += count {
		r.Group.Start(&r.Checker, uint64(first/joinedSize), count)
		if local {
			r.object = r.Variable(variable)
		}
		for i, m := range moves {
			if !joined {
				m.by = longWay
			}
			m.apply(r, i, first, count, m.by, &got[i])
		}
	}
	return got, len(r.out.Findings) > 0
}

func TestJoinedGroupsRaceAsTheyWouldInTurn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		moves, local := rapid.SliceOfN(rapid.Custom(drawMove), 1, 8).Draw(t, "moves"), rapid.IntRange(0, 2).Draw(t, "local") == 2
		want, wantRace := runMoves(t, moves, local, false)
		got, raced := runMoves(t, moves, local, true)
		require.Equal(t, wantRace, raced)
		if !raced {
			require.Equal(t, want, got)
		}
	})
}

func TestAnotherGroupsReadIsNotDisplaced(t *testing.T) {
	for by := longWay; by <= asRow; by++ {
		moves := []move{{lanes: []int{0}, by: by}, {lanes: []int{joinedSize}, by: by}, {lanes: []int{1}, by: by}, {}, {writes: true, lanes: []int{0}, by: by}}
		_, raced := runMoves(t, moves, false, true)
		assert.True(t, raced, by)
	}
}
