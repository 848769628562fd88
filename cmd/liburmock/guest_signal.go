//go:build linux

package main

import "C"

// urmockPrepareThread grows the stack of the goroutine that serves the calling thread, for
// good. A handler that was installed without SA_ONSTACK runs on that stack if its signal
// arrives during a call, and would overrun a small one.
//
//export urmockPrepareThread
func urmockPrepareThread() { needLargeFrame(false) }

// needLargeFrame has a frame that takes a stack of 256 KiB. Its pages are never touched.
//
//go:noinline
func needLargeFrame(use bool) {
	if use {
		// The compiler would put a single variable of their size on the heap.
		var lower, upper [100 << 10]byte
		keepOnStack(lower[:], upper[:])
	}
}

//go:noinline
func keepOnStack(_, _ []byte) {}
