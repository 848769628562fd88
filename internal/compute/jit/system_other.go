//go:build !unix || !amd64

package jit

import "errors"

// Available reports whether this processor and system can run the machine code.
func Available() bool { return false }

func call(*Frame, Routine, uint, uint)     { panic("jit: the code has not been sealed") }
func mapExecutable([]byte) ([]byte, error) { return nil, errors.ErrUnsupported }
func unmap([]byte)                         {}
