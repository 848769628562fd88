package exec_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/texel"
	"github.com/urmock/urmock/itt"
)

func TestParameters(t *testing.T) {
	d := build(t, fixture(t, "program"))
	info := d.Kernel("parameters").Info()
	assert.Equal(t, []launch.Param{
		{Kind: launch.Value, Size: 24, Name: "job", Type: "Job", Pointee: 24},
		{Kind: launch.Value, Size: 8, Name: "offsets", Type: "short3"},
		{Kind: launch.Local, Size: 8, Name: "scratch", Type: "float*"},
		{Kind: launch.Pointer, Size: 8, Name: "in", Type: "float*", Qualifiers: "constant const", Pointee: 4},
	}, info.Params)
	assert.Equal(t, [3]uint64{2, 1, 1}, info.GroupSize)
	assert.EqualValues(t, 24, info.LocalMemory)

	type job struct {
		Tag   [8]byte
		Scale float64
		Out   uint64
	}
	result := d.buffer(8, nil)
	out := d.run("parameters", d.linear(2, 2,
		value(encode(t, job{[8]byte{100}, 0.5, result.Address()})), value(encode(t, []int16{1, 2, -10, 0})),
		launch.Arg{Kind: launch.Local, Size: 8}, pointer(d.buffer(8, encode(t, []float32{3, 5})))))
	assert.Empty(t, out.Findings)
	assert.Equal(t, []float32{91.5, 92.5}, decode[float32](t, result))
}

func TestEachProgramHasItsOwnGlobals(t *testing.T) {
	module := fixture(t, "program")
	for range 2 {
		d := build(t, module)
		d.run("count", d.linear(1, 1))
		d.run("count", d.linear(1, 1))
		counter, ok := d.Global("counter")
		require.True(t, ok)
		assert.Equal(t, []int32{42}, decode[int32](t, counter))
		d.Release()
		assert.True(t, counter.Block.Freed())
	}
}

func TestIDsWhateverTheGroupSize(t *testing.T) {
	d := build(t, fixture(t, "program"))
	var launches sync.WaitGroup
	for _, size := range [][3]uint64{{1, 1, 1}, {2, 1, 5}, {3, 7, 1}, {12, 7, 5}, {5, 3, 2}, {16, 1, 8}} {
		result := d.buffer(8*12*7*5, nil)
		l := d.linear(0, 0, pointer(result))
		l.Dims, l.Offset, l.GlobalSize, l.LocalSize = 3, [3]uint64{1, 2, 3}, [3]uint64{12, 7, 5}, size
		launches.Go(func() {
			assert.Empty(t, d.run("ids", l).Findings)
			for i, got := range decode[uint64](t, result) {
				var want uint64
				for dim, x := range []uint64{uint64(i % 12), uint64(i / 12 % 7), uint64(i / 84)} {
					want = want*1000000 + (x+l.Offset[dim])*10000 + x/size[dim]*100 + x%size[dim]
				}
				assert.Equal(t, want, got)
			}
		})
	}
	launches.Wait()
}

// Several work-groups run as one batch, whose ids are found in one of two ways.
func TestIDsWhateverTheBatch(t *testing.T) {
	d := build(t, fixture(t, "program"))
	for _, shape := range [][2]uint64{{13, 1}, {8, 3}, {6, 3}} {
		for seed := range uint64(2) {
			const side = 8
			width, height := side*shape[0], side*shape[1]
			result := d.buffer(8*width*height, nil)
			l := d.linear(0, 0, pointer(result))
			l.Dims, l.GlobalSize, l.LocalSize = 2, [3]uint64{width, height, 1}, [3]uint64{side, side, 1}
			if seed != 0 {
				l.Shuffle(seed)
			}
			require.Empty(t, d.run("ids", l).Findings)
			id := func(x uint64) uint64 { return x*10000 + x/side*100 + x%side }
			for i, got := range decode[uint64](t, result) {
				require.Equal(t, id(uint64(i)%width)*1000000+id(uint64(i)/width), got, "%v groups, seed %d", shape, seed)
			}
		}
	}
}

func TestWorkGroupsOfUnequalSize(t *testing.T) {
	d := build(t, fixture(t, "program"))
	assert.True(t, d.Kernel("extents").Info().NonUniform)
	assert.False(t, build(t, fixture(t, "legacy")).Kernels()[0].Info().NonUniform)
	const width, height = 13, 7
	result := d.buffer(32*width*height, nil)
	l := d.linear(0, 0, pointer(result))
	l.Dims, l.GlobalSize, l.LocalSize = 2, [3]uint64{width, height, 1}, [3]uint64{5, 4, 1}
	require.Empty(t, d.run("extents", l).Findings)
	for i, got := range decode[[8]uint32](t, result) {
		x, y := uint32(i%width), uint32(i/width)
		w, h := min(5, width-x/5*5), min(4, height-y/4*4)
		n, me := w*h, y%4*w+x%5
		assert.Equal(t, [8]uint32{n, 5, width*100 + 2, n - 1 - me, n, (n + 7) / 8, min(8, n-me/8*8), n - w}, got, "%d, %d", x, y)
	}

	l = d.linear(7, 4, pointer(d.buffer(4*7, nil)))
	findings := d.run("overrun", l).Findings
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0].Notes[0].Text, "work-item (6) of group (1)")
}

func TestOutputComesItemByItem(t *testing.T) {
	d := build(t, fixture(t, "program"))
	var printed strings.Builder
	l := d.linear(2, 2)
	l.Output = &printed
	assert.Empty(t, d.run("greet", l).Findings)
	assert.Equal(t, "item 0, 0.5,2.0\nitem 1, 0.5,2.0\n", printed.String())
}

func TestImages(t *testing.T) {
	d := build(t, fixture(t, "program"))
	image := func(width int, view memory.View) launch.Arg {
		format := texel.Format{Order: texel.R, Type: texel.Float}
		return launch.Arg{Kind: launch.Image, View: view, Image: &texel.Image{Format: format, Shape: texel.Shape2D, Width: width, Height: 1}}
	}
	result := d.buffer(8, nil)
	args := []launch.Arg{
		image(4, d.buffer(16, encode(t, []float32{1, 2, 10, 20}))),
		{Kind: launch.Sampler, Sampler: texel.Sampler{Addressing: texel.AddressClampToEdge, Filter: texel.Linear}},
		image(2, result),
	}
	assert.Empty(t, d.run("halve", d.linear(2, 2, args...)).Findings)
	assert.Equal(t, []float32{5.5, 19}, decode[float32](t, result))
	assert.Equal(t, map[finding.Kind]bool{finding.OutOfBounds: true}, kinds(d.run("halve", d.linear(3, 3, args...))))
}

func TestFootprintIsExact(t *testing.T) {
	d := build(t, fixture(t, "program"))
	in, result := d.buffer(8, make([]byte, 8)), d.buffer(16, make([]byte, 16))
	out := d.run("every_other", d.linear(2, 1, pointer(in), pointer(result)))
	assert.Empty(t, out.Findings)
	counter := memory.SetOf(memory.Range{Start: 4, End: 8})
	assert.ElementsMatch(t, []launch.Footprint{
		{Block: in.Block, Read: memory.SetOf(memory.Range{Start: 0, End: 2}, memory.Range{Start: 3, End: 5})},
		{Block: result.Block, Written: memory.SetOf(memory.Range{Start: 0, End: 4}, memory.Range{Start: 8, End: 12}), Atomic: counter, AtomicWritten: counter},
	}, out.Footprint)
}

func TestFootprintOfOneWorkItem(t *testing.T) {
	d := build(t, fixture(t, "program"))
	in, result := d.buffer(8, make([]byte, 8)), d.buffer(16, make([]byte, 16))
	counter := memory.SetOf(memory.Range{Start: 4, End: 8})
	assert.ElementsMatch(t, []launch.Footprint{
		{Block: in.Block, Read: memory.SetOf(memory.Range{Start: 0, End: 2})},
		{Block: result.Block, Written: memory.SetOf(memory.Range{Start: 0, End: 4}), Atomic: counter, AtomicWritten: counter},
	}, d.run("every_other", d.linear(1, 1, pointer(in), pointer(result))).Footprint)
}

func TestReports(t *testing.T) {
	d := build(t, fixture(t, "program"))
	whole := d.buffer(64, nil)
	part, _ := whole.Sub(16, 8)
	out := d.run("overrun", d.linear(100_000, 100, launch.Arg{Kind: launch.Pointer, View: part, Owner: memory.Label("mem#2")}))
	require.Len(t, out.Findings, 1)
	assert.Regexp(t, `^urmock: out-of-bounds: kernel overrun: write of 4 bytes at offset 8 of mem#2, which has 8 bytes \(99999 times\)
    write by work-item \(1\) of group \(0\)
        \S*program.cl:39 \(overrun\)$`, out.Findings[0].Error())

	d.space.Free(whole.Block)
	assert.Equal(t, map[finding.Kind]bool{finding.UseAfterFree: true}, kinds(d.run("overrun", d.linear(1, 1, pointer(whole)))))

	out = d.run("asserts", d.linear(8, 8))
	require.Len(t, out.Findings, 1)
	assert.True(t, out.Failed)
	assert.Contains(t, out.Findings[0].Error(), "panic: kernel asserts: user.cpp:12: assertion failed: i != 5\n    in work-item (5)")
}

func TestUnsupportedKernelFailsAlone(t *testing.T) {
	d := build(t, fixture(t, "program"))
	assert.Regexp(t, "^kernel piped cannot be run: .*OpTypePipe.*\n$", d.Log())
	out := d.run("piped", d.linear(1, 1))
	assert.True(t, out.Failed)
	assert.Equal(t, map[finding.Kind]bool{finding.Unsupported: true}, kinds(out))
}

func TestLinking(t *testing.T) {
	_, err := exec.Build(new(memory.Space), client.KernelRules, nil, fixture(t, "importer"))
	assert.EqualError(t, err, "kernel imports: function triple is imported, but no module defines it")

	d := build(t, fixture(t, "importer"), fixture(t, "exporter"))
	result := d.buffer(4, nil)
	d.run("imports", d.linear(1, 1, pointer(result)))
	assert.Equal(t, []int32{42}, decode[int32](t, result))
}

func TestAnnotations(t *testing.T) {
	record := func(constants map[uint32][]byte) (events []itt.Event) {
		d := device{t: t, space: new(memory.Space)}
		var err error
		d.Program, err = exec.Build(d.space, client.KernelRules, constants, fixture(t, "program"))
		require.NoError(t, err)
		l := d.linear(4, 2, pointer(d.buffer(8, make([]byte, 8))))
		l.ITT = func(e itt.Event) { events = append(events, e) }
		assert.Empty(t, d.run("instrumented", l).Findings)
		return events
	}
	assert.Empty(t, record(nil))

	on := map[uint32][]byte{itt.SpecConstantID: {1}}
	events := record(on)
	require.Len(t, events, 16)
	for i, e := range events {
		assert.Equal(t, []itt.Kind{itt.Start, itt.Barrier, itt.Resume, itt.AtomicStart}[i/2%4], e.Kind)
	}
	assert.Equal(t, itt.Event{Kind: itt.Start, Kernel: "instrumented", Group: [3]uint64{1}, Item: 3, Size: 2}, events[9])
	assert.Equal(t, itt.Event{
		Kind: itt.AtomicStart, Kernel: "instrumented", Item: 1, Object: "buffer", Offset: 4, Op: itt.Update, Order: itt.AcquireRelease,
	}, events[7])

	_, err := exec.Build(new(memory.Space), client.KernelRules, on, fixture(t, "legacy"))
	assert.NoError(t, err, "a module without the constant")
}

func TestBroadcastStaysInItsRow(t *testing.T) {
	d := build(t, fixture(t, "program"))
	from := func(x, y byte) ([]uint32, map[finding.Kind]bool) {
		result := d.buffer(24, nil)
		l := d.linear(3, 3, pointer(result), value([]byte{x, 0, 0, 0}), value([]byte{y, 0, 0, 0}))
		l.Dims, l.GlobalSize[1], l.LocalSize[1] = 2, 2, 2
		found := kinds(d.run("broadcast_in_a_plane", l))
		return decode[uint32](t, result), found
	}
	got, found := from(2, 1)
	assert.Equal(t, []uint32{5, 5, 5, 5, 5, 5}, got)
	assert.Empty(t, found)
	for _, id := range [][2]byte{{3, 0}, {0, 2}} {
		_, found = from(id[0], id[1])
		assert.Equal(t, map[finding.Kind]bool{finding.Uninitialized: true}, found, id)
	}
}
