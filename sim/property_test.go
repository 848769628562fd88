package sim_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

const (
	planMemory = 48
	planQueues = 4 // of which the odd ones are out of order
)

// An operation writes size bytes at dst. It fills them, increments them, or copies
// them from src.
type operation struct {
	kind           ur.Command
	queue          int
	dst, src, size int
	// after holds the operations that it waits for, and hostAfter those that the
	// host waits for first. None is implied by another, or by the queue.
	after, hostAfter []int
}

func (o operation) conflicts(other operation) bool {
	overlap := func(a, b int) bool { return a < b+other.size && b < a+o.size }
	return overlap(o.dst, other.dst) || overlap(o.dst, other.src) || overlap(o.src, other.dst)
}

// drawPlan returns a program with just the dependencies that it needs.
func drawPlan(t *rapid.T) []operation {
	plan := make([]operation, rapid.IntRange(2, 30).Draw(t, "length"))
	// The sets hold one bit for each operation.
	pasts, seen := make([]uint64, len(plan)), uint64(0)
	for i := range plan {
		o := &plan[i]
		o.kind = rapid.SampledFrom([]ur.Command{ur.CommandUSMFill, ur.CommandUSMMemcpy, ur.CommandKernelLaunch}).Draw(t, "kind")
		o.queue, o.size = rapid.IntRange(0, planQueues-1).Draw(t, "queue"), rapid.IntRange(1, 12).Draw(t, "size")
		o.dst = rapid.IntRange(0, planMemory-o.size).Draw(t, "dst")
		o.src = o.dst
		if o.kind == ur.CommandUSMMemcpy {
			isLegal := func(src int) bool { return src == o.dst || max(src-o.dst, o.dst-src) >= o.size }
			o.src = rapid.IntRange(0, planMemory-o.size).Filter(isLegal).Draw(t, "src")
		}
		past := seen
		for j, earlier := range plan[:i] {
			if earlier.queue == o.queue && o.queue%2 == 0 {
				past |= pasts[j]
			}
		}
		onHost := rapid.IntRange(0, 4).Draw(t, "onHost") == 4
		for j, earlier := range slices.Backward(plan[:i]) {
			switch {
			case past&(1<<j) != 0 || !o.conflicts(earlier):
				continue
			case onHost:
				o.hostAfter, seen = append(o.hostAfter, j), seen|pasts[j]
			default:
				o.after = append(o.after, j)
			}
			past |= pasts[j]
		}
		pasts[i] = past | 1<<i
	}
	return plan
}

func expected(plan []operation) []byte {
	data := counting(planMemory)
	for i, o := range plan {
		dst := data[o.dst:][:o.size]
		switch o.kind {
		case ur.CommandUSMFill:
			copy(dst, repeated(byte(i), o.size))
		case ur.CommandUSMMemcpy:
			copy(dst, data[o.src:])
		default:
			for j := range dst {
				dst[j]++
			}
		}
	}
	return data
}

type outcome struct {
	Data     []byte
	Timeline []sim.Completed
	Findings []finding.Finding
}

func runPlan(t *rapid.T, plan []operation, schedule sim.Schedule) (out outcome) {
	r := rigOn(t, urmock.Open(urmock.WithSchedule(schedule)))
	r.Sim.Observe(func(c sim.Completed) { out.Timeline = append(out.Timeline, c) })
	memory, k := r.deviceMemory(planMemory), r.kernelOf(increment)
	r.ok(r.EnqueueUSMMemcpy(r.queue, true, memory, ur.PtrTo(counting(planMemory)), planMemory, nil, nil))
	queues := []ur.Queue{r.newQueue(0), r.newQueue(outOfOrder), r.newQueue(0), r.newQueue(outOfOrder)}
	var events []ur.Event
	for i, o := range plan {
		var after []ur.Event
		for _, j := range o.after {
			after = append(after, events[j])
		}
		for _, j := range o.hostAfter {
			r.ok(r.wait(events[j]))
		}
		q, dst := queues[o.queue], memory.Add(o.dst)
		switch o.kind {
		case ur.CommandUSMFill:
			events = append(events, r.fill(q, dst, byte(i), o.size, after...))
		case ur.CommandUSMMemcpy:
			events = append(events, r.event(func(e *ur.Event) error {
				return r.EnqueueUSMMemcpy(q, false, dst, memory.Add(o.src), o.size, after, e)
			}))
		default:
			r.ok(r.KernelSetArgPointer(k, 0, nil, dst))
			events = append(events, r.launch(q, k, o.size, after...))
		}
	}
	r.ok(r.wait(events...))
	out.Data = r.download(memory, planMemory)
	_ = r.Close()
	out.Findings = r.Findings()
	return out
}

func drawSchedules(t *rapid.T) []sim.Schedule {
	newest := sim.Chosen(func(ready int) int { return ready - 1 })
	return []sim.Schedule{sim.Late(), sim.Eager(), sim.Random(rapid.Uint64().Draw(t, "seed")), newest}
}

func TestCorrectProgramsGiveTheSameDataUnderEverySchedule(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		plan := drawPlan(t)
		for _, schedule := range drawSchedules(t) {
			out := runPlan(t, plan, schedule)
			require.Empty(t, out.Findings, schedule)
			require.Equal(t, expected(plan), out.Data, schedule)
		}
	})
}

func TestRemovingANeededDependencyAlwaysGivesARace(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		plan := drawPlan(t)
		var lists []*[]int
		for i := range plan {
			lists = append(lists, &plan[i].after, &plan[i].hostAfter)
		}
		lists = slices.DeleteFunc(lists, func(list *[]int) bool { return len(*list) == 0 })
		if len(lists) == 0 {
			t.Skip("nothing depends on anything")
		}
		list := lists[rapid.IntRange(0, len(lists)-1).Draw(t, "list")]
		i := rapid.IntRange(0, len(*list)-1).Draw(t, "dependency")
		*list = slices.Delete(*list, i, i+1)
		for _, schedule := range drawSchedules(t) {
			found := runPlan(t, plan, schedule).Findings
			require.NotEmpty(t, found, schedule)
			for _, f := range found {
				require.Equal(t, finding.DataRace, f.Kind)
			}
		}
	})
}

func TestEqualSeedsGiveEqualBytes(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		plan, seed := drawPlan(t), rapid.Uint64().Draw(t, "seed")
		plan[len(plan)-1].after = nil
		var runs [2]string
		for i := range runs {
			out := runPlan(t, plan, sim.Random(seed))
			runs[i] = fmt.Sprint(out)
		}
		assert.Equal(t, runs[0], runs[1])
	})
}
