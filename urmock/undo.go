package urmock

import (
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/ur"
)

// Checkpoint records what a call has created. The function that it returns releases that if a
// hook fails the call, since the caller then never learns of it.
func (o owner) Checkpoint(params any) func() {
	p := params.(ur.Params)
	free, made := freeCall(p), o.mock.referencesMadeBy(p)
	// Errors in releasing are ignored, as the hook's own error is the one that matters.
	return func() {
		if free != nil && !o.mock.hasFreed(free) {
			_ = free.Call(o.mock.Backend())
		}
		for _, r := range slices.DeleteFunc(made, func(r reference) bool { return !o.mock.stillHolds(r) }) {
			_ = ur.Release(o.mock.Backend(), r.handle)
		}
		for field, value := range ur.Fields(p) {
			if field.Role.IsOutput() {
				value.SetZero()
			}
		}
	}
}

// reference is a reference that a call created, with its object's count at that time. The
// count is zero for an object in a native program, which is too slow to ask on every call.
type reference struct {
	handle handles.Handle
	count  int
}

func (m *Mock) referencesMadeBy(p ur.Params) (made []reference) {
	for field, h := range ur.Handles(p) {
		if field.Role != ur.RoleNew {
			continue
		}
		r := reference{handle: h}
		if o := m.Handles.Find(h); o != nil {
			if reused, ok := o.Value().(effects.Reused); ok && reused.HandsBack(p.Function()) {
				continue
			}
			r.count = o.RefCount()
		}
		made = append(made, r)
	}
	return made
}

// stillHolds is false if a hook has released the reference itself.
func (m *Mock) stillHolds(r reference) bool {
	count, err := m.refCount(r.handle, r.handle.Kind())
	return err == nil && count >= r.count
}

// hasFreed reports whether a hook has itself freed the memory that free is for.
func (m *Mock) hasFreed(free ur.Params) bool {
	for _, value := range ur.Fields(free) {
		if h := m.allocationIn(value); h != 0 {
			return !m.stillHolds(reference{handle: h})
		}
	}
	return false
}

// freeCall returns the call that frees what another call created, if [ur.Release] cannot.
// Otherwise it returns nil.
func freeCall(made ur.Params) ur.Params {
	switch p := made.(type) {
	case *ur.BindlessImagesImageAllocateExpParams:
		if p.ImageDesc != nil && p.ImageDesc.NumMipLevel > 1 {
			return &ur.BindlessImagesMipmapFreeExpParams{Context: p.Context, Device: p.Device, Mem: p.ImageMem}
		}
		return &ur.BindlessImagesImageFreeExpParams{Context: p.Context, Device: p.Device, ImageMem: p.ImageMem}
	case *ur.BindlessImagesUnsampledImageCreateExpParams:
		return &ur.BindlessImagesUnsampledImageHandleDestroyExpParams{Context: p.Context, Device: p.Device, Image: p.Image}
	case *ur.BindlessImagesSampledImageCreateExpParams:
		return &ur.BindlessImagesSampledImageHandleDestroyExpParams{Context: p.Context, Device: p.Device, Image: p.Image}
	case *ur.BindlessImagesImportExternalMemoryExpParams:
		return &ur.BindlessImagesReleaseExternalMemoryExpParams{Context: p.Context, Device: p.Device, ExternalMem: p.ExternalMem}
	case *ur.BindlessImagesImportExternalSemaphoreExpParams:
		return &ur.BindlessImagesReleaseExternalSemaphoreExpParams{Context: p.Context, Device: p.Device, ExternalSemaphore: p.ExternalSemaphore}
	}
	return effects.FreeCall(made)
}

// kept is the value that an optional output had before a call.
type kept[T any] struct {
	output *T
	value  T
}

func keep[T any](output *T) kept[T] {
	if output == nil {
		return kept[T]{}
	}
	return kept[T]{output, *output}
}

// restoreOn leaves the output untouched by a call that failed, whatever its hooks wrote.
func (k kept[T]) restoreOn(err error) {
	if err != nil && k.output != nil {
		*k.output = k.value
	}
}
