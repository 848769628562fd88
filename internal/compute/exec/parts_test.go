package exec_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

func TestCoresChangeNothing(t *testing.T) {
	const items = 3000
	type result struct {
		launch.Outcome
		words, copies []uint32
		undefined     []bool
		together      int // how many work-groups a batch of a later launch has
	}
	stir := func(cores int, distance uint32) (r result) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		d := build(t, fixture(t, "program"))
		words, copies := d.buffer(4*items, make([]byte, 4*items)), d.buffer(12*items, make([]byte, 12*items))
		l := d.linear(items, 10, pointer(words), pointer(copies), pointer(d.buffer(4*items, nil)), value(encode(t, distance)), value(encode(t, uint32(420))))
		require.Equal(t, cores, exec.Parts(d.Kernel("stir"), l))
		l.Ended = new(launch.Tally)
		r.Outcome = d.run("stir", l)
		assert.Equal(t, l.GroupCount(), l.Ended.Count())
		r.together = exec.Widen(d.Kernel("stir"), l)
		r.words, r.copies = decode[uint32](t, words), decode[uint32](t, copies)
		for i := range uint64(items) {
			word, _ := copies.Sub(12*i, 4)
			_, origin := word.Uninitialized()
			r.undefined = append(r.undefined, origin != nil)
		}
		for i := range r.Footprint {
			r.Footprint[i].Block = nil
		}
		return r
	}
	// No race; one within the first part; and one that only the last part has with the first.
	for _, distance := range []uint32{0, 1, items - 1} {
		want := stir(1, distance)
		assert.Equal(t, distance == 0, len(want.Findings) == 0)
		assert.Equal(t, want, stir(3, distance))
	}
}

func TestCoresChangeNoAtomics(t *testing.T) {
	const items, words = 1 << 13, 1<<13 + 1
	tally := func(cores int, peek uint32) (out launch.Outcome, counts, highest []uint32) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		d := build(t, fixture(t, "program"))
		table, most := d.buffer(4*words, make([]byte, 4*words)), d.buffer(4, make([]byte, 4))
		l := d.linear(items, 64, pointer(table), pointer(most), value(encode(t, peek)), value(encode(t, uint32(30))))
		require.Equal(t, cores, exec.Parts(d.Kernel("tally"), l))
		out = d.run("tally", l)
		assert.Equal(t, cores > 1 && peek == 0, exec.Parts(d.Kernel("tally"), l) > 1, "whether the parts were committed")
		for i := range out.Footprint {
			out.Footprint[i].Block = nil
		}
		return out, decode[uint32](t, table), decode[uint32](t, most)
	}
	for peek := range uint32(2) {
		wantOut, wantCounts, wantHighest := tally(1, peek)
		out, counts, highest := tally(3, peek)
		assert.Len(t, wantOut.Findings, int(peek))
		assert.Equal(t, wantOut, out)
		assert.Equal(t, wantCounts, counts)
		assert.Equal(t, wantHighest, highest)
	}
}

func TestHostMemoryCanBeWrittenOnSeveralCores(t *testing.T) {
	const items = 3000
	stir := func(cores int) []uint32 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		d := build(t, fixture(t, "program"))
		words, err := d.space.Host(4*items, 0, memory.Label("words"))
		require.NoError(t, err)
		clear(words.Bytes())
		copies := pointer(d.buffer(12*items, nil))
		l := d.linear(items, 10, pointer(words.View()), copies, pointer(d.buffer(4*items, nil)), value(make([]byte, 4)), value(encode(t, uint32(420))))
		require.Equal(t, cores, exec.Parts(d.Kernel("stir"), l))
		assert.Empty(t, d.run("stir", l).Findings)
		return decode[uint32](t, words.View())
	}
	assert.Equal(t, stir(1), stir(3))
}

func TestOnlyLongLaunchesAreSplit(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	d := build(t, fixture(t, "program"))
	for _, c := range []struct {
		why         string
		items, laps uint32
		parts       int
	}{
		{"long", 1 << 16, 100, 4},
		{"loops that are shorter than they look", 1 << 16, 4, 1},
		{"many work-items that do little", 1 << 24, 0, 1},
		{"too few work-groups to try one", 1 << 10, 1 << 20, 1},
	} {
		buffer := pointer(d.buffer(12*uint64(c.items), nil))
		words := d.buffer(4*uint64(c.items), nil)
		require.NoError(t, words.Fill([]byte{0}))
		l := d.linear(uint64(c.items), 64, pointer(words), buffer, pointer(words), value(make([]byte, 4)), value(encode(t, c.laps)))
		assert.Equal(t, c.parts, exec.Parts(d.Kernel("stir"), l), c.why)
	}
}

func TestWideBatchesChangeNothing(t *testing.T) {
	const items = 1 << 18
	// A seed keeps the batches narrow.
	stir := func(seeded bool, distance uint32) (map[finding.Kind]bool, []uint32) {
		d := build(t, fixture(t, "program"))
		words, copies := d.buffer(4*items, make([]byte, 4*items)), d.buffer(12*items, nil)
		l := d.linear(items, 64, pointer(words), pointer(copies), pointer(d.buffer(4*items, nil)), value(encode(t, distance)), value(encode(t, uint32(2))))
		if seeded {
			l.Shuffle(1)
		}
		return kinds(d.run("stir", l)), decode[uint32](t, words)
	}
	_, want := stir(true, 0)
	found, got := stir(false, 0)
	assert.Empty(t, found)
	assert.True(t, slices.Equal(want, got))
	found, _ = stir(false, items-1)
	assert.Equal(t, map[finding.Kind]bool{finding.DataRace: true}, found, "only the last work-item races")
}
