package clstd_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/spirv"
)

func TestFloatsAreWithinAnUlpOfDoubles(t *testing.T) {
	t.Parallel()
	for _, op := range []spirv.Std{
		spirv.StdSin, spirv.StdCos, spirv.StdTan, spirv.StdAsin, spirv.StdAcos, spirv.StdAtan, spirv.StdAtan2, spirv.StdHypot,
		spirv.StdSinh, spirv.StdCosh, spirv.StdTanh, spirv.StdExp, spirv.StdExp10, spirv.StdExpm1, spirv.StdPow,
		spirv.StdLog, spirv.StdLog2, spirv.StdLog1p, spirv.StdCbrt, spirv.StdTgamma,
	} {
		single, double := clstd.Componentwise(op, 32), clstd.Componentwise(op, 64)
		compare := func(x, y uint64) {
			got, want := single(x, y, 0), clstd.FromFloat(math.Float64frombits(double(widened(x), widened(y), 0)), 32)
			if max(got, want)-min(got, want) > 1 {
				t.Fatalf("%s of %#x and %#x is %v, want %v", op, x, y, clstd.ToFloat(got, 32), clstd.ToFloat(want, 32))
			}
		}
		for x := uint64(0); x < 1<<32; x += 100003 {
			compare(x, x^x*x%(1<<26)^x<<31%(1<<32))
		}
		for quarters := 0.0; quarters < 1<<19; quarters += 37 {
			compare(clstd.FromFloat(quarters*math.Pi/2, 32), clstd.FromFloat(0.3, 32))
		}
		edges := []float64{0, minusZero, 1, -1, 0.125, 0x1p-149, math.MaxFloat32, inf, -inf, nan}
		for _, x := range edges {
			for _, y := range edges {
				compare(clstd.FromFloat(x, 32), clstd.FromFloat(y, 32))
			}
		}
	}
}

func widened(x uint64) uint64 { return math.Float64bits(clstd.ToFloat(x, 32)) }

func TestHalvesRoundToTheNearestAndTiesToEven(t *testing.T) {
	t.Parallel()
	const largest = 0x7bff
	for low := range uint64(largest) {
		tie := (clstd.ToFloat(low, 16) + clstd.ToFloat(low+1, 16)) / 2
		got := [...]uint64{clstd.FromFloat(math.Nextafter(tie, 0), 16), clstd.FromFloat(tie, 16), clstd.FromFloat(-math.Nextafter(tie, inf), 16)}
		require.Equal(t, [...]uint64{low, low + low&1, 0x8000 + low + 1}, got)
	}
	require.EqualValues(t, largest, clstd.FromFloat(65519.99, 16))
	require.EqualValues(t, largest+1, clstd.FromFloat(65520, 16))
}
