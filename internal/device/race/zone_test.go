package race_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/race"
)

// task is a command that calls a function.
type task struct {
	graph.Command
	do func(c *graph.Command)
}

func (t *task) Run(error) (uint64, error) {
	t.do(&t.Command)
	return 1, nil
}

func enqueue(q *graph.Queue, do func(c *graph.Command), after ...*graph.Command) *graph.Command {
	t := &task{do: do}
	q.Submit(&t.Command, &graph.Submission{Task: t}, after...)
	return &t.Command
}

// column returns a word of each of some rows.
func column(offset, rows, pitch uint64) memory.Set {
	var b memory.SetBuilder
	for row := range rows {
		b.Add(memory.Range{Start: offset + row*pitch, End: offset + row*pitch + 4})
	}
	return b.Set()
}

func TestABacklogChangesNoRace(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		m := newMachine(graph.Schedule{Eager: rapid.Bool().Draw(t, "eager")})
		plain := race.NewHistory(m.Graph, func(*graph.Command) race.Label { return race.Label{} })
		usual, other := m.NewQueue(true), m.NewQueue(rapid.Bool().Draw(t, "inOrder"))
		var postponed, atOnce []race.Race
		var last []*graph.Command
		for range rapid.IntRange(1, 12).Draw(t, "commands") {
			base := rapid.SampledFrom([]uint64{0, 0, 1000, 984, 2000}).Draw(t, "base")
			offsets := column(rapid.Uint64Range(0, 20).Draw(t, "offset"), rapid.SampledFrom([]uint64{2, 1, 40}).Draw(t, "rows"), 16)
			mode := race.Mode(rapid.IntRange(0, 3).Draw(t, "mode"))
			q := rapid.SampledFrom([]*graph.Queue{usual, usual, other}).Draw(t, "queue")
			last = []*graph.Command{enqueue(q, func(c *graph.Command) {
				postponed = append(postponed, m.history.RecordAll(nil, c, memory.Range{Start: base, End: base + 1000}, offsets, mode, nil)...)
				atOnce = append(atOnce, plain.RecordAtOnce(c, base, offsets, mode)...)
			}, last[:rapid.IntRange(0, len(last)).Draw(t, "waits")]...)}
		}
		m.Flush()
		require.Equal(t, atOnce, postponed)
		require.Subset(t, plain.Users(memory.Range{End: 3000}), m.history.Users(memory.Range{End: 3000}))
	})
}

func TestOrderedAccessesAreNotEntered(t *testing.T) {
	t.Parallel()
	const pitch = 1 << 12
	m := newMachine(graph.Schedule{})
	q := m.NewQueue(true)
	for i := range uint64(5000) {
		enqueue(q, func(c *graph.Command) {
			assert.Empty(t, m.history.RecordAll(nil, c, memory.Range{End: 8 * pitch}, column(i*4%pitch, 8, pitch), race.Write, nil))
		}).Forget()
		if i%1000 == 999 {
			require.NoError(t, q.Finish(nil))
			require.Zero(t, m.history.Entered())
		}
	}
}

func TestMergedBacklogsKeepRacesExactToTheByte(t *testing.T) {
	t.Parallel()
	const half, rows, pitch = 10_000, 3, 1 << 18
	block := memory.Range{End: rows * pitch}
	m := newMachine(graph.Schedule{Eager: true})
	q := m.NewQueue(true)
	var middle *graph.Command
	for i := range uint64(2 * half) {
		c := enqueue(q, func(c *graph.Command) { m.history.RecordAll(nil, c, block, column(8*i, rows, pitch), race.Write, nil) })
		if i == half-1 {
			middle = c
		} else {
			c.Forget()
		}
	}
	for i := uint64(0); i < 2*half; i += 99 {
		for _, offset := range []uint64{8*i + 4, 8 * i} {
			enqueue(m.NewQueue(true), func(c *graph.Command) {
				races := m.history.Record(nil, c, race.Access{Start: pitch + offset, End: pitch + offset + 4}, nil)
				assert.Equal(t, i >= half && offset%8 == 0, len(races) > 0, "offset %d", offset)
			}, middle)
		}
	}
	m.Flush()
}
