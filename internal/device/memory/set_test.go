package memory_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/device/memory"
)

const universe = 5 * memory.TileSize

// byteFlags is the plain model of a set.
type byteFlags [universe]bool

func (f *byteFlags) runs(window memory.Range) (runs []memory.Range) {
	for at := window.Start; at < min(window.End, universe); at++ {
		switch last := len(runs) - 1; {
		case !f[at]:
		case last >= 0 && runs[last].End == at:
			runs[last].End++
		default:
			runs = append(runs, memory.Range{Start: at, End: at + 1})
		}
	}
	return runs
}

var everything = memory.Range{End: math.MaxUint64}

// drawSet mixes overlapping ranges, strided ranges and bitmaps.
func drawSet(t *rapid.T) (memory.Set, *byteFlags) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	var b memory.SetBuilder
	flags := new(byteFlags)
	for at := uint64(0); at < universe; {
		size, stride := random.Uint64N(1<<random.IntN(14)+1), random.Uint64N(1<<random.IntN(13)+1)
		if random.IntN(3) == 0 {
			at = (at + memory.TileSize - 1) &^ (memory.TileSize - 1)
		}
		asTile := at%memory.TileSize == 0 && at < universe && random.IntN(2) == 0
		var bits [memory.TileSize / 64]uint64
		start, limit := at, uint64(universe)
		if asTile {
			limit = at + memory.TileSize
		}
		for range random.IntN(24) {
			r := memory.Range{Start: at, End: min(at+size, limit)}
			for i := r.Start; i < r.End; i++ {
				flags[i] = true
				bits[i%memory.TileSize/64] |= 1 << (i % 64)
			}
			if !asTile {
				b.Add(r)
			}
			at += stride
		}
		if asTile {
			b.AddTile(start, &bits)
			at = start
		}
		at += random.Uint64N(1 << random.IntN(14))
	}
	return b.Set(), flags
}

func requireFirst(t *rapid.T, runs []memory.Range, first memory.Range, found bool) {
	require.Equal(t, len(runs) > 0, found)
	if found {
		require.Equal(t, runs[0], first)
	}
}

func TestSetHoldsWhatWasAdded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		set, flags := drawSet(t)
		runs := flags.runs(everything)
		require.Equal(t, runs, slices.Collect(set.Ranges()))
		require.Equal(t, memory.SetOf(runs...), set, "the representation depends only on the bytes")
		require.Equal(t, len(runs) == 0, set.IsEmpty())
		if len(runs) > 0 {
			require.Equal(t, memory.Range{Start: runs[0].Start, End: runs[len(runs)-1].End}, set.Bounds())
			n := rapid.IntRange(1, 12).Draw(t, "n")
			require.Equal(t, len(runs) >= n, set.HasRuns(n))
			require.Equal(t, runs[max(0, len(runs)-n):], set.Last(n))
		}
		for range 8 {
			start := rapid.Uint64Range(0, universe).Draw(t, "start")
			window := memory.Range{Start: start, End: start + rapid.Uint64Range(0, universe).Draw(t, "size")}
			require.Equal(t, flags.runs(window), slices.Collect(set.Within(window)))
			first, found := set.FirstIn(window)
			requireFirst(t, flags.runs(window), first, found)
		}
	})
}

func TestSetsCombineAsTheirBytesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, inA := drawSet(t)
		b, inB := drawSet(t)
		// Without this, nearly all pairs would meet in their first few bytes.
		disjointUpTo := rapid.IntRange(0, 2*universe).Draw(t, "disjointUpTo")
		var both, either byteFlags
		for i := range universe {
			inB[i] = inB[i] && (i >= disjointUpTo || !inA[i])
			both[i], either[i] = inA[i] && inB[i], inA[i] || inB[i]
		}
		trimmed := memory.SetOf(inB.runs(everything)...)
		first, found := a.FirstShared(trimmed)
		requireFirst(t, both.runs(everything), first, found)
		require.Equal(t, memory.SetOf(either.runs(everything)...), a.Union(trimmed))
		require.Equal(t, a.Union(b), memory.UnionOf([]memory.Set{b, a, trimmed}))
		require.True(t, a.Union(b).Equal(trimmed.Union(a)))
		require.Equal(t, *inA == either, a.Equal(a.Union(b)))
	})
}

func TestStridedSetIsSmall(t *testing.T) {
	const size, stride = 24 << 20, 24
	var b memory.SetBuilder
	for at := uint64(0); at < size; at += stride {
		b.Add(memory.Range{Start: at, End: at + 4})
	}
	set := b.Set()
	assert.Equal(t, memory.Range{End: size - stride + 4}, set.Bounds())
	assert.Less(t, set.Weight(), size/100)
}
