// Package smallheap spares a short process the collections that Go makes of a small heap, each of
// which takes about a millisecond.
package smallheap

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
)

const (
	// Go first collects a heap of defaultMinimum bytes, scaled by GOGC in percent.
	defaultMinimum = 4 << 20
	defaultPercent = 100
)

// ballast is never touched, so it takes no memory, but the collector counts it as live.
var ballast atomic.Pointer[[]byte]

// Allow lets the heap grow by about size bytes before each collection, however little is live.
// A large heap is collected as often as ever. It does nothing if GOGC has been set.
func Allow(size int) {
	if percent := debug.SetGCPercent(defaultPercent * size / defaultMinimum); percent != defaultPercent {
		debug.SetGCPercent(percent)
		return
	}
	// Making the ballast starts a collection, so it waits until there has been one anyway.
	runtime.AddCleanup(new(*byte), func(size int) {
		ballast.Store(new(make([]byte, size)))
		debug.SetGCPercent(defaultPercent)
	}, size)
}
