package smallheap_test

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/support/smallheap"
)

func read(metric string) int {
	samples := []metrics.Sample{{Name: metric}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64())
}

func TestOnlyASmallHeapGetsMoreRoom(t *testing.T) {
	const room, percent, goal = 32 << 20, "/gc/gogc:percent", "/gc/heap/goal:bytes"
	collectUntil := func(done func() bool) {
		assert.Eventually(t, func() bool {
			runtime.GC()
			return done()
		}, time.Minute, time.Millisecond)
	}
	debug.SetGCPercent(50)
	smallheap.Allow(room)
	assert.Equal(t, 50, read(percent), "the user's own setting stands")

	debug.SetGCPercent(100)
	smallheap.Allow(room)
	assert.GreaterOrEqual(t, read(goal), room)

	large := make([]byte, 2*room)
	collectUntil(func() bool { return read(percent) == 100 })
	runtime.KeepAlive(large)
	collectUntil(func() bool { return read(percent) > 100 && read(goal) >= room })
}
