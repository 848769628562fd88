// Package front holds what the fronts share.
package front

import (
	"cmp"
	"errors"
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// MaxArgumentSize bounds the value of a kernel's argument. No device takes one near this size.
const MaxArgumentSize = 1 << 20

// Copy returns a copy of an array from C. Its length may be far more than there is, which
// must fault before room is made for it.
func Copy[T any](array []T) (copied []T) {
	for part := range slices.Chunk(array, 512) {
		copied = append(copied, part...)
	}
	return copied
}

// OnDestroy has call called when a live object dies, or returns why h names none.
func OnDestroy(table *handles.Table, h handles.Handle, call func()) error {
	o, err := table.Lookup(h, h.Kind())
	if err == nil {
		o.OnDestroy(call)
	}
	return err
}

// Origin returns the object whose native handle h was made from, or else h. Objects
// with the same origin are one to the API that the native handle belongs to.
func Origin(api ur.ExtensionAPI, h handles.Handle) handles.Handle {
	origin, _, _ := api.ObjectGetNativeExt(h) // An object whose origin is not known stands for itself.
	return cmp.Or(origin, h)
}

// Free frees USM as OpenCL and Level Zero do, which wait for no command.
func Free(m *urmock.Mock, c ur.Context, ptr ur.Ptr) error {
	_ = m.USMEndUseExt(ptr) // A back end that cannot tell gives no finding.
	return m.USMFree(c, ptr)
}

// CreateKernel makes a kernel of OpenCL or Level Zero, which reaches only the memory that is declared to it.
func CreateKernel(m *urmock.Mock, p ur.Program, name string) (ur.Kernel, error) {
	kernel, err := m.KernelCreate(p, name)
	if err == nil {
		_ = m.KernelSetIndirectAccessExt(kernel, ur.USMTypeUnknown, false) // A back end that cannot tell gives no finding.
	}
	return kernel, err
}

// IfServed returns nil for the error of a back end that lacks a call. It is for calls that only
// turn a check on or off, which such a back end does not make anyway.
func IfServed(err error) error {
	if errors.Is(err, ur.ErrUnsupportedFeature) {
		return nil
	}
	return err
}
