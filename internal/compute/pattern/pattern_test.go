package pattern_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

const (
	lanes    = 100
	universe = 1 << 22
)

// instruction is a made-up access, which is made again and again with other bases and lanes.
type instruction struct {
	pattern.Addresses
	size uint64
	memo pattern.Memo
}

func drawInstruction(t *rapid.T) *instruction {
	in := &instruction{size: rapid.SampledFrom([]uint64{4, 4, 8, 1, 2}).Draw(t, "size")}
	in.Scale, in.Flip = in.size, rapid.SampledFrom([]uint64{0, 1 << 31}).Draw(t, "flip")
	width := rapid.SampledFrom([]int{lanes, 16, 8, 5}).Draw(t, "width")
	across, down := rapid.SampledFrom([]int{1, 1, 0, 3, -1, 300}).Draw(t, "across"), rapid.SampledFrom([]int{0, 1, 64, 1024}).Draw(t, "down")
	scatter := rapid.SampledFrom([]int{1, 1, 1, 50}).Draw(t, "scatter")
	for lane := range lanes {
		in.Index = append(in.Index, uint64(lanes+lane%width*across+lane/width*down+lane*lane%scatter)^in.Flip)
	}
	in.memo.Fixed = rapid.Bool().Draw(t, "fixed")
	in.Base = rapid.SampledFrom([]uint64{0, 1<<17 - 512, 1<<19 - 512, 1<<20 - 4096}).Draw(t, "base")
	return in
}

// access moves the instruction on, and returns its access by some lanes.
func (in *instruction) access(t *rapid.T, f *pattern.Finder) *pattern.Access {
	in.Base += in.size * rapid.SampledFrom([]uint64{0, 1, 1, 2, 5, 8, 16, lanes, 1024}).Draw(t, "advance")
	words := []uint64{1<<64 - 1, 1<<(lanes-64) - 1}
	switch rapid.IntRange(0, 5).Draw(t, "lanes") {
	case 3:
		words[0], words[1] = rapid.Uint64Min(1).Draw(t, "low"), words[1]&rapid.Uint64().Draw(t, "high")
	case 4:
		words[0], words[1] = 0x5555555555555555<<rapid.IntRange(0, 63).Draw(t, "shift"), 0
	case 5:
		words[0], words[1] = 0, 1<<rapid.IntRange(0, lanes-65).Draw(t, "lane")
	}
	active := f.Lanes(words)
	p, origin := f.Find(&in.Addresses, active, in.size, pattern.Stride{}, &in.memo)
	a := &pattern.Access{Pattern: p, Lanes: active, Base: int64(origin)}
	for lane := range active.All {
		require.EqualValues(t, in.At(lane), a.Offset(lane))
	}
	return a
}

// bytesOf returns the lanes that touch each byte.
func bytesOf(a *pattern.Access) map[int64][]int {
	touched := map[int64][]int{}
	for lane := range a.Lanes.All {
		for i := range a.Size() {
			touched[a.Offset(lane)+i] = append(touched[a.Offset(lane)+i], lane)
		}
	}
	return touched
}

// eachPath runs a property with the processor's vector instructions, if it has them, and without.
func eachPath(t *testing.T, property func(*rapid.T)) {
	t.Run("fastest", rapid.MakeCheck(property))
	defer pattern.UsePlainLoops()()
	t.Run("plain", rapid.MakeCheck(property))
}

func TestWordsAreMovedForTheActiveLanesOnly(t *testing.T) {
	data := make([]byte, universe)
	eachPath(t, func(t *rapid.T) {
		var f pattern.Finder
		in := drawInstruction(t)
		for range 4 {
			a := in.access(t, &f)
			extent := a.Extent()
			window := data[max(0, extent.Start-64) : extent.End+64]
			for i := range window {
				window[i] = byte(i*7 + i>>8)
			}
			row, want := slices.Repeat([]uint64{99}, lanes), slices.Repeat([]uint64{99}, lanes)
			for lane := range a.Lanes.All {
				want[lane] = pattern.Word(data, in.At(lane), in.size)
			}
			a.Load(row, data, 0)
			require.Equal(t, want, row)

			stored := slices.Clone(window)
			for lane := range a.Lanes.All {
				row[lane] = uint64(lane+1) * 0x0102030405060709
				pattern.PutWord(stored, in.At(lane)-uint64(max(0, extent.Start-64)), in.size, row[lane])
			}
			a.Store(data, row, 0)
			require.Equal(t, stored, window)
		}
	})
}

func TestAnAccessFitsOnlyIfEveryWordDoes(t *testing.T) {
	eachPath(t, func(t *rapid.T) {
		var f pattern.Finder
		in := drawInstruction(t)
		for range 12 {
			a := in.access(t, &f)
			touched := slices.Sorted(maps.Keys(bytesOf(a)))
			first, end := touched[0], touched[len(touched)-1]+1
			require.True(t, a.Fits(pattern.Span{Start: first, End: end}, in.size))
			require.False(t, a.Fits(pattern.Span{Start: first + 1, End: end}, in.size))
			require.False(t, a.Fits(pattern.Span{Start: first, End: end - 1}, in.size))
			require.True(t, a.Extent().Holds(pattern.Span{Start: first, End: end}))
		}
	})
}

func TestAccessesCollideIfTwoLanesShareAByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var f pattern.Finder
		one, other := drawInstruction(t), drawInstruction(t)
		other.Base = one.Base
		if rapid.Bool().Draw(t, "same") {
			other = one
		}
		for range 3 {
			a, b := one.access(t, &f), other.access(t, &f)
			theirs, want := bytesOf(b), false
			for offset, ours := range bytesOf(a) {
				want = want || len(theirs[offset]) > 0 && (len(ours) > 1 || !slices.Equal(ours, theirs[offset]))
			}
			require.Equal(t, want, f.Collide(a, b))
		}
	})
}

func TestASetHoldsWhatWasAdded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var f pattern.Finder
		var set pattern.Set
		instructions, model := rapid.SliceOfN(rapid.Custom(drawInstruction), 1, 8).Draw(t, "instructions"), map[int64]bool{}
		for range rapid.IntRange(1, 40).Draw(t, "accesses") {
			a := rapid.SampledFrom(instructions).Draw(t, "instruction").access(t, &f)
			touched := slices.Collect(maps.Keys(bytesOf(a)))
			if !a.IsTemporary() && rapid.IntRange(0, 2).Draw(t, "asks") == 0 {
				require.Equal(t, slices.ContainsFunc(touched, func(offset int64) bool { return model[offset] }), set.Meets(a))
			}
			set.Add(a)
			for _, offset := range touched {
				model[offset] = true
			}
		}
		var want memory.SetBuilder
		for _, offset := range slices.Sorted(maps.Keys(model)) {
			want.Add(memory.Range{Start: uint64(offset), End: uint64(offset) + 1})
		}
		require.Equal(t, slices.Collect(want.Set().Ranges()), slices.Collect(set.Freeze().Ranges()))
	})
}

func TestAddressesThatDependOnDataGetFewPatterns(t *testing.T) {
	var f pattern.Finder
	var memo pattern.Memo
	a, lasting := pattern.Addresses{Index: make([]uint64, 64), Scale: 4}, 0
	for round := range uint64(1000) {
		for lane := range a.Index {
			a.Index[lane] = (round + 3) * uint64(lane*lane) % 1009
		}
		if p, _ := f.Find(&a, f.Lanes([]uint64{1<<64 - 1}), 4, pattern.Stride{}, &memo); !p.IsTemporary() {
			lasting++
		}
	}
	require.Less(t, lasting, 20)
}
