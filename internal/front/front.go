// Package front holds what the fronts share.
package front

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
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

// Call is the parameters of any entry point.
type Call interface{ Function() string }

// Owner is the [callbacks.Owner] of a front's hook points.
type Owner struct {
	Mock *urmock.Mock
	// ErrStuck is the front's error for a call that is deadlocked.
	ErrStuck error
	// Undo returns the function that destroys what a call made. Only undoable calls need it.
	Undo func(params any) func()
}

// NewHub returns a hub whose gates open when the mock closes.
func NewHub(o Owner) *callbacks.Hub {
	hub := &callbacks.Hub{Owner: o, Watchdog: friend.Of(o.Mock).Watchdog()}
	o.Mock.Cleanup(func() {
		hub.OpenGates()
		if !hub.Drain() {
			o.Mock.Report(finding.Finding{Kind: finding.Deadlock, Message: "a hook had not returned when the mock closed"})
		}
	})
	return hub
}

// Closed implements [callbacks.Owner].
func (Owner) Closed(any) error { return urmock.ErrClosed }

// Stuck implements [callbacks.Owner].
func (o Owner) Stuck(params any) error {
	o.Mock.Report(misuse.Phrasef("%v is held at a gate that nothing opened", misuse.Call(params.(Call).Function())).Finding(finding.Deadlock, nil))
	return o.ErrStuck
}

// Replaced implements [callbacks.Owner].
func (Owner) Replaced(any, callbacks.Origin) {}

// Checkpoint implements [callbacks.Owner].
func (o Owner) Checkpoint(params any) func() { return o.Undo(params) }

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

// Inquiry is a series of queries that keeps its first failure.
type Inquiry struct {
	API ur.API
	Err error
}

// Ask returns the answer to a query, or zero if the driver has none or the inquiry has failed.
func Ask[H handles.Typed, T any](q *Inquiry, object H, key info.Key[H, T]) (answer T) {
	if q.Err == nil {
		answer, q.Err = info.Get(q.API, object, key)
		if errors.Is(q.Err, ur.ErrUnsupportedEnumeration) {
			q.Err = nil
		}
	}
	return answer
}

// Platforms returns the platforms of every adapter. It keeps the adapters, which never
// leak, since a front's objects may live until the mock closes.
func Platforms(api ur.API) ([]ur.Platform, error) {
	adapters, err := api.AdapterGet()
	all, failure := PlatformsOf(api, adapters)
	return all, errors.Join(err, failure)
}

// PlatformsOf returns the platforms of some adapters.
func PlatformsOf(api ur.API, adapters []ur.Adapter) (all []ur.Platform, err error) {
	for _, adapter := range adapters {
		platforms, failure := api.PlatformGet(adapter)
		all, err = append(all, platforms...), errors.Join(err, failure)
	}
	return all, err
}

// Devices returns a platform's root devices of one type, which need no release.
func Devices(api ur.API, platform ur.Platform, kind ur.DeviceType) ([]ur.Device, error) {
	devices, err := api.DeviceGet(platform, kind)
	if errors.Is(err, ur.ErrDeviceNotFound) {
		return nil, nil
	}
	return devices, err
}

// PCIAddress is a device's place on the bus.
type PCIAddress struct{ Domain, Bus, Device, Function uint32 }

// ParsePCIAddress reads UR's form of an address, such as "0000:03:00.0".
func ParsePCIAddress(text string) (a PCIAddress, ok bool) {
	_, err := fmt.Sscanf(text, "%x:%x:%x.%x", &a.Domain, &a.Bus, &a.Device, &a.Function)
	return a, err == nil
}
