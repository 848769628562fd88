package urmock

import (
	"reflect"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// Checkpoint notes what a call has made, so that it can be given back if an after
// hook fails the call: the caller then never learns of it.
func (o owner) Checkpoint(params any) func() {
	p := params.(ur.Params)
	made := p.Function().NewParams()
	reflect.ValueOf(made).Elem().Set(reflect.ValueOf(p).Elem())
	var references []handles.Handle
	for field, h := range ur.Handles(p) {
		if field.Role == ur.RoleNew {
			references = append(references, h)
		}
	}
	// Giving back may fail, if a hook made something up or released it already.
	// The hook's own error is the one that matters.
	return func() {
		free(o.Backend(), made)
		for _, h := range references {
			_ = ur.Release(o.Backend(), h)
		}
		for field, value := range ur.Fields(p) {
			if field.Role.IsOutput() {
				value.SetZero()
			}
		}
	}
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
