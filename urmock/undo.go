package urmock

import (
	"reflect"
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// Checkpoint notes what a call has made, so that it can be given back if a
// hook fails the call: the caller then never learns of it.
func (o owner) Checkpoint(params any) func() {
	p := params.(ur.Params)
	made := p.Function().NewParams()
	reflect.ValueOf(made).Elem().Set(reflect.ValueOf(p).Elem())
	var references []reference
	for field, h := range ur.Handles(p) {
		if field.Role == ur.RoleNew {
			references = append(references, o.referenceTo(h))
		}
	}
	// If giving back fails, the hook's own error is still the one that matters.
	return func() {
		if !o.hasFreed(made) {
			free(o.Backend(), made)
		}
		for _, r := range slices.DeleteFunc(references, func(r reference) bool { return !o.stillHolds(r) }) {
			_ = ur.Release(o.Backend(), r.handle)
		}
		for field, value := range ur.Fields(p) {
			if field.Role.IsOutput() {
				value.SetZero()
			}
		}
	}
}

// reference is one that a call made, with the count that its object then had. That
// is zero for an object in a native program, which is too slow to ask on every call.
type reference struct {
	handle handles.Handle
	count  int
}

func (m *Mock) referenceTo(h handles.Handle) reference {
	if o := m.Handles.Find(h); o != nil {
		return reference{h, o.RefCount()}
	}
	return reference{handle: h}
}

// stillHolds is false if a hook has given the reference back itself.
func (m *Mock) stillHolds(r reference) bool {
	count, err := m.refCount(r.handle, r.handle.Kind())
	return err == nil && count >= r.count
}

// hasFreed reports whether a hook has freed the memory that a call made.
func (m *Mock) hasFreed(made ur.Params) bool {
	for field, value := range ur.Fields(made) {
		if !field.Role.IsOutput() {
			continue
		}
		if h := m.allocationIn(value); h != 0 {
			return !m.stillHolds(reference{handle: h})
		}
	}
	return false
}

// free gives back what a call made that [ur.Release] cannot.
func free(api ur.API, made ur.Params) {
	switch p := made.(type) {
	case *ur.USMHostAllocParams:
		_ = api.USMFree(p.Context, p.Mem)
	case *ur.USMDeviceAllocParams:
		_ = api.USMFree(p.Context, p.Mem)
	case *ur.USMSharedAllocParams:
		_ = api.USMFree(p.Context, p.Mem)
	case *ur.USMPitchedAllocExpParams:
		_ = api.USMFree(p.Context, p.Mem)
	case *ur.EnqueueUSMHostAllocExpParams:
		_ = api.EnqueueUSMFreeExp(p.Queue, p.Pool, p.Mem, eventsOf(p.Event), nil)
	case *ur.EnqueueUSMDeviceAllocExpParams:
		_ = api.EnqueueUSMFreeExp(p.Queue, p.Pool, p.Mem, eventsOf(p.Event), nil)
	case *ur.EnqueueUSMSharedAllocExpParams:
		_ = api.EnqueueUSMFreeExp(p.Queue, p.Pool, p.Mem, eventsOf(p.Event), nil)
	case *ur.VirtualMemReserveParams:
		_ = api.VirtualMemFree(p.Context, p.Reserved, p.Size)
	case *ur.MemoryExportAllocExportableMemoryExpParams:
		_ = api.MemoryExportFreeExportableMemoryExp(p.Context, p.Device, p.Mem)
	case *ur.BindlessImagesMapExternalLinearMemoryExpParams:
		_ = api.BindlessImagesFreeMappedLinearMemoryExp(p.Context, p.Device, p.Mem)
	case *ur.BindlessImagesImportExternalMemoryExpParams:
		_ = api.BindlessImagesReleaseExternalMemoryExp(p.Context, p.Device, p.ExternalMem)
	case *ur.BindlessImagesImportExternalSemaphoreExpParams:
		_ = api.BindlessImagesReleaseExternalSemaphoreExp(p.Context, p.Device, p.ExternalSemaphore)
	}
}

func eventsOf(event *ur.Event) []ur.Event {
	if event == nil {
		return nil
	}
	return []ur.Event{*event}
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
func (k kept[T]) restoreOn(err *error) {
	if *err != nil && k.output != nil {
		*k.output = k.value
	}
}
