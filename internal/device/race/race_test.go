package race_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/race"
)

type machine struct {
	*graph.Graph
	history *race.History
	// races holds the IDs of each pair in the order they ran, and ran those of all commands.
	races [][2]uint64
	ran   []uint64
}

func newMachine(schedule graph.Schedule) *machine {
	g := graph.New(graph.Config{Schedule: schedule})
	return &machine{Graph: g, history: race.NewHistory(g, func(*graph.Command) race.Label { return race.Label{} })}
}

type command struct {
	graph.Command
	machine *machine
	access  race.Access
}

// An access of one of these sizes stands for one to every eighth of its bytes.
const combSize, shortCombSize = 300, 20

func rangesOf(a race.Access) (ranges []memory.Range) {
	if size := a.End - a.Start; size != combSize && size != shortCombSize {
		return []memory.Range{{Start: a.Start, End: a.End}}
	}
	for at := a.Start; at < a.End; at += 8 {
		ranges = append(ranges, memory.Range{Start: at, End: at + 1})
	}
	return ranges
}

func overlap(a, b race.Access) bool {
	others := rangesOf(b)
	return slices.ContainsFunc(rangesOf(a), func(x memory.Range) bool {
		return slices.ContainsFunc(others, func(y memory.Range) bool { return max(x.Start, y.Start) < min(x.End, y.End) })
	})
}

func (c *command) Run(error) (uint64, error) {
	c.machine.ran = append(c.machine.ran, c.ID())
	// The blocks of different accesses overlap, as the host's may.
	block, offsets := memory.Range{Start: c.access.Start % 24, End: c.access.End}, c.access
	offsets.Start, offsets.End = offsets.Start-block.Start, offsets.End-block.Start
	for _, r := range c.machine.history.RecordAll(nil, &c.Command, block, memory.SetOf(rangesOf(offsets)...), c.access.Mode, nil) {
		c.machine.races = append(c.machine.races, [2]uint64{r.With.ID(), c.ID()})
	}
	return 1, nil
}

func (m *machine) submit(q *graph.Queue, access race.Access, s graph.Submission, after ...*graph.Command) *graph.Command {
	c := &command{machine: m, access: access}
	s.Task = c
	q.Submit(&c.Command, &s, after...)
	return &c.Command
}

func conflict(a, b race.Access) bool {
	either := func(x, y race.Mode) bool { return a.Mode == x || a.Mode == y || b.Mode == x || b.Mode == y }
	return either(race.Write, race.AtomicWrite) && either(race.Read, race.Write) && overlap(a, b)
}

// model is happens-before worked out the slow way, with a set for each command.
type model struct {
	commands []*graph.Command
	accesses []race.Access
	past     []map[int]bool
	seen     map[int]bool
}

type modelQueue struct {
	*graph.Queue
	inOrder           bool
	members, barriers []int
}

func (o *model) addPast(to map[int]bool, commands ...int) {
	for _, c := range commands {
		to[c] = true
		for p := range o.past[c] {
			to[p] = true
		}
	}
}

func drawAccess(t *rapid.T) race.Access {
	start := rapid.Uint64Range(0, 40).Draw(t, "start")
	return race.Access{
		Start: start, End: start + rapid.SampledFrom([]uint64{1, combSize, shortCombSize, 3, 0, 7, 12, 200}).Draw(t, "size"),
		Mode: rapid.SampledFrom([]race.Mode{race.Read, race.Read, race.AtomicRead, race.AtomicWrite, race.Write}).Draw(t, "mode"),
	}
}

func (o *model) submit(t *rapid.T, m *machine, q *modelQueue, access race.Access) {
	s := graph.Submission{Join: rapid.IntRange(0, 6).Draw(t, "join") == 6, Barrier: rapid.IntRange(0, 6).Draw(t, "barrier") == 6}
	var after []*graph.Command
	n, past := len(o.commands), map[int]bool{}
	for p := range o.seen {
		past[p] = true
	}
	if n > 0 {
		for _, back := range rapid.SliceOfN(rapid.IntRange(1, n), 0, 3).Draw(t, "after") {
			after = append(after, o.commands[n-back])
			o.addPast(past, n-back)
		}
	}
	o.addPast(past, q.barriers...)
	if s.Join || q.inOrder {
		o.addPast(past, q.members...)
	}
	q.members = append(q.members, n)
	if s.Barrier {
		q.barriers = append(q.barriers, n)
	}
	o.commands, o.accesses, o.past = append(o.commands, m.submit(q.Queue, access, s, after...)), append(o.accesses, access), append(o.past, past)
}

// fragment may give a wide read enough segments to become a scattered access.
func (o *model) fragment(t *rapid.T, m *machine, q *modelQueue) {
	for at := range rapid.SampledFrom([]uint64{0, 40}).Draw(t, "fragments") {
		o.submit(t, m, q, race.Access{Start: 100 + at, End: 101 + at, Mode: race.Write})
	}
}

func TestAgreesWithTheSlowModel(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		m := newMachine(rapid.SampledFrom([]graph.Schedule{
			{}, {Eager: true}, {Random: rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))},
		}).Draw(t, "schedule"))
		var queues []*modelQueue
		for _, inOrder := range rapid.SliceOfN(rapid.Bool(), 1, 4).Draw(t, "inOrder") {
			queues = append(queues, &modelQueue{Queue: m.NewQueue(inOrder), inOrder: inOrder})
		}
		o := &model{seen: map[int]bool{}}
		o.fragment(t, m, queues[0])
		for range rapid.IntRange(1, 120).Draw(t, "steps") {
			q := queues[rapid.IntRange(0, len(queues)-1).Draw(t, "queue")]
			switch step := rapid.IntRange(0, 15).Draw(t, "step"); {
			case step == 15:
				require.NoError(t, q.Finish(nil))
				o.addPast(o.seen, q.members...)
			case step == 14 && len(o.commands) > 0:
				c := rapid.IntRange(0, len(o.commands)-1).Draw(t, "wait")
				require.NoError(t, m.Wait(nil, o.commands[c]))
				o.addPast(o.seen, c)
			default:
				o.submit(t, m, q, drawAccess(t))
			}
		}
		m.Flush()

		var racy [][2]uint64
		for c := range o.commands {
			for p := range c {
				if m.Ordered(o.commands[p], o.commands[c]) != o.past[c][p] {
					t.Fatalf("command %d after command %d: want %v", c+1, p+1, o.past[c][p])
				}
				if !o.past[c][p] && conflict(o.accesses[p], o.accesses[c]) {
					racy = append(racy, [2]uint64{uint64(p + 1), uint64(c + 1)})
				}
			}
		}
		// A race may hide later ones on the same bytes, but the first is always found.
		for i, c := range m.ran {
			if slices.ContainsFunc(m.ran[:i], func(p uint64) bool { return slices.Contains(racy, [2]uint64{min(p, c), max(p, c)}) }) {
				require.NotEmpty(t, m.races)
				assert.Equal(t, c, m.races[0][1])
				break
			}
		}
		for _, pair := range m.races {
			slices.Sort(pair[:])
			assert.True(t, slices.Contains(racy, pair), "false race %v", pair)
		}
	})
}

func TestFindsTheOneReaderLeftOutOfThousands(t *testing.T) {
	t.Parallel()
	for _, missing := range []int{0, 1500, 2999} {
		m := newMachine(graph.Schedule{})
		q := m.NewQueue(false)
		var readers []*graph.Command
		for range 3000 {
			readers = append(readers, m.submit(q, race.Access{End: 8}, graph.Submission{}))
		}
		writer := m.submit(q, race.Access{Start: 7, End: 9, Mode: race.Write}, graph.Submission{}, slices.Delete(readers, missing, missing+1)...)
		m.Flush()
		assert.Equal(t, [][2]uint64{{uint64(missing + 1), writer.ID()}}, m.races)
	}
}

func TestKeepsAWitnessOfNamelessReaders(t *testing.T) {
	t.Parallel()
	m := newMachine(graph.Schedule{})
	q := m.NewQueue(false)
	read := func() {
		for range 3000 {
			m.submit(q, race.Access{End: 8}, graph.Submission{}).Forget()
		}
	}
	read()
	marker := m.submit(q, race.Access{}, graph.Submission{Join: true})
	read()
	m.submit(q, race.Access{End: 8, Mode: race.Write}, graph.Submission{}, marker)
	m.Flush()
	require.NotEmpty(t, m.races)
	for _, pair := range m.races {
		assert.Greater(t, pair[0], marker.ID())
	}
}

func scatter(m *machine, q *graph.Queue, from, to int) {
	for i := uint64(from); i < uint64(to); i++ {
		m.submit(q, race.Access{Start: i, End: i + 1, Mode: race.Write}, graph.Submission{}).Forget()
	}
}

func TestRepeatedWideReadsMeetTheWritesBetweenThem(t *testing.T) {
	t.Parallel()
	for _, waits := range []bool{false, true} {
		m := newMachine(graph.Schedule{Eager: true})
		q, whole := m.NewQueue(true), race.Access{End: 100}
		scatter(m, q, 0, 100)
		read := m.submit(q, whole, graph.Submission{})
		write := m.submit(m.NewQueue(true), race.Access{Start: 50, End: 51, Mode: race.Write}, graph.Submission{}, read)
		if waits {
			m.submit(q, whole, graph.Submission{}, write)
			assert.Empty(t, m.races)
		} else {
			again := m.submit(q, whole, graph.Submission{})
			assert.Equal(t, [][2]uint64{{write.ID(), again.ID()}}, m.races)
		}
	}
}

func TestStandInsKeepRacesExactToTheByte(t *testing.T) {
	t.Parallel()
	const half = 10_000
	for _, schedule := range []graph.Schedule{{}, {Eager: true}} {
		for _, inOrder := range []bool{false, true} {
			for _, finish := range []bool{false, true} {
				m := newMachine(schedule)
				q, other := m.NewQueue(inOrder), m.NewQueue(false)
				scatter(m, q, 0, half)
				var after []*graph.Command
				if finish {
					require.NoError(t, q.Finish(nil))
				} else {
					after = append(after, m.submit(q, race.Access{}, graph.Submission{Join: true}))
				}
				scatter(m, q, half, 3*half)
				m.submit(other, race.Access{End: half}, graph.Submission{}, after...)
				m.Flush()
				assert.Empty(t, m.races)
				m.submit(other, race.Access{Start: half, End: half + 1}, graph.Submission{}, after...)
				m.Flush()
				assert.Len(t, m.races, 1)
			}
		}
	}
}

// shapes are race-free programs of n commands that the host never waits for.
var shapes = map[string]func(m *machine, n int){
	"in-order": func(m *machine, n int) {
		q := m.NewQueue(true)
		for i := range n {
			m.submit(q, race.Access{End: 64, Mode: race.Mode(i % 4)}, graph.Submission{})
		}
	},
	"scattered in order": func(m *machine, n int) { scatter(m, m.NewQueue(true), 0, n) },
	"scattered":          func(m *machine, n int) { scatter(m, m.NewQueue(false), 0, n) },
	"readers": func(m *machine, n int) {
		q := m.NewQueue(false)
		for range n {
			m.submit(q, race.Access{End: 64}, graph.Submission{}).Forget()
		}
	},
	"fork-join": func(m *machine, n int) {
		q := m.NewQueue(false)
		var joined []*graph.Command
		for range n / 9 {
			var forks []*graph.Command
			for i := range uint64(8) {
				forks = append(forks, m.submit(q, race.Access{Start: i, End: i + 1, Mode: race.Write}, graph.Submission{}, joined...))
			}
			joined = []*graph.Command{m.submit(q, race.Access{End: 8}, graph.Submission{}, forks...)}
		}
	},
	"barriers": func(m *machine, n int) {
		q := m.NewQueue(false)
		for i := range uint64(n) {
			fence := i%100 == 0
			m.submit(q, race.Access{Start: i % 100, End: i%100 + 1, Mode: race.Write}, graph.Submission{Join: fence, Barrier: fence})
		}
	},
	"columns": func(m *machine, n int) {
		q := m.NewQueue(true)
		for i := range uint64(n) {
			m.submit(q, race.Access{Start: i * 24, End: i*24 + combSize, Mode: race.Mode(i % 4)}, graph.Submission{}).Forget()
		}
	},
	"ping-pong": func(m *machine, n int) {
		queues := []*graph.Queue{m.NewQueue(true), m.NewQueue(false)}
		var last []*graph.Command
		for i := range n {
			last = []*graph.Command{m.submit(queues[i%2], race.Access{End: 8, Mode: race.Write}, graph.Submission{}, last...)}
		}
	},
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryStaysFlat(t *testing.T) {
	for name, shape := range shapes {
		before := liveHeap()
		m := newMachine(graph.Schedule{})
		shape(m, 40_000)
		assert.Less(t, liveHeap()-before, int64(5<<20), name)
		m.Flush()
		assert.Empty(t, m.races, name)
	}
}

func BenchmarkShapes(b *testing.B) {
	for name, shape := range shapes {
		for _, n := range []int{1000, 1_000_000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for b.Loop() {
					m := newMachine(graph.Schedule{})
					shape(m, n)
					m.Flush()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/command")
			})
		}
	}
}
