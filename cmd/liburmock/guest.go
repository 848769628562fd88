//go:build linux

package main

// #cgo CFLAGS: -ftls-model=initial-exec
// #include <stdlib.h>
// #include "guest.h"
import "C"

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/process/guest"
	"github.com/urmock/urmock/internal/process/threads"
	"github.com/urmock/urmock/internal/support/threadlocal"
)

// process returns the one mock that all fronts share, or nil if it could not be set up.
var process = sync.OnceValue(func() *guest.Process {
	p, err := guest.Start(host{})
	if err != nil {
		fmt.Fprintln(os.Stderr, "liburmock:", err)
		return nil
	}
	C.guest_started(C.bool(p.Injects()))
	mark.CompareAndSwap(nil, p.EnterRunningTest())
	return p
})

// currentCall is the calling thread's innermost call into the library, or nil.
var currentCall = threadlocal.Find(func() **C.guest_call { return C.guest_current_address() })

var mark atomic.Value

//export urmockMark
func urmockMark(name *C.char) { host{}.SetMark(C.GoString(name)) }

func (host) SetMark(name string) {
	mark.Store(name)
	if p := process(); p != nil {
		p.Mark(name)
	}
}

//export urmockExit
func urmockExit() (mustFail bool) { return process().Exit() }

//export urmockFault
func urmockFault(suspects *C.uint64_t, count C.int, stack *C.guest_call) {
	process().Fault(unsafe.Slice((*uint64)(suspects), count), returnsOf(stack))
}

func returnsOf(call *C.guest_call) []uintptr {
	if call == nil {
		return nil
	}
	return unsafe.Slice((*uintptr)(unsafe.Pointer(&call.returns)), call.depth)
}

// host is the process that loaded the library.
type host struct{}

func (host) Getenv(name string) string {
	cName := C.CString(name)
	defer C.free(unsafe.Pointer(cName))
	return C.GoString(C.getenv(cName))
}

func (host) Stdout() io.Writer { return stream{C.stdout} }
func (host) Stderr() io.Writer { return stream{C.stderr} }
func (host) Stack() []uintptr  { return returnsOf(currentCall.Load()) }
func (host) IsGo() bool        { return bool(C.guest_is_go()) }

func (host) CanAct(blocked int) bool {
	return !threads.AllStuck(lineThreads(), func() bool { return int(C.guest_threads_in_library()) <= blocked })
}

func (host) Mark() string {
	name, _ := mark.Load().(string)
	return name
}

var executable = sync.OnceValues(os.Executable)

func (host) Locate(address uintptr) finding.Frame {
	within := C.uintptr_t(address)
	if line := C.guest_script_line_at(within); line != nil {
		return finding.Frame{Module: runtimes.PythonModule, File: C.GoString(line.file), Line: int(line.number), Function: C.GoString(line.function)}
	}
	module := C.guest_locate(&within)
	if module == nil {
		return finding.Frame{}
	}
	// With an error the path is empty, which says that the module is unknown.
	path := C.GoString(module)
	if path == "" {
		path, _ = executable()
	} else {
		path, _ = filepath.Abs(path)
	}
	return finding.Frame{Module: path, Address: uint64(within)}
}

func (h host) Modules() (paths []string) {
	starts := make([]C.uintptr_t, C.guest_modules(nil, 0))
	count := C.guest_modules(unsafe.SliceData(starts), C.int(len(starts)))
	for _, start := range starts[:min(int(count), len(starts))] {
		// The kernel's own library has no file.
		if path := h.Locate(uintptr(start)).Module; !strings.HasPrefix(filepath.Base(path), "linux-vdso.") {
			paths = append(paths, path)
		}
	}
	return paths
}

// stream is one of C's.
type stream struct{ file *C.FILE }

func (s stream) Write(data []byte) (int, error) {
	written := int(C.fwrite(unsafe.Pointer(unsafe.SliceData(data)), 1, C.size_t(len(data)), s.file))
	if C.fflush(s.file) != 0 || written < len(data) {
		return written, io.ErrShortWrite
	}
	return written, nil
}
