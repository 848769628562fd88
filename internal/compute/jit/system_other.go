//go:build !(linux || darwin) || !amd64

package jit

import "errors"

// Available reports whether this processor and system can run the machine code.
func Available() bool { return false }

const unsealed = "jit: the code has not been sealed"

func call(*Frame, Routine, uint, uint) { panic(unsealed) }

func callSegment(*Frame, Routine, uint, int, uint64, uint64) (int, uint64) { panic(unsealed) }

func mapExecutable([]byte) ([]byte, error) { return nil, errors.ErrUnsupported }
func unmap([]byte)                         {}
