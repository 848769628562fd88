package kernel_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/kernel"
)

func BenchmarkEmptyLaunch(b *testing.B) {
	k, l := kernel.New("k", func(*kernel.Item, struct{}) {}), linear(1, 1)
	var out launch.Outcome
	b.ReportAllocs()
	for b.Loop() {
		k.Run(l, &out)
	}
}

const benchGroup = 256

type tiled struct {
	X    ints
	Tile kernel.Local[int32]
}

func increment(it *kernel.Item, a tiled) { a.X.Store(it.GlobalID(0), a.X.Load(it.GlobalID(0))+1) }

func histogram(it *kernel.Item, a tiled) {
	kernel.AtomicAt(a.X, it.GlobalID(0)*7%256, kernel.Relaxed).Add(1)
}

// treeSum has eight barriers.
func treeSum(it *kernel.Item, a tiled) {
	me := it.LocalID(0)
	a.Tile.Store(me, a.X.Load(it.GlobalID(0)))
	for half := benchGroup / 2; half > 0; half /= 2 {
		it.Barrier()
		if me < half {
			a.Tile.Store(me, a.Tile.Load(me)+a.Tile.Load(me+half))
		}
	}
	if me == 0 {
		a.X.Store(it.GlobalID(0), a.Tile.Load(0))
	}
}

func locked(_ *kernel.Item, a tiled) {
	for !kernel.AtomicAt(a.X, 0, kernel.Acquire).CompareAndSwap(0, 1) {
		continue
	}
	a.X.Store(1, a.X.Load(1)+1)
	kernel.AtomicAt(a.X, 0, kernel.Release).Store(0)
}

func BenchmarkItems(b *testing.B) {
	for _, k := range []kernel.Kernel{
		kernel.New("plain", increment), kernel.New("atomic", histogram), kernel.New("barriers", treeSum), kernel.New("lock", locked),
	} {
		for _, items := range []uint64{64 * benchGroup, 640 * benchGroup} {
			b.Run(fmt.Sprintf("%s/%d", k.Info().Name, items), func(b *testing.B) {
				l := linear(items, benchGroup)
				zeros(b, l, items)
				l.Args = append(l.Args, launch.Arg{Kind: launch.Local, Size: 4 * benchGroup})
				b.ReportAllocs()
				for b.Loop() {
					var out launch.Outcome
					k.Run(l, &out)
					require.Empty(b, out.Findings)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/float64(items), "ns/item")
			})
		}
	}
}
