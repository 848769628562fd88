//go:build linux || darwin

package jit

import (
	"errors"
	"syscall"

	"github.com/urmock/urmock/internal/compute/pattern"
)

// Available reports whether this processor and system can run the machine code.
func Available() bool { return pattern.HasAVX512() }

//go:noescape
func call(f *Frame, r Routine, first, end uint)

//go:noescape
func callSegment(f *Frame, r Routine, lane uint, end int, cost, maxCost uint64) (next int, total uint64)

// mapExecutable returns a copy of some code, in memory that is never writable and executable at
// once.
func mapExecutable(image []byte) ([]byte, error) {
	if !Available() {
		return nil, errors.ErrUnsupported
	}
	mapped, err := syscall.Mmap(-1, 0, max(len(image), 1), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		return nil, err
	}
	copy(mapped, image)
	if err := syscall.Mprotect(mapped, syscall.PROT_READ|syscall.PROT_EXEC); err != nil {
		unmap(mapped)
		return nil, err
	}
	return mapped, nil
}

func unmap(mapped []byte) { _ = syscall.Munmap(mapped) } // A failure only wastes the pages.
