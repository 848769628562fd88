//go:build linux

// Package threads tells whether any thread of this process can still act by itself. It is
// for a Go library inside a program in another language, and asks the kernel through /proc.
package threads

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/urmock/urmock/internal/process/procmaps"
)

// interval lies between the two looks at the threads.
const interval = 10 * time.Millisecond

// looking keeps one caller from taking another, which is running, for a sign of life.
var looking sync.Mutex

// AllStuck reports whether every thread waits, with no timeout, for another thread of the
// process. A thread that runs, sleeps, or waits for a file or another process is not stuck,
// and nor is one that cannot be inspected.
//
// Threads that are blocked in this library's Go code are passed over. Most of them are the
// Go runtime's, and libraryIsStuck answers for the rest. So are the threads with the IDs in
// helpers, which the library has started in C.
func AllStuck(helpers []int, libraryIsStuck func() bool) bool {
	looking.Lock()
	defer looking.Unlock()
	// One look is not enough: a thread may wake another that was already looked at, and
	// then block. Two equal looks show a moment at which all were blocked.
	before, stuck := look(helpers)
	if !stuck || timerIsSet() {
		return false
	}
	time.Sleep(interval)
	if !libraryIsStuck() {
		return false
	}
	after, stuck := look(helpers)
	return stuck && maps.Equal(before, after)
}

// look reports whether all of the program's threads are stuck. If so, it also gives each
// one's count of context switches, which changes whenever the thread has run.
func look(helpers []int) (switches map[string]string, stuck bool) {
	folders, _ := filepath.Glob("/proc/self/task/*") // The pattern is well formed.
	switches = map[string]string{}
	for _, folder := range folders {
		id, _ := strconv.Atoi(filepath.Base(folder)) // Each folder is named by its thread's ID.
		if slices.Contains(helpers, id) {
			continue
		}
		call, blocked := soonBlockedIn(folder)
		switch {
		case !blocked:
			return nil, false
		case call.pc == 0 || runtime.FuncForPC(call.pc) != nil:
			continue // The thread has ended, or is in this library.
		case !call.needsAnotherThread():
			return nil, false
		}
		_, switches[folder], _ = strings.Cut(read(folder+"/status"), "voluntary_ctxt_switches:")
	}
	return switches, len(folders) > 0
}

// systemCall is where a thread is blocked.
type systemCall struct {
	number int
	args   [6]uintptr
	pc     uintptr
}

// soonBlockedIn is [blockedIn], but gives a running thread a moment to block. Looking wakes the Go
// runtime's own threads, and on a busy machine they then wait for a core nearly every time.
func soonBlockedIn(folder string) (call systemCall, blocked bool) {
	const tries = 40
	for range tries {
		call, blocked = blockedIn(folder)
		if blocked {
			break
		}
		time.Sleep(interval / 4)
	}
	return call, blocked
}

// blockedIn returns the system call of the thread that a folder describes, unless it is running.
func blockedIn(folder string) (call systemCall, blocked bool) {
	text, a := read(folder+"/syscall"), &call.args
	var stack uintptr
	if strings.HasPrefix(text, "-1 ") {
		// It is outside any system call: in a page fault, or it has ended.
		_, err := fmt.Sscan(text, &call.number, &stack, &call.pc)
		return call, err == nil
	}
	_, err := fmt.Sscan(text, &call.number, &a[0], &a[1], &a[2], &a[3], &a[4], &a[5], &stack, &call.pc)
	return call, err == nil
}

// needsAnotherThread reports whether only another thread, or a signal, can end the call.
func (c systemCall) needsAnotherThread() bool {
	switch c.number {
	case unix.SYS_FUTEX:
		// Mutexes, conditions, semaphores and joins all come down to this call.
		word, timeout := c.args[0], c.args[3]
		return timeout == 0 && !procmaps.At(uint64(word)).Shared
	case unix.SYS_RT_SIGTIMEDWAIT:
		timeout := c.args[2]
		return timeout == 0
	}
	const pause = 34 // Newer architectures have no such call.
	return c.number == unix.SYS_RT_SIGSUSPEND || runtime.GOARCH == "amd64" && c.number == pause
}

// timerIsSet reports whether the process has asked for a signal, whose handler may wake a thread.
func timerIsSet() bool {
	alarm, err := unix.Getitimer(unix.ItimerReal)
	return err == nil && alarm.Value != unix.Timeval{} || read("/proc/self/timers") != ""
}

// read returns a file's text, which is empty if it cannot be read.
func read(name string) string {
	text, _ := os.ReadFile(name)
	return string(text)
}
