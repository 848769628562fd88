package handles_test

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/handles"
)

func lookup(t require.TestingT, table *handles.Table, h handles.Handle) *handles.Object {
	o, err := table.Lookup(h, h.Kind())
	require.NoError(t, err)
	return o
}

func TestBadHandlesAreToldApart(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	released := table.New(handles.Context)
	require.NoError(t, table.Release(released, handles.Context))

	for _, c := range []struct {
		handle  handles.Handle
		cause   error
		message string
	}{
		{0, handles.ErrNull, "the context is the null handle"},
		{42, handles.ErrMadeUp, "0x2a, given as the context, was never handed out"},
		{released + 1, handles.ErrMadeUp, "context#2, given as the context, was never handed out"},
		{table.New(handles.Queue), handles.ErrWrongKind, "queue#1, given as the context, is of another kind"},
		{handles.NewTable().New(handles.Context), handles.ErrForeign, "context#1 belongs to another mock"},
		{released, handles.ErrReleased, "context#1 was already released"},
	} {
		_, err := table.Lookup(c.handle, handles.Context)
		assert.ErrorIs(t, err, c.cause)
		assert.EqualError(t, err, c.message)
		assert.ErrorIs(t, table.Retain(c.handle, handles.Context), c.cause)
		assert.ErrorIs(t, table.Release(c.handle, handles.Context), c.cause)
		assert.Nil(t, table.Peek(c.handle, handles.Context))
	}
}

func TestPayloads(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	data := []byte("abc")
	wrapped := lookup(t, table, table.New(handles.Mem, handles.WithData(data)))
	data[0] = 'x'

	assert.Equal(t, []byte("xbc"), wrapped.Payload())
	assert.Equal(t, make([]byte, 5), lookup(t, table, table.New(handles.Mem, handles.WithSize(5))).Payload())
	assert.Nil(t, lookup(t, table, table.New(handles.Mem)).Payload())
}

func TestChildKeepsItsParentAlive(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	var died []string
	note := handles.WithFinalizer(func(o *handles.Object) { died = append(died, o.String()) })
	program := table.New(handles.Program, note)
	kernel := table.New(handles.Kernel, note, handles.WithParent(program))

	require.NoError(t, table.Release(program, handles.Program))
	assert.Empty(t, died)
	assert.ErrorIs(t, table.Retain(program, handles.Program), handles.ErrReleased, "its owner let it go")

	assert.Equal(t, program, lookup(t, table, kernel).Parent().Lend())
	assert.Zero(t, lookup(t, table, program).RefCount(), "a query handed it out again")
	assert.ErrorIs(t, table.Release(program, handles.Program), handles.ErrReleased)

	require.NoError(t, table.Release(kernel, handles.Kernel))
	assert.Equal(t, []string{"kernel#1", "program#1"}, died)
	assert.ErrorIs(t, table.Retain(program, handles.Program), handles.ErrReleased)
	assert.PanicsWithValue(t, "handles: WithParent: program#1 was already released", func() {
		table.New(handles.Kernel, handles.WithParent(program))
	})
}

func TestPinnedObjectsNeitherDieNorLeak(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	device := table.New(handles.Device)
	lookup(t, table, device).Pin()
	assert.Empty(t, table.Live())
	for range 3 {
		require.NoError(t, table.Release(device, handles.Device))
	}
	assert.Zero(t, lookup(t, table, device).RefCount())
}

func TestValuesComeBackOnlyOnRequest(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	cycle := func() handles.Handle {
		h := table.New(handles.Event)
		require.NoError(t, table.Release(h, handles.Event))
		return h
	}
	first := cycle()
	assert.NotEqual(t, first, cycle())

	table.ReuseValues()
	stale := cycle()
	assert.Equal(t, stale, table.New(handles.Event, handles.WithSize(1)))
	assert.Len(t, lookup(t, table, stale).Payload(), 1)
}

func TestSitesAreKeptForTheRecentDead(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	var all []handles.Handle
	for range 20_000 {
		h := table.New(handles.Event)
		require.NoError(t, table.Release(h, handles.Event))
		all = append(all, h)
	}

	var bad *handles.Error
	require.ErrorAs(t, table.Retain(all[len(all)-500], handles.Event), &bad)
	made, released := bad.Made.Frames(), bad.Released.Frames()
	require.Len(t, made, 1)
	assert.Equal(t, "handles_test.TestSitesAreKeptForTheRecentDead", made[0].Function)
	assert.Equal(t, made[0].Line+1, released[0].Line)

	require.ErrorAs(t, table.Retain(all[0], handles.Event), &bad)
	assert.ErrorIs(t, bad, handles.ErrReleased)
	assert.True(t, bad.Made.IsZero())
}

func TestRetainNeverRevives(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	for range 500 {
		var finalized atomic.Int32
		h := table.New(handles.Queue, handles.WithFinalizer(func(*handles.Object) { finalized.Add(1) }))
		var wg sync.WaitGroup
		for range 4 {
			wg.Go(func() {
				if table.Retain(h, handles.Queue) == nil {
					assert.Zero(t, finalized.Load())
					assert.NoError(t, table.Release(h, handles.Queue))
				}
			})
		}
		require.NoError(t, table.Release(h, handles.Queue))
		wg.Wait()
		require.EqualValues(t, 1, finalized.Load())
	}
}

// Bursts of thousands make the table grow, overflow and forget.
func TestTableAgreesWithAMapOfCounts(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		table := handles.NewTable()
		if rapid.Bool().Draw(t, "reuse") {
			table.ReuseValues()
		}
		live := map[handles.Handle]bool{}
		for range rapid.IntRange(1, 6).Draw(t, "bursts") {
			kind := handles.Kind(rapid.IntRange(int(handles.Context), int(handles.Event)).Draw(t, "kind"))
			keepEvery := rapid.IntRange(1, 9).Draw(t, "keep every")
			for i := range rapid.SampledFrom([]int{1, 20, 700}).Draw(t, "count") {
				h := table.New(kind)
				if live[h] {
					t.Fatalf("%v was handed out while alive", h)
				}
				live[h] = i%keepEvery == 0
				if !live[h] && table.Release(h, kind) != nil {
					t.Fatalf("%v could not be released", h)
				}
			}
		}
		for h, isLive := range live {
			if _, err := table.Lookup(h, h.Kind()); isLive != (err == nil) {
				t.Fatalf("%v: live is %v, but Lookup gave %v", h, isLive, err)
			}
		}
		maps.DeleteFunc(live, func(_ handles.Handle, isLive bool) bool { return !isLive })
		var listed []handles.Handle
		for _, o := range table.Live() {
			listed = append(listed, o.Handle())
		}
		slices.Sort(listed)
		assert.Equal(t, slices.Sorted(maps.Keys(live)), listed)
	})
}

func Example() {
	table := handles.NewTable()
	context := table.New(handles.Context, handles.WithFinalizer(func(o *handles.Object) {
		fmt.Println(o, "died")
	}))
	queue := table.New(handles.Queue, handles.WithParent(context))

	fmt.Println(table.Release(context, handles.Context))
	fmt.Println(table.Release(queue, handles.Queue))
	fmt.Println(table.Retain(queue, handles.Queue))
	// Output:
	// <nil>
	// context#1 died
	// <nil>
	// queue#1 was already released
}
