package check_test

import (
	"encoding/binary"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

const (
	rowLanes  = 70
	rowGroups = 5
	rowBytes  = 2*memory.PageSize + 200
)

// step is one instruction of a made-up kernel. Each work-group makes the same access, a little
// further on than the one before.
type step struct {
	check.Word
	writes, undefined, barrier bool
	irregular                  bool // it has no lasting pattern
	costly                     bool // it uses up the credit of the log
	lanes                      []int
	offsets                    [rowLanes]uint64
	advance                    uint64
	// only is the one group that makes the access, or negative if all do.
	only int
}

func drawStep(t *rapid.T, earlier []step, size uint64) step {
	var s step
	if len(earlier) > 0 && rapid.IntRange(0, 3).Draw(t, "like an earlier one") > 0 {
		s = rapid.SampledFrom(earlier).Draw(t, "earlier")
		shift := s.Size * rapid.SampledFrom([]uint64{0, 0, 0, 1, 1, 2, rowLanes / 2, rowLanes, 1<<64 - 1}).Draw(t, "shift")
		for lane := range s.offsets {
			s.offsets[lane] += shift
		}
	} else {
		s = drawAddresses(t, size)
	}
	s.Site, s.only = check.Site(len(earlier)+1), rapid.IntRange(-3*rowGroups, rowGroups-1).Draw(t, "only")
	s.writes, s.barrier = rapid.Bool().Draw(t, "writes"), rapid.IntRange(0, 2).Draw(t, "barrier") == 0
	s.irregular = rapid.IntRange(0, 3).Draw(t, "irregular") == 3
	s.costly = rapid.IntRange(0, 5).Draw(t, "costly") == 5
	s.undefined = rapid.IntRange(0, 7).Draw(t, "undefined") == 7
	if s.lanes == nil || rapid.Bool().Draw(t, "other lanes") {
		first := rapid.SampledFrom([]int{0, 0, 0, 1, 9, rowLanes - 1}).Draw(t, "first lane")
		end := rapid.SampledFrom([]int{rowLanes, rowLanes, rowLanes / 2, 2}).Draw(t, "end")
		every := rapid.SampledFrom([]int{1, 1, 1, 2, 7}).Draw(t, "every")
		s.lanes = []int{first}
		for lane := first + every; lane < end; lane += every {
			s.lanes = append(s.lanes, lane)
		}
	}
	return s
}

func drawAddresses(t *rapid.T, size uint64) (s step) {
	s.Size = rapid.SampledFrom([]uint64{4, 4, 4, 1, 2, 8}).Draw(t, "size")
	s.Align = s.Size
	first := rapid.Uint64Range(0, size).Draw(t, "first") &^ 7
	width := rapid.SampledFrom([]uint64{rowLanes, rowLanes, 8, 10}).Draw(t, "width")
	across, down := rapid.SampledFrom([]uint64{1, 1, 3, 0, 1<<64 - 1}).Draw(t, "across"), rapid.SampledFrom([]uint64{64, 100, 1, 0}).Draw(t, "down")
	if size < rowLanes { // It is private.
		across, down = across%2*rapid.Uint64Range(0, 1).Draw(t, "varies"), 0
	} else {
		s.advance = s.Size * rapid.SampledFrom([]uint64{3 * rowLanes, 3 * rowLanes, rowLanes, width, 0}).Draw(t, "advance")
	}
	for lane := range uint64(rowLanes) {
		s.offsets[lane] = first + s.Size*(lane%width*across+lane/width*down)
	}
	if odd := rapid.IntRange(-4*rowLanes, rowLanes-1).Draw(t, "odd"); odd >= 0 {
		s.offsets[odd] += rapid.SampledFrom([]uint64{8, 1, 1 << 63}).Draw(t, "by")
	}
	return s
}

// outcome is what a lane read.
type outcome struct {
	value, undefined uint64
	origin           string
}

var stored = &memory.Origin{Owner: memory.Label("stored")}

// exhausted returns the memo of an instruction whose addresses have never had the same pattern twice.
var exhausted = sync.OnceValue(func() (memo pattern.Memo) {
	var f pattern.Finder
	for i := uint64(3); ; i++ {
		a := pattern.Addresses{Index: []uint64{0, 1, i}, Scale: 4}
		if p, _ := f.Find(&a, f.Lanes([]uint64{7}), 4, pattern.Every(1, 1), &memo); p.IsTemporary() {
			return memo
		}
	}
})

// run makes the step's access for a group, as a row if memo is not nil and that works.
func (s *step) run(r *rig, group int, memo *pattern.Memo) (got [rowLanes]outcome, asRow bool) {
	var values [rowLanes]uint64
	active := make([]uint64, (rowLanes+63)/64)
	for _, lane := range s.lanes {
		values[lane] = uint64(int(s.Site)*7+group*3+lane) * 0x0101010101010101
		active[lane/64] |= 1 << (lane % 64)
	}
	row := check.Row{Word: s.Word, Object: r.object, Lanes: r.Patterns.Lanes(active)}
	if memo != nil {
		row.Memo = *memo
		defer func() { *memo = row.Memo }()
	}
	row.Addresses = pattern.Addresses{Index: s.offsets[:], Base: r.object.Base + uint64(group)*s.advance, Scale: 1}
	if s.irregular {
		row.Memo = exhausted()
	}
	switch {
	case memo == nil:
	case !s.writes:
		asRow = r.LoadRow(&row, values[:], func(_ *check.Object, lanes pattern.Bitset, bits uint64, origin *memory.Origin) {
			for lane := range new(pattern.Finder).Lanes(lanes).All {
				got[lane] = outcome{undefined: bits, origin: origin.Name()}
			}
		})
	default:
		asRow = r.StoreRow(&row, values[:])
		if asRow && s.undefined {
			r.Uninitialize(&row, row.Lanes, 0xFF, stored)
		}
	}
	for _, lane := range s.lanes {
		switch {
		case !asRow:
			got[lane] = s.runLane(r, s.Access(lane, r.object, row.At(lane)), values[lane], memo != nil)
		case !s.writes:
			got[lane].value = values[lane]
		}
	}
	return got, asRow
}

func (s *step) runLane(r *rig, a check.Access, value uint64, asWord bool) (got outcome) {
	data, origins := binary.LittleEndian.AppendUint64(nil, value), make([]*memory.Origin, s.Size)
	if s.writes {
		if s.undefined {
			origins[0] = stored
		}
		if s.undefined || !asWord || !r.Store(&s.Word, a.Lane, a.Object, a.Address, value) {
			r.Write(a, data[:s.Size], origins)
		}
		return got
	}
	if asWord {
		if loaded, done := r.Load(&s.Word, a.Lane, a.Object, a.Address); done {
			return outcome{value: loaded}
		}
	}
	clear(data)
	r.Read(a, data[:s.Size], origins)
	got.value = binary.LittleEndian.Uint64(data)
	for i, origin := range origins {
		if origin != nil {
			got.undefined, got.origin = got.undefined|0xFF<<(8*i), origin.Name()
		}
	}
	return got
}

// newRowRig returns a rig whose object is of some kind, and the index of that if it is a variable.
func newRowRig(t *rapid.T, kind string, initialized uint64) (r *rig, variable *check.Variable) {
	r = newRig(t, rowGroups, rowLanes, 1)
	block, err := r.launch.Space.Device(rowBytes, memory.Label("block"))
	if kind == "host" {
		block, err = r.launch.Space.Host(rowBytes, 0, memory.Label("block"))
	}
	require.NoError(t, err)
	require.NoError(t, memory.View{Block: block, Size: initialized}.Fill([]byte{1, 2, 3, 4}))
	r.object = r.Bind(block.View(), nil)
	switch kind {
	case "read-only":
		r.WritesOnlyTo(nil)
	case "local":
		variable = new(r.Declare(check.Local, rowBytes, memory.Label("local")))
	case "private":
		variable = new(r.Declare(check.Private, 24, memory.Label("private")))
	}
	return r, variable
}

// finish returns the launch's findings, its footprint and the state of its memory.
func (r *rig) finish(t require.TestingT) (all []string) {
	r.Finish()
	for _, f := range r.out.Findings {
		all = append(all, fmt.Sprint(f.Message, f.Notes))
	}
	for _, f := range r.out.Footprint {
		for _, set := range []memory.Set{f.Read, f.Written} {
			all = append(all, fmt.Sprint(set.Last(rowBytes)))
		}
		data := make([]byte, f.Block.Size())
		require.NoError(t, f.Block.View().Read(data))
		at, origin := f.Block.View().Uninitialized()
		all = append(all, string(data), fmt.Sprint(at, origin != nil))
	}
	return all
}

// runBoth runs the steps for one group, lane by lane on plain and by rows on fast. It returns how many
// were served as rows.
func runBoth(t *rapid.T, plain, fast *rig, group int, steps []step, memos []pattern.Memo) (rows int) {
	for i, s := range steps {
		if s.only < 0 || s.only == group {
			want, _ := s.run(plain, group, nil)
			var got [rowLanes]outcome
			var asRow bool
			run := func() { got, asRow = s.run(fast, group, &memos[i]) }
			if s.costly && group == max(0, s.only) {
				fast.WithoutCredit(run)
			} else {
				run()
			}
			require.Equal(t, want, got)
			if asRow {
				rows++
			}
		}
		if s.barrier {
			plain.Barrier(check.GlobalFence|check.LocalFence, check.ScopeWorkGroup)
			fast.Barrier(check.GlobalFence|check.LocalFence, check.ScopeWorkGroup)
		}
	}
	return rows
}

func TestRowsChangeNothing(t *testing.T) {
	rows := 0
	rapid.Check(t, func(t *rapid.T) {
		kind := rapid.SampledFrom([]string{"global", "global", "host", "read-only", "local", "local", "private"}).Draw(t, "memory")
		initialized := rapid.SampledFrom([]uint64{rowBytes, rowBytes, memory.PageSize + 400, 0}).Draw(t, "initialized")
		size := uint64(rowBytes)
		if kind == "private" {
			size = 16
		}
		var steps []step
		for range rapid.IntRange(1, 8).Draw(t, "steps") {
			s := drawStep(t, steps, size)
			s.writes = s.writes && kind != "read-only"
			steps = append(steps, s)
		}
		plain, variable := newRowRig(t, kind, initialized)
		fast, _ := newRowRig(t, kind, initialized)
		memos := make([]pattern.Memo, len(steps))
		for group := range rowGroups {
			for _, r := range []*rig{plain, fast} {
				r.Group.Start(&r.Checker, uint64(group), rowLanes)
				if variable != nil {
					r.object = r.Variable(*variable)
				}
			}
			rows += runBoth(t, plain, fast, group, steps, memos)
		}
		require.Equal(t, plain.finish(t), fast.finish(t))
	})
	require.Greater(t, rows, 10, "too few accesses were served as rows to test them")
}
