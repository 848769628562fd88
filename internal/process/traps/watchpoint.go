//go:build linux

package traps

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/device/memory"
)

// maxWatchpoints is how many an x86 processor has.
const maxWatchpoints = 4

// Tag is added to the slot in the data of a watchpoint's signal, which tells it from the signals
// of the program's own performance events.
const Tag = 0x75726d6b << 32

// watchpoint makes one thread get SIGTRAP after it has accessed a word.
type watchpoint struct {
	slot int
	// event is a mapping of the kernel's performance event. It keeps the event alive with no
	// descriptor, which the program might close.
	event []byte
}

// wordAt returns the widest aligned word of up to 8 bytes that holds an address and lies in a range.
func wordAt(within memory.Range, address uint64) memory.Range {
	for size := uint64(8); ; size /= 2 {
		if start := address &^ (size - 1); start >= within.Start && start+size <= within.End {
			return memory.Range{Start: start, End: start + size}
		}
	}
}

// canWatch reports whether watchpoints may be used. Only on x86 can a thread go on after one with
// no help. A debugger needs them itself, and would stop at the signal.
var canWatch = sync.OnceValue(func() bool {
	status, _ := os.ReadFile("/proc/self/status")
	return runtime.GOARCH == "amd64" && strings.Contains(string(status), "\nTracerPid:\t0\n")
})

// watch sets a watchpoint on a word of an area. If all are taken, it takes over the oldest.
func (t *Traps) watch(slot int, area hostwatch.Area, word memory.Range) {
	if t.lacksWatchpoints {
		return
	}
	if len(t.watchpoints) == maxWatchpoints {
		t.watchpoints[0].remove()
		t.watchpoints = slices.Delete(t.watchpoints, 0, 1)
	}
	event, err := openWatchpoint(slot, area, word)
	switch {
	case err == nil:
		t.watchpoints = append(t.watchpoints, &watchpoint{slot, event})
	case !errors.Is(err, unix.ESRCH): // That means only that the thread has ended.
		t.lacksWatchpoints = true
		t.handler.LacksWatchpoints()
	}
}

func openWatchpoint(slot int, area hostwatch.Area, word memory.Range) (event []byte, err error) {
	if !canWatch() {
		return nil, errors.ErrUnsupported
	}
	const (
		onWrite, onAccess     = 2, 3
		removeOnExec, sigtrap = 1 << 36, 1 << 37
	)
	settings := unix.PerfEventAttr{
		Type: unix.PERF_TYPE_BREAKPOINT, Size: uint32(unsafe.Sizeof(unix.PerfEventAttr{})), Sample: 1,
		Bits:    unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv | removeOnExec | sigtrap,
		Bp_type: onWrite, Ext1: word.Start, Ext2: word.End - word.Start, Sig_data: Tag + uint64(slot),
	}
	if area.NoReads {
		settings.Bp_type = onAccess
	}
	descriptor, err := unix.PerfEventOpen(&settings, area.Thread, -1, -1, unix.PERF_FLAG_FD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	defer unix.Close(descriptor) //nolint:errcheck // Nothing was written.
	return unix.Mmap(descriptor, 0, os.Getpagesize(), unix.PROT_READ, unix.MAP_SHARED)
}

func (w *watchpoint) remove() { _ = unix.Munmap(w.event) } // It fails only for what Mmap did not return.
