package trace_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/trace"
)

var seeds = flag.Uint64("seeds", 60, "how many random programs the property tests try")

// plan is the work of a program, apart from any run of it.
type plan struct {
	inOrder []bool
	steps   []step
}

// step is a kernel launch, or a barrier for all earlier steps of its queue.
type step struct {
	queue, size, value int
	memory             [2]int
	after              []int
	isBarrier          bool
}

// randomPlan has copies of one random thread, so that equal commands repeat. The threads
// share an out-of-order queue and one allocation, and each has a queue of its own.
func randomPlan(random *rand.Rand, threads, length int) plan {
	variety, allocations := 1+random.IntN(4), 1+random.IntN(length)
	thread := make([]step, length)
	for i := range thread {
		s := step{queue: random.IntN(2), size: 1 + random.IntN(variety), value: random.IntN(variety)}
		s.memory = [2]int{1 + random.IntN(allocations), random.IntN(allocations)}
		s.isBarrier = s.queue == 1 && random.IntN(8) == 0
		for range min(i, random.IntN(3)) {
			if !s.isBarrier {
				s.after = append(s.after, i-1-random.IntN(min(i, 6)))
			}
		}
		thread[i] = s
	}
	p, inOrder := plan{inOrder: []bool{false}}, random.IntN(2) == 0
	for t := range threads {
		p.inOrder = append(p.inOrder, inOrder)
		for _, s := range thread {
			s.queue *= 1 + t
			s.after = slices.Clone(s.after)
			for i := range s.after {
				s.after[i] += t * length
			}
			for i, m := range s.memory {
				if m > 0 {
					s.memory[i] += t * allocations
				}
			}
			p.steps = append(p.steps, s)
		}
	}
	return p
}

// dependencies returns what each step waits for directly, by its wait list or its queue.
func (p plan) dependencies() [][]int {
	all, unjoined, barriers := make([][]int, len(p.steps)), map[int][]int{}, map[int][]int{}
	for i, s := range p.steps {
		all[i] = slices.Concat(s.after, barriers[s.queue])
		if s.isBarrier || p.inOrder[s.queue] {
			all[i] = append(all[i], unjoined[s.queue]...)
			unjoined[s.queue], barriers[s.queue] = nil, []int{i}
		}
		unjoined[s.queue] = append(unjoined[s.queue], i)
	}
	return all
}

// orderedPairs counts the pairs of launches that happens-before orders.
func (p plan) orderedPairs() (count int) {
	past := make([]map[int]bool, len(p.steps))
	for i, direct := range p.dependencies() {
		past[i] = map[int]bool{}
		for _, earlier := range direct {
			for launch := range past[earlier] {
				past[i][launch] = true
			}
			if !p.steps[earlier].isBarrier {
				past[i][earlier] = true
			}
		}
		if !p.steps[i].isBarrier {
			count += len(past[i])
		}
	}
	return count
}

// run returns the trace of a run that makes the steps in any order that their dependencies
// allow, and objects when it first needs them. It waits for so many percent of the events
// that it depends on, and then leaves them out of its wait lists, as a runtime does.
func (p plan) run(random *rand.Rand, waitPercent int) []byte {
	var out bytes.Buffer
	line := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	line(`{"format":"urmock-trace","version":1}`)
	line(`{"call":"urKernelCreate","in":{"Program":"program#1","KernelName":"k"},"out":{"Kernel":"kernel#1"}}`)
	queues, allocations, events, seen := map[int]int{}, map[int]int{}, map[int]int{}, map[int]bool{}
	for _, i := range p.schedule(random) {
		s := p.steps[i]
		if queues[s.queue] == 0 {
			queues[s.queue] = len(queues) + 1
			flags := map[bool]string{false: `,"Properties":{"Flags":"OUT_OF_ORDER_EXEC_MODE_ENABLE"}`}[p.inOrder[s.queue]]
			line(`{"call":"urQueueCreate","in":{"Context":"context#1","Device":"device#1"%s},"out":{"Queue":"queue#%d"}}`, flags, len(queues))
		}
		events[i] = len(events) + 1
		if s.isBarrier {
			line(`{"call":"urEnqueueEventsWaitWithBarrier","in":{"Queue":"queue#%d"},"out":{"Event":"event#%d"}}`, queues[s.queue], events[i])
			continue
		}
		var waitList []string
		for _, earlier := range s.after {
			if random.IntN(100) < waitPercent {
				seen[earlier] = true
				line(`{"call":"urEventWait","in":{"Events":["event#%d"]}}`, events[earlier])
			}
			if !seen[earlier] {
				waitList = append(waitList, fmt.Sprintf(`"event#%d"`, events[earlier]))
			}
		}
		for index, m := range s.memory {
			if allocations[m] == 0 {
				allocations[m] = len(allocations) + 1
				line(`{"call":"urUSMDeviceAlloc","in":{"Context":"context#1","Size":64},"out":{"Mem":"usm#%d"}}`, len(allocations))
			}
			line(`{"call":"urKernelSetArgPointer","in":{"Kernel":"kernel#1","ArgIndex":%d,"ArgValue":"usm#%d"}}`, index, allocations[m])
		}
		line(`{"call":"urKernelSetArgValue","in":{"Kernel":"kernel#1","ArgIndex":2,"ArgValue":"%02x"}}`, s.value)
		line(`{"call":"urEnqueueKernelLaunch","in":{"Queue":"queue#%d","Kernel":"kernel#1","GlobalWorkSize":[%d],"WaitList":[%s]},"out":{"Event":"event#%d"}}`,
			queues[s.queue], s.size, strings.Join(waitList, ","), events[i])
	}
	line(`{"end":true}`)
	return out.Bytes()
}

// schedule returns the steps in a random order that keeps their dependencies.
func (p plan) schedule(random *rand.Rand) (order []int) {
	var ready []int
	unmet, dependents := make([]int, len(p.steps)), make([][]int, len(p.steps))
	for i, direct := range p.dependencies() {
		for _, earlier := range direct {
			dependents[earlier] = append(dependents[earlier], i)
		}
		unmet[i] = len(direct)
		if len(direct) == 0 {
			ready = append(ready, i)
		}
	}
	for len(ready) > 0 {
		at := random.IntN(len(ready))
		next := ready[at]
		ready[at] = ready[len(ready)-1]
		ready, order = ready[:len(ready)-1], append(order, next)
		for _, later := range dependents[next] {
			unmet[later]--
			if unmet[later] == 0 {
				ready = append(ready, later)
			}
		}
	}
	return order
}

// reasons returns those of the changes between two traces, when timing is ignored.
func reasons(t testing.TB, before, after []byte) (all []string) {
	t.Helper()
	for change, err := range trace.Diff(trace.Read("a", bytes.NewReader(before)), trace.Read("b", bytes.NewReader(after)), trace.IgnoreTiming()) {
		require.NoError(t, err)
		require.NotEmpty(t, slices.Concat(change.Removed, change.Added))
		all = append(all, change.Reason)
	}
	return all
}

func TestAnyReorderingThatKeepsHappensBeforeIsEqual(t *testing.T) {
	t.Parallel()
	for _, waitPercent := range []int{0, 10, 50} {
		for seed := range *seeds {
			random := rand.New(rand.NewPCG(seed, 1))
			p := randomPlan(random, 1+random.IntN(4), 1+random.IntN(30))
			require.Empty(t, reasons(t, p.run(random, waitPercent), p.run(random, waitPercent)), "seed %d, %d%% waits", seed, waitPercent)
		}
	}
}

func TestAnySingleChangeToTheWorkDiffers(t *testing.T) {
	t.Parallel()
	// Each reports whether the work is now other than it was.
	changes := map[string]func(p plan, s *step) bool{
		"size":     func(_ plan, s *step) bool { s.size++; return true },
		"argument": func(_ plan, s *step) bool { s.value++; return true },
		"memory": func(p plan, s *step) bool {
			old := s.memory[1]
			s.memory[1] = -1
			return slices.ContainsFunc(p.steps, func(other step) bool { return !other.isBarrier && slices.Contains(other.memory[:], old) })
		},
		"dependency": func(p plan, s *step) bool {
			before := p.orderedPairs()
			s.after = s.after[min(1, len(s.after)):]
			return p.orderedPairs() != before
		},
	}
	for name, change := range changes {
		tried := 0
		for seed := range *seeds {
			random := rand.New(rand.NewPCG(seed, 2))
			p := randomPlan(random, 1+random.IntN(4), 1+random.IntN(30))
			original, s := p.run(random, 0), &p.steps[random.IntN(len(p.steps))]
			if s.isBarrier || !change(p, s) {
				continue
			}
			tried++
			changed := p.run(random, 0)
			require.NotEmpty(t, reasons(t, original, changed), "%s, seed %d", name, seed)
			require.NotEmpty(t, reasons(t, changed, original), "%s, seed %d", name, seed)
		}
		require.Positive(t, tried, name)
	}
}

// BenchmarkDiffIgnoringTiming compares two runs of a million records each.
func BenchmarkDiffIgnoringTiming(b *testing.B) {
	for _, threads := range []int{1, 8, 10_000} {
		b.Run(fmt.Sprint(threads, " threads"), func(b *testing.B) {
			random := rand.New(rand.NewPCG(3, 3))
			p := randomPlan(random, threads, 240_000/threads)
			before, after := p.run(random, 10), p.run(random, 10)
			for b.Loop() {
				require.Empty(b, reasons(b, before, after))
			}
			b.ReportMetric(float64(bytes.Count(before, []byte("\n"))), "records")
		})
	}
}
