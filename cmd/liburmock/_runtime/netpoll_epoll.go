// This file replaces the Go runtime's file of the same name when package libbuild builds
// the library. It implements the porting interface that runtime/netpoll.go describes.
//
// Go's own poller holds two file descriptors from the first timer on. A program that
// closes them ends with a fatal error, and one that reuses their numbers has the runtime
// write to its files. The library uses blocking I/O only, so all that it needs of a poller
// is to sleep until the next timer, and a futex does that without a descriptor.

package runtime

import "internal/runtime/atomic"

// netpollWoken is 1 from a call of netpollBreak until the sleeper has woken.
var netpollWoken uint32

func netpollinit() {}

func netpollIsPollDescriptor(uintptr) bool { return false }

// netpollopen answers as epoll does for a regular file, so package os falls back to blocking I/O.
func netpollopen(uintptr, *pollDesc) int32 {
	const notPermitted = 1
	return notPermitted
}

func netpollclose(uintptr) int32 { return 0 }

func netpollarm(*pollDesc, int) { throw("runtime: the library polls no descriptor") }

func netpollBreak() {
	if atomic.Cas(&netpollWoken, 0, 1) {
		futexwakeup(&netpollWoken, 1)
	}
}

// netpoll sleeps for delay nanoseconds, or without end if that is negative. A poll with
// no delay must not consume a wake-up, which is meant for the one thread that sleeps.
func netpoll(delay int64) (gList, int32) {
	if delay != 0 {
		futexsleep(&netpollWoken, 0, delay)
		atomic.Store(&netpollWoken, 0)
	}
	return gList{}, 0
}
