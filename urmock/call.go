package urmock

import (
	"fmt"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/misuse"
	"github.com/urmock/urmock/ur"
)

func (m *Mock) run(ticket callbacks.Ticket, p callbacks.Params[ur.API], mode callbacks.Mode) error {
	return callbacks.Run(&m.hub, ticket, p, m.backend, m.mode|mode)
}

// owner keeps the methods that the hub needs out of Mock's own.
type owner struct{ *Mock }

func (o owner) Closed(params any) error {
	fn := params.(ur.Params).Function()
	o.reportCall(finding.UseAfterFree, fn, "was called after the mock was closed")
	return fmt.Errorf("%v: %w", fn, ErrClosed)
}

func (o owner) Stuck(params any) error {
	fn := params.(ur.Params).Function()
	o.reportCall(finding.Deadlock, fn, "is held at a gate that nothing opens")
	return fmt.Errorf("%v: held at a gate that nothing opens: %w", fn, ur.ErrDeviceLost)
}

func (o owner) reportCall(kind finding.Kind, fn ur.Function, what string) {
	o.Report(finding.Finding{
		Kind:    kind,
		Message: fmt.Sprintf("%v %s", fn, what),
		Notes:   misuse.At(nil, "it was called", handles.Stack()),
	})
}

// Checkpoint notes what a call has made, so that it can be given back if an after
// hook fails the call: the caller then never learns of it.
func (o owner) Checkpoint(params any) func() {
	p := params.(ur.Params)
	made := callbacks.Clone(p)
	return func() {
		o.giveBack(made)
		for field, value := range ur.Fields(p) {
			if field.Role.IsOutput() {
				value.SetZero()
			}
		}
	}
}

// giveBack releases what a call made. That may fail, if a hook made something up
// or released it already; the hook's own error is the one that matters.
func (m *Mock) giveBack(made ur.Params) {
	api := m.backend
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
	for field, h := range ur.Handles(made) {
		if field.Role == ur.RoleNew {
			_ = ur.Release(api, h)
		}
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
