package kernel_test

import (
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/itt"
	"github.com/urmock/urmock/kernel"
)

func TestParametersComeFromTheStruct(t *testing.T) {
	k := kernel.New("k", func(*kernel.Item, struct {
		A [3]int16
		X ints
		s kernel.Local[float64]
	}) {
	}, kernel.GroupSize(8, 2, 1), kernel.SubGroupSize(4))
	assert.Equal(t, &launch.Info{
		Name: "k", GroupSize: [3]uint64{8, 2, 1}, SubGroupSize: 4,
		Params: []launch.Param{{Kind: launch.Value, Size: 6, Name: "A"}, {Kind: launch.Pointer, Size: 8, Name: "X"}, {Kind: launch.Local, Size: 8, Name: "s"}},
	}, k.Info())

	assert.Panics(t, func() { kernel.New("k", func(*kernel.Item, int) {}) })
	assert.Panics(t, func() { kernel.New("k", func(*kernel.Item, struct{ S []int }) {}) })
	assert.Panics(t, func() { kernel.New("k", func(*kernel.Item, struct{ S kernel.Global[*int] }) {}) })
	assert.Panics(t, func() { kernel.New("k", func(*kernel.Item, struct{ S struct{ ints } }) {}) })
}

func TestEveryWorkItemRunsOnce(t *testing.T) {
	l := linear(1, 1)
	l.Dims, l.Offset, l.GlobalSize, l.LocalSize = 3, [3]uint64{10, 20, 30}, [3]uint64{4, 3, 2}, [3]uint64{2, 3, 1}
	x := fresh(t, l, 24)
	out := run(l, func(it *kernel.Item, a one) {
		a.X.Store(it.GlobalLinearID(), int32(it.GlobalID(2)*10000+it.GlobalID(1)*100+it.GlobalID(0)))
	})
	assert.Empty(t, out.Findings)
	for i, id := range words(t, x) {
		assert.EqualValues(t, (30+i/12)*10000+(20+i/4%3)*100+10+i%4, id)
	}
}

func TestBarriersAndCollectives(t *testing.T) {
	l := linear(12, 6)
	x := fresh(t, l, 12*4)
	l.Args = append(l.Args, launch.Arg{Kind: launch.Local, Size: 24})
	out := run(l, func(it *kernel.Item, a struct {
		X ints
		S kernel.Local[int32]
	},
	) {
		i, sub := it.GlobalID(0), it.SubGroup()
		a.S.Store(it.LocalID(0), int32(i))
		it.LocalBarrier()
		a.X.Store(i, a.S.Load(a.S.Len()-1-it.LocalID(0)))
		a.X.Store(12+i, kernel.Reduce(sub, int32(i), kernel.Sum))
		a.X.Store(24+i, kernel.Scan(it.Group(), int32(1), kernel.Sum))
		a.X.Store(36+i, kernel.Shuffle(sub, int32(i), sub.LocalID()^1))
	})
	assert.Empty(t, out.Findings)
	assert.Equal(t, []int32{
		5, 4, 3, 2, 1, 0, 11, 10, 9, 8, 7, 6,
		6, 6, 6, 6, 9, 9, 30, 30, 30, 30, 21, 21,
		1, 2, 3, 4, 5, 6, 1, 2, 3, 4, 5, 6,
		1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10,
	}, words(t, x))
}

func TestAtomics(t *testing.T) {
	l := linear(12, 6)
	x := zeros(t, l, 5)
	out := run(l, func(it *kernel.Item, a one) {
		at, i := func(i int) kernel.Atomic[int32] { return kernel.AtomicAt(a.X, i, kernel.Relaxed) }, int32(it.GlobalID(0))
		at(0).Min(-i)
		at(1).Max(int32(it.Group().ID()*100 + it.SubGroup().ID()*10 + it.SubGroup().Count()))
		at(2).Update(func(old int32) int32 { return old | 1<<i })
		at(4).Add(at(3).Swap(i + 1))
	})
	assert.Empty(t, out.Findings)
	assert.Equal(t, []int32{-11, 112, 1<<12 - 1, 12, 66}, words(t, x))
}

func TestGroupsThatWaitInVainShareOneBudget(t *testing.T) {
	l := linear(1<<20, 1)
	l.StepBudget = 1 << 20
	zeros(t, l, 1)
	out := run(l, func(_ *kernel.Item, a one) {
		for kernel.AtomicAt(a.X, 0, kernel.Relaxed).Load() == 0 {
			continue
		}
	})
	assert.Equal(t, []finding.Kind{finding.Hang}, kinds(out))
}

type byteCounter int

func (c *byteCounter) Write(p []byte) (int, error) {
	*c += byteCounter(len(p))
	return len(p), nil
}

func TestOutputHasALimit(t *testing.T) {
	line := strings.Repeat("x", 1<<20)
	for lines, want := range map[uint64][]finding.Kind{64: nil, 65: {finding.Unsupported}} {
		l, printed := linear(lines, 1), new(byteCounter)
		l.Output = printed
		out := run(l, func(it *kernel.Item, _ struct{}) { it.Printf("%s", line) })
		assert.Equal(t, want, kinds(out))
		assert.EqualValues(t, 64<<20, *printed)
	}
}

func TestEndlessPrintingIsAHang(t *testing.T) {
	l := linear(1, 1)
	l.StepBudget = 1 << 12
	out := run(l, func(it *kernel.Item, _ struct{}) {
		for {
			it.Printf("waiting\n")
		}
	})
	assert.Equal(t, []finding.Kind{finding.Hang}, kinds(out))
}

func TestRaceAcrossALocalBarrierSaysSo(t *testing.T) {
	const hint = "no barrier between them has the fence flag for global memory"
	for _, hinted := range []bool{true, false} {
		l := linear(4, 4)
		zeros(t, l, 4)
		out := run(l, exchange(1, func(it *kernel.Item) {
			if hinted {
				it.LocalBarrier()
			}
		}))
		require.Equal(t, []finding.Kind{finding.DataRace}, kinds(out))
		assert.Equal(t, hinted, strings.Contains(out.Findings[0].Message, hint))
	}
}

// Launches share a kernel's pool of runs, and nothing else.
func TestManyGoroutinesLaunchOneKernel(t *testing.T) {
	k := kernel.New("k", func(it *kernel.Item, a one) {
		a.X.Store(it.GlobalID(0), kernel.Scan(it.Group(), int32(1), kernel.Sum))
		a.X.Load(it.GlobalID(0) ^ 8) // from the other work-group
	})
	outcomes := make([]launch.Outcome, 64)
	var launches sync.WaitGroup
	for i := range outcomes {
		l := linear(16, 8)
		x := zeros(t, l, 16)
		launches.Go(func() {
			k.Run(l, &outcomes[i])
			assert.Equal(t, []int32{1, 2, 3, 4, 5, 6, 7, 8}, words(t, x)[8:])
		})
	}
	launches.Wait()
	require.Equal(t, []finding.Kind{finding.DataRace}, kinds(outcomes[0]))
	for _, out := range outcomes {
		assert.Equal(t, outcomes[0].Findings, out.Findings)
	}
}

func exchange(partner int, wait func(*kernel.Item)) func(*kernel.Item, one) {
	return func(it *kernel.Item, a one) {
		a.X.Store(it.GlobalID(0), 1)
		wait(it)
		a.X.Load(it.GlobalID(0) ^ partner)
	}
}

// message has the last work-item pass a word to the first.
func message(send, receive kernel.Order, fence bool) func(*kernel.Item, one) {
	return func(it *kernel.Item, a one) {
		switch it.GlobalID(0) {
		case 15:
			a.X.Store(1, 42)
			if fence {
				it.Fence(kernel.Release)
			}
			kernel.AtomicAt(a.X, 0, send).Store(1)
		case 0:
			for kernel.AtomicAt(a.X, 0, receive).Load() == 0 {
				continue
			}
			if fence {
				it.Fence(kernel.Acquire)
			}
			a.X.Load(1)
		}
	}
}

// relay has the first work-group pass a word to the second, by a relaxed flag between barriers.
func relay(fence func(*kernel.Item)) func(*kernel.Item, one) {
	return func(it *kernel.Item, a one) {
		flag := kernel.AtomicAt(a.X, 0, kernel.Relaxed)
		switch it.GlobalID(0) {
		case 1:
			a.X.Store(1, 42)
		case 8:
			for flag.Load() == 0 {
				continue
			}
			fence(it)
		}
		it.Barrier()
		switch it.GlobalID(0) {
		case 0:
			fence(it)
			flag.Store(1)
		case 9:
			a.X.Load(1)
		}
	}
}

func TestVerdicts(t *testing.T) {
	subBarrier := func(it *kernel.Item) { it.SubGroup().Barrier() }
	for name, c := range map[string]struct {
		want finding.Kind
		body func(*kernel.Item, one)
	}{
		"past the end":           {finding.OutOfBounds, func(it *kernel.Item, a one) { a.X.Store(it.GlobalID(0)+1, 0) }},
		"index that wraps":       {finding.OutOfBounds, func(_ *kernel.Item, a one) { a.X.Load(1 << 62) }},
		"null pointer":           {finding.OutOfBounds, func(it *kernel.Item, _ one) { kernel.At[int32](it, 0).Load(0) }},
		"shuffle from nobody":    {finding.OutOfBounds, func(it *kernel.Item, _ one) { kernel.Broadcast(it.SubGroup(), 1, 4) }},
		"broadcasts differ":      {finding.BarrierDivergence, func(it *kernel.Item, _ one) { kernel.Broadcast(it.Group(), 1, it.LocalID(0)%2) }},
		"shuffles differ":        {"", func(it *kernel.Item, _ one) { kernel.Shuffle(it.Group(), 1, it.LocalID(0)%2) }},
		"broadcast by sub-group": {"", func(it *kernel.Item, _ one) { kernel.Broadcast(it.SubGroup(), 1, it.SubGroup().ID()) }},
		"different values":       {finding.DataRace, func(it *kernel.Item, a one) { a.X.Store(0, int32(it.GlobalID(0))) }},
		"same value":             {"", func(_ *kernel.Item, a one) { a.X.Store(0, 1) }},
		"same value, then read":  {finding.DataRace, func(_ *kernel.Item, a one) { a.X.Store(0, 1); a.X.Load(0) }},
		"no barrier":             {finding.DataRace, exchange(1, func(*kernel.Item) {})},
		"barrier":                {"", exchange(4, (*kernel.Item).Barrier)},
		"barrier, other group":   {finding.DataRace, exchange(8, (*kernel.Item).Barrier)},
		"barrier, wrong fence":   {finding.DataRace, exchange(1, (*kernel.Item).LocalBarrier)},
		"sub-group barrier":      {"", exchange(1, subBarrier)},
		"beyond the sub-group":   {finding.DataRace, exchange(4, subBarrier)},
		"release and acquire":    {"", message(kernel.Release, kernel.Acquire, false)},
		"fences":                 {"", message(kernel.Relaxed, kernel.Relaxed, true)},
		"barriers as fences":     {finding.DataRace, relay(func(*kernel.Item) {})},
		"barriers and fences":    {"", relay(func(it *kernel.Item) { it.Fence(kernel.AcquireRelease) })},
		"relaxed flag":           {finding.DataRace, message(kernel.Relaxed, kernel.Acquire, false)},
		"atomics":                {"", func(_ *kernel.Item, a one) { kernel.AtomicAt(a.X, 0, kernel.Relaxed).Add(1) }},
		"atomic against a plain": {finding.DataRace, func(_ *kernel.Item, a one) { kernel.AtomicAt(a.X, 0, kernel.Relaxed).Add(a.X.Load(0) + 1) }},
		"write after a release": {finding.DataRace, func(it *kernel.Item, a one) {
			kernel.AtomicAt(a.X, 0, kernel.AcquireRelease).Add(1)
			a.X.Store(1, int32(it.GlobalID(0)))
		}},
		"lock": {"", func(_ *kernel.Item, a one) {
			lock := kernel.AtomicAt(a.X, 0, kernel.AcquireRelease)
			for !lock.CompareAndSwap(0, 1) {
				continue
			}
			a.X.Store(1, a.X.Load(1)+1)
			lock.Store(0)
		}},
		"barrier over all groups": {"", exchangeAcrossGroups},
		"early return": {finding.BarrierDivergence, func(it *kernel.Item, _ one) {
			if it.LocalID(0) != 3 {
				it.Barrier()
			}
		}},
		"panic": {finding.Panic, func(it *kernel.Item, _ one) {
			if it.LocalID(0) == 3 {
				panic("boom")
			}
			it.Barrier()
		}},
		"endless poll": {finding.Hang, func(_ *kernel.Item, a one) {
			for kernel.AtomicAt(a.X, 0, kernel.Relaxed).Load() == 0 {
				continue
			}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { // fails if a coroutine is left behind
				l := linear(16, 8)
				l.StepBudget = 1 << 20
				zeros(t, l, 16)
				out := run(l, c.body)
				if c.want == "" {
					assert.Empty(t, out.Findings)
					return
				}
				require.Equal(t, []finding.Kind{c.want}, kinds(out), out.Findings)
				assert.Contains(t, out.Findings[0].Error(), "kernel_test.go:")
				assert.Equal(t, c.want == finding.Panic || c.want == finding.Hang, out.Failed)
			})
		})
	}
}

func exchangeAcrossGroups(it *kernel.Item, a one) {
	mine := 1 + it.GroupID(0)*4 + it.LocalID(0)%4
	a.X.Store(mine, 7)
	it.Barrier()
	if arrived := kernel.AtomicAt(a.X, 0, kernel.AcquireRelease); it.LocalID(0) == 0 {
		for arrived.Add(1); arrived.Load() < 2; {
			continue
		}
	}
	it.Barrier()
	a.X.Load(9 - mine)
}

func TestReportNamesBothLinesAndFoldsRepeats(t *testing.T) {
	l := linear(100_000, 100)
	zeros(t, l, 4)
	_, _, line, _ := runtime.Caller(0)
	out := run(l, func(it *kernel.Item, a one) {
		if it.GlobalID(0) == 0 {
			a.X.Store(2, 1)
		}
		a.X.Load(2)
	})
	require.Len(t, out.Findings, 1)
	f := out.Findings[0]
	assert.Equal(t, "kernel k: read at offset 8 of usm#1 races with another work-item's write", f.Message)
	assert.Equal(t, 99_998, f.Repeats)
	assert.Equal(t, "read by work-item (1) of group (0)", f.Notes[0].Text)
	assert.Equal(t, []int{line + 5, line + 3}, []int{f.Notes[0].Stack[0].Line, f.Notes[1].Stack[0].Line})
}

func TestLateFaultStillHasItsLine(t *testing.T) {
	l := linear(40_000, 100)
	zeros(t, l, 39_999)
	out := run(l, func(it *kernel.Item, a one) { a.X.Load(it.GlobalID(0)) })
	require.Len(t, out.Findings, 1)
	assert.Contains(t, out.Findings[0].Notes[0].Stack[0].File, "kernel_test.go")
}

func TestUninitializedBytesMayBeCopiedButNotLoaded(t *testing.T) {
	l := linear(1, 1)
	fresh(t, l, 1)
	y := zeros(t, l, 1)
	assert.Empty(t, run(l, func(_ *kernel.Item, a struct{ X, Y ints }) { kernel.Copy(a.Y, 0, a.X, 0) }).Findings)
	_, origin := y.Uninitialized()
	assert.NotNil(t, origin)
	out := run(l, func(_ *kernel.Item, a struct{ X, Y ints }) { a.Y.Load(0) })
	assert.Equal(t, []finding.Kind{finding.Uninitialized}, kinds(out))

	kernel.Declare("k").Run(l, &out)
	assert.Empty(t, run(l, func(_ *kernel.Item, a struct{ X, Y ints }) { a.Y.Load(0) }).Findings)
}

func TestViewsAndFreedMemory(t *testing.T) {
	l := linear(1, 1)
	whole := zeros(t, l, 8)
	part, _ := whole.Sub(8, 8)
	l.Args[0] = launch.Arg{Kind: launch.Pointer, View: part, Owner: memory.Label("mem#2")}
	body := func(_ *kernel.Item, a one) { a.X.Store(1, a.X.Load(0)+5); a.X.Store(2, 6) }
	out := run(l, body)
	require.Len(t, out.Findings, 1)
	assert.Equal(t, "kernel k: write of 4 bytes at offset 8 of mem#2, which has 8 bytes", out.Findings[0].Message)
	assert.Equal(t, []int32{0, 0, 0, 5, 0, 0, 0, 0}, words(t, whole))
	assert.Equal(t, []launch.Footprint{{
		Block: whole.Block, Read: memory.SetOf(memory.Range{Start: 8, End: 12}), Written: memory.SetOf(memory.Range{Start: 12, End: 16}),
	}}, out.Footprint)

	l.Args[0] = launch.Arg{Kind: launch.Pointer, Address: whole.Address() + 2}
	assert.Contains(t, kinds(run(l, body)), finding.Misaligned)
	l.Space.Free(whole.Block)
	assert.Contains(t, kinds(run(l, body)), finding.UseAfterFree)
}

func TestGoexitLeavesNothingBehind(t *testing.T) {
	for _, quitter := range []int{0, 2} {
		synctest.Test(t, func(t *testing.T) {
			var out launch.Outcome
			go kernel.New("k", func(it *kernel.Item, _ struct{}) {
				it.Barrier()
				if it.LocalID(0) == quitter {
					runtime.Goexit()
				}
				it.Barrier()
			}).Run(linear(4, 4), &out)
			synctest.Wait()
			assert.True(t, out.Failed)
			assert.Equal(t, []finding.Kind{finding.Panic}, kinds(out))
		})
	}
}

func TestProgramState(t *testing.T) {
	table := kernel.NewDeviceGlobal[int32]("table", 2)
	k := kernel.New("k", func(it *kernel.Item, _ struct{}) {
		table.In(it).Store(0, kernel.SpecConstant[int32](it, 1, 5))
		table.In(it).Store(1, kernel.SpecConstant[int32](it, 2, 5))
		it.Printf("%d elements", table.In(it).Len())
	}, table)
	assert.Equal(t, []launch.Global{{Name: "table", Size: 8}}, k.Info().Globals)

	var printed strings.Builder
	l, view := linear(1, 1), memory.Scratch(8, memory.Label("table")).View()
	l.Globals, l.Constants, l.Output = map[string]memory.View{"table": view}, map[uint32][]byte{2: {9, 0, 0, 0}}, &printed
	k.Run(l, new(launch.Outcome))
	assert.Equal(t, []int32{5, 9}, words(t, view))
	assert.Equal(t, "2 elements", printed.String())
}

func TestAnnotations(t *testing.T) {
	var events []itt.Event
	l := linear(2, 2)
	zeros(t, l, 2)
	l.ITT = func(e itt.Event) { events = append(events, e) }
	body := func(it *kernel.Item, a one) {
		it.Barrier()
		if it.LocalID(0) == 1 {
			kernel.AtomicAt(a.X, 1, kernel.Acquire).Add(1)
			kernel.SyncAcquired(a.X, 1)
			kernel.SyncReleasing(a.X, 1)
		}
	}
	run(l, body)
	assert.Empty(t, events)

	l.Constants = map[uint32][]byte{itt.SpecConstantID: {1}}
	run(l, body)
	var order []itt.Kind
	for _, e := range events {
		order = append(order, e.Kind)
	}
	require.Equal(t, []itt.Kind{
		itt.Start, itt.Barrier, itt.Start, itt.Barrier, itt.Resume, itt.Finish,
		itt.Resume, itt.AtomicStart, itt.AtomicFinish, itt.SyncAcquired, itt.SyncReleasing, itt.Finish,
	}, order)
	assert.Equal(t, itt.Event{Kind: itt.AtomicStart, Kernel: "k", Item: 1, Object: "usm#1", Offset: 4, Op: itt.Update, Order: itt.Acquire}, events[7])
}
