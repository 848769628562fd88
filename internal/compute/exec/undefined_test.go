package exec_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/texel"
)

func TestUndefinedUsesOfImages(t *testing.T) {
	d := build(t, fixture(t, "images"))
	image := func(channels texel.Type) launch.Arg {
		described := &texel.Image{Format: texel.Format{Order: texel.RGBA, Type: channels}, Shape: texel.Shape2D, Width: 1, Height: 1}
		return launch.Arg{Kind: launch.Image, View: d.buffer(4, make([]byte, 4)), Image: described}
	}
	linear, repeating := texel.Sampler{Filter: texel.Linear}, texel.Sampler{Addressing: texel.AddressRepeat}
	for _, c := range []struct {
		kernel  string
		in, out texel.Type
		sampler texel.Sampler
		problem string
	}{
		{"floats_by_index", texel.UnormInt8, texel.SnormInt8, texel.Sampler{}, ""},
		{"floats_by_point", texel.UnormInt8, texel.UnormInt8, texel.Sampler{Addressing: texel.AddressRepeat, Filter: texel.Linear, Normalized: true}, ""},
		{"unsigned_by_point", texel.UnsignedInt8, texel.UnsignedInt8, texel.Sampler{}, ""},
		{"signed_unsampled", texel.SignedInt8, texel.SignedInt8, linear, ""},
		{"floats_by_index", texel.UnsignedInt8, texel.UnormInt8, texel.Sampler{}, "a read of image buffer is undefined: its channels are unsigned integers to a kernel, and not floats"},
		{"signed_unsampled", texel.SignedInt8, texel.UnormInt8, texel.Sampler{}, "a write to image buffer is undefined: its channels are floats"},
		{"signed_unsampled", texel.UnsignedInt8, texel.SignedInt8, texel.Sampler{}, "and not signed integers"},
		{"floats_by_index", texel.UnormInt8, texel.UnormInt8, linear, "needs floating-point coordinates"},
		{"floats_by_index", texel.UnormInt8, texel.UnormInt8, texel.Sampler{Normalized: true}, "takes normalized coordinates"},
		{"floats_by_point", texel.UnormInt8, texel.UnormInt8, repeating, "needs normalized coordinates"},
		{"unsigned_by_point", texel.UnsignedInt8, texel.UnsignedInt8, linear, "cannot blend integer channels"},
	} {
		out := d.run(c.kernel, d.linear(1, 1, image(c.in), launch.Arg{Kind: launch.Sampler, Sampler: c.sampler}, image(c.out)))
		if c.problem == "" {
			assert.Empty(t, out.Findings, c.kernel)
			continue
		}
		require.Equal(t, map[finding.Kind]bool{finding.InvalidAccess: true}, kinds(out), c.problem)
		assert.ErrorContains(t, out.Findings[0], c.problem)
	}

	both := image(texel.UnormInt8)
	out := d.run("floats_by_index", d.linear(1, 1, both, launch.Arg{Kind: launch.Sampler}, both))
	require.Len(t, out.Findings, 1)
	assert.ErrorContains(t, out.Findings[0], "it is both argument 0 and argument 2")
}

func TestAtomicsOfANarrowScopeArePlainToOtherLaunches(t *testing.T) {
	d := build(t, fixture(t, "undefined"))
	footprint := d.run("a_barrier_orders_two_scopes", d.verdictLaunch()).Footprint
	require.Len(t, footprint, 1)
	assert.Equal(t, memory.SetOf(memory.Range{Start: 0, End: 8}), footprint[0].Written)
}

func TestASeedShufflesGroupsAndAtomics(t *testing.T) {
	d := build(t, fixture(t, "undefined"))
	tickets := func(seed uint64) []uint32 {
		l := d.verdictLaunch()
		l.Shuffle(seed)
		require.Empty(t, d.run("draws_tickets", l).Findings)
		return decode[uint32](t, d.space.Find(l.Args[1].Address).View())[:32]
	}
	winners := map[int]bool{}
	for seed := range uint64(300) {
		drawn := tickets(seed)
		winners[slices.Index(drawn, 0)] = true
		assert.Len(t, slices.Compact(slices.Sorted(slices.Values(drawn))), 32)
	}
	assert.Len(t, winners, 32, "any work-item of any group may come first")
	first := tickets(1)
	assert.Equal(t, first, tickets(1), "a seed gives the same order again")
}
