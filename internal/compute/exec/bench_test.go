package exec_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/texel"
)

// BenchmarkLaunch times launches of a kernel that is compiled already.
func BenchmarkLaunch(b *testing.B) {
	d := build(b, fixture(b, "bench"))
	for _, k := range d.Kernels() {
		for _, items := range []uint64{256, 100 << 10, 1000 << 10} {
			name := k.Info().Name
			b.Run(fmt.Sprintf("%s/%d", name, items), func(b *testing.B) {
				l := d.linear(items, 64)
				for _, param := range k.Info().Params {
					l.Args = append(l.Args, launch.Arg{Kind: param.Kind, View: d.buffer(4*items, nil), Image: &texel.Image{
						Format: texel.Format{Order: texel.RGBA, Type: texel.UnormInt8}, Shape: texel.Shape2D, Width: 256, Height: int(items / 256),
					}})
				}
				b.ReportAllocs()
				var out launch.Outcome
				for b.Loop() {
					if err := l.Args[0].View.Fill([]byte{0}); err != nil {
						b.Fatal(err)
					}
					out = launch.Outcome{}
					k.Run(l, &out)
				}
				require.Equal(b, name == "racing", len(out.Findings) > 0, out.Findings)
				b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(items), "ns/item")
			})
		}
	}
}
