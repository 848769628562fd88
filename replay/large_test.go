package replay_test

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// rounds is a program that sends, launches and reads back, beside host memory that
// it leaves alone. It calls between after each round.
func rounds(count, idleBytes int, between func(round int, idle []byte)) func(*urmock.Mock) {
	return func(m *urmock.Mock) {
		s := open(m)
		idle := ur.Slice[byte](must(s.USMHostAlloc(s.context, nil, 0, idleBytes)), idleBytes)
		links, number, chase := must(s.USMSharedAlloc(s.context, s.device, nil, 0, 16)), s.onDevice(), s.kernel()
		ur.Slice[uint64](links, 1)[0] = number.Addr()
		for round := range count {
			value := []uint32{uint32(round)}
			check(s.EnqueueUSMMemcpy(s.queue, true, number, ur.PtrTo(value), 4, nil, nil))
			check(s.KernelSetArgPointer(chase, 0, nil, links))
			check(s.EnqueueKernelLaunch(s.queue, chase, []int{0}, []int{1}, nil, nil, nil, nil))
			check(s.EnqueueUSMMemcpy(s.queue, true, ur.PtrTo(value), number, 4, nil, nil))
			must(info.Get(s, s.queue, info.QueueContext))
			if value[0] != uint32(2*round) {
				panic(fmt.Sprintf("round %d read back %d", round, value[0]))
			}
			between(round, idle)
		}
	}
}

func TestMemoryThatStaysTheSameIsRecordedOnce(t *testing.T) {
	touchingIn := func(when int) func(*urmock.Mock) {
		return rounds(6, 64, func(round int, idle []byte) {
			if round == when {
				idle[63] = 1
			}
		})
	}
	path := record(t, simulator, touchingIn(2))
	assert.Equal(t, 2, strings.Count(string(must(os.ReadFile(path))), `{"memory":"usm#1"`))
	assert.Empty(t, play(path, touchingIn(2)))
	for _, other := range []int{1, 3, -1} {
		assert.Regexp(t, `r.jsonl:\d+: the data in usm#1 differs`, play(path, touchingIn(other)), other)
	}
}

func TestALongReplayKeepsLittleInMemory(t *testing.T) {
	const count = 2000
	path := record(t, simulator, rounds(count, 64, func(int, []byte) {}))
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	assert.Empty(t, play(path, rounds(count, 64, func(round int, _ []byte) {
		if round == 0 || round == count-1 {
			assert.Less(t, heap()-before, must(os.Stat(path)).Size()/4)
		}
	})))
}

// BenchmarkRounds times rounds of five calls, beside 1 MiB of host memory.
func BenchmarkRounds(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		program := rounds(count, 1<<20, func(int, []byte) {})
		var path string
		b.Run(fmt.Sprint("record/", count), func(sub *testing.B) {
			sub.ReportAllocs()
			for sub.Loop() {
				path = record(b, simulator, program)
			}
		})
		b.Run(fmt.Sprint("replay/", count), func(sub *testing.B) {
			if path == "" {
				path = record(b, simulator, program)
			}
			sub.ReportAllocs()
			for sub.Loop() {
				assert.Empty(sub, play(path, program))
			}
		})
	}
}
