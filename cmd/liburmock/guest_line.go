//go:build linux

package main

// #include "guest.h"
import "C"

import (
	"io"
	"os"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"github.com/urmock/urmock/internal/process/wire"
)

// line is the process's one socket to its launcher. See guest_line.c.
type line struct{}

func (host) Dial(address string) (wire.Socket, error) {
	name := []byte(strings.TrimPrefix(address, "@"))
	failure := C.guest_line_open((*C.char)(unsafe.Pointer(unsafe.SliceData(name))), C.size_t(len(name)))
	if failure != 0 {
		return nil, os.NewSyscallError("connect", syscall.Errno(failure))
	}
	return line{}, nil
}

// lineThreads returns the IDs of the threads that keep the socket.
func lineThreads() []int {
	return []int{int(C.guest_line_thread(false)), int(C.guest_line_thread(true))}
}

func (line) Read(data []byte) (int, error) {
	switch n := C.guest_line_receive(unsafe.Pointer(unsafe.SliceData(data)), C.size_t(len(data))); {
	case n < 0:
		return 0, syscall.Errno(-n)
	case n == 0:
		return 0, io.EOF
	default:
		return int(n), nil
	}
}

func (line) Write(data []byte) (written int, err error) {
	for written < len(data) {
		n := C.guest_line_send(unsafe.Pointer(&data[written]), C.size_t(len(data)-written))
		if n < 0 {
			return written, syscall.Errno(-n)
		}
		written += int(n)
	}
	return written, nil
}

func (line) SetDeadline(time.Time) error { return os.ErrNoDeadline }
