// Package smallheap spares a process the frequent collections that Go makes of a small heap, each
// of which takes a millisecond or two.
package smallheap

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// Go collects no heap below defaultMinimum bytes, scaled by GOGC in percent.
	defaultMinimum = 4 << 20
	defaultPercent = 100
)

// Allow lets the heap grow to at least size bytes between collections, however little is live.
// A large heap is collected as often as ever. It does nothing if GOGC has been set.
func Allow(size uint64) {
	p := pacer{size: size}
	p.percent = p.percentFor(0)
	if given := debug.SetGCPercent(p.percent); given != defaultPercent {
		debug.SetGCPercent(given)
		return
	}
	p.awaitCollection()
}

// pacer sets GOGC after each collection.
type pacer struct {
	size    uint64
	percent int
}

// percentFor returns a GOGC that lets a heap grow by about the pacer's size.
func (p pacer) percentFor(live uint64) int {
	return int(max(defaultPercent, defaultPercent*p.size/max(live, defaultMinimum)))
}

func (p pacer) awaitCollection() { runtime.AddCleanup(new(*byte), pacer.adjust, p) }

func (p pacer) adjust() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	// Setting it stops the world.
	if percent := p.percentFor(live[0].Value.Uint64()); percent != p.percent {
		p.percent = percent
		debug.SetGCPercent(percent)
	}
	p.awaitCollection()
}
