package smallheap_test

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/support/smallheap"
)

func read(metric string) int {
	samples := []metrics.Sample{{Name: metric}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64())
}

func TestTheRoomLastsAndTheUsualPaceReturns(t *testing.T) {
	const room, percent, goal = 64 << 20, "/gc/gogc:percent", "/gc/heap/goal:bytes"
	defer debug.SetGCPercent(debug.SetGCPercent(50))
	smallheap.Allow(room)
	assert.Equal(t, 50, read(percent), "the user's own setting stands")

	debug.SetGCPercent(100)
	smallheap.Allow(room)
	assert.GreaterOrEqual(t, read(goal), room)
	for read(percent) != 100 {
		runtime.GC()
	}
	runtime.GC()
	assert.GreaterOrEqual(t, read(goal)-read("/gc/heap/live:bytes"), room)
}
