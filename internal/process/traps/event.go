//go:build linux

package traps

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/urmock/urmock/internal/support/heldfile"
)

// Tag is the data of a watchpoint's signal, which tells it from the signals of the program's own
// performance events.
const Tag = 0x75726d6b << 32

// event is one of Linux's performance events. Opening one takes several times as long as changing
// it, so it stays open, though the program may close the descriptor or reuse its number.
type event struct {
	descriptor int
	id         uint64
	// mapping keeps the event alive if the program closes the descriptor.
	mapping []byte
}

var errClosed = errors.New("the program has closed the event's descriptor")

// canWatch reports whether watchpoints may be used. Only on x86 can a thread go on after one with
// no help. A debugger needs them itself, and would stop at the signal.
var canWatch = sync.OnceValue(func() bool {
	status, _ := os.ReadFile("/proc/self/status")
	return runtime.GOARCH == "amd64" && strings.Contains(string(status), "\nTracerPid:\t0\n")
})

func settingsOf(kind uint32, bits uint64) unix.PerfEventAttr {
	const removeOnExec = 1 << 36
	bits |= unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv | removeOnExec
	return unix.PerfEventAttr{Type: kind, Size: uint32(unsafe.Sizeof(unix.PerfEventAttr{})), Bits: bits}
}

// gateSettings are those of an event that counts nothing, and starts disabled.
func gateSettings() unix.PerfEventAttr {
	settings := settingsOf(unix.PERF_TYPE_SOFTWARE, unix.PerfBitDisabled)
	settings.Config = unix.PERF_COUNT_SW_DUMMY
	return settings
}

// settings are those of an event that makes a thread get SIGTRAP after it has accessed the word.
func (w word) settings() unix.PerfEventAttr {
	const sigtrap, onWrite, onAccess = 1 << 37, 2, 3
	settings := settingsOf(unix.PERF_TYPE_BREAKPOINT, sigtrap)
	settings.Sample, settings.Sig_data = 1, Tag
	settings.Bp_type, settings.Ext1, settings.Ext2 = onWrite, w.Start, w.End-w.Start
	if w.noReads {
		settings.Bp_type = onAccess
	}
	return settings
}

// openEvent opens an event on a thread. It counts only while its leader does, unless that is nil.
func openEvent(settings unix.PerfEventAttr, thread int, leader *event) (e *event, err error) {
	group := -1
	switch {
	case !canWatch():
		return nil, errors.ErrUnsupported
	case leader != nil && !leader.isOpen():
		return nil, errClosed
	case leader != nil:
		group = leader.descriptor
	}
	e = new(event)
	e.descriptor, err = unix.PerfEventOpen(&settings, thread, -1, group, unix.PERF_FLAG_FD_CLOEXEC)
	if err == nil {
		e.descriptor, err = heldfile.AboveStandard(e.descriptor)
	}
	if err != nil {
		return nil, err
	}
	e.id = e.idAtDescriptor()
	e.mapping, err = unix.Mmap(e.descriptor, 0, os.Getpagesize(), unix.PROT_READ, unix.MAP_SHARED)
	if err != nil {
		return nil, errors.Join(err, unix.Close(e.descriptor))
	}
	return e, nil
}

// idAtDescriptor returns zero if no event is there. Other files refuse the request.
func (e *event) idAtDescriptor() (id uint64) {
	_, _, _ = unix.RawSyscall(unix.SYS_IOCTL, uintptr(e.descriptor), unix.PERF_EVENT_IOC_ID, uintptr(unsafe.Pointer(&id)))
	return id
}

func (e *event) isOpen() bool { return e.idAtDescriptor() == e.id }

func (e *event) control(request uintptr, settings *unix.PerfEventAttr) error {
	if !e.isOpen() {
		return errClosed
	}
	if _, _, failure := unix.RawSyscall(unix.SYS_IOCTL, uintptr(e.descriptor), request, uintptr(unsafe.Pointer(settings))); failure != 0 {
		return failure
	}
	return nil
}

func (e *event) enable() error  { return e.control(unix.PERF_EVENT_IOC_ENABLE, nil) }
func (e *event) disable() error { return e.control(unix.PERF_EVENT_IOC_DISABLE, nil) }

// change gives the event other settings, and enables it.
func (e *event) change(settings unix.PerfEventAttr) error {
	return e.control(unix.PERF_EVENT_IOC_MODIFY_ATTRIBUTES, &settings)
}

// close does nothing if e is nil.
func (e *event) close() {
	if e == nil {
		return
	}
	// A forked child may keep the event alive.
	if !errors.Is(e.disable(), errClosed) {
		_ = unix.Close(e.descriptor) // Nothing was written.
	}
	_ = unix.Munmap(e.mapping) // It fails only for what Mmap did not return.
}
