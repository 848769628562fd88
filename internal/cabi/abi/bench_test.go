package abi

import (
	"testing"
	"unsafe"

	"github.com/urmock/urmock/ur"
)

// BenchmarkServe times only the conversion of a call with a wait list and an event.
func BenchmarkServe(b *testing.B) {
	l := newLoop(ur.Handler(func(ur.Params) error { return nil }))
	memory := l.Handles.Address(1)
	benchWords[0] = memory
	frame := []word{memory, 1, word(unsafe.Pointer(&benchWords[0])), word(unsafe.Pointer(&benchWords[1]))}
	for b.Loop() {
		if result := l.Invoke(formEnqueueEventsWait, frame); result != ur.Success {
			b.Fatal(result)
		}
	}
}

// benchWords is global so that its address, which is passed as a number, stays valid.
var benchWords [2]word
