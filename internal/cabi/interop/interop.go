// Package interop makes the native handles that C code sees working handles of a
// front, such as a cl_kernel or a ze_kernel_handle_t.
//
// A front's handle stands for a UR object, and a reference to the one is a reference
// to the other. The mock itself only ever sees the simulator's native handles, so
// hooks and traces get no host address.
package interop

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// Front is another API onto the same mock.
type Front interface {
	// Export returns the front's handle for an object, which UR may have made. It
	// adds no reference. It returns false if the API has no such handle.
	Export(object handles.Handle) (native uintptr, ok bool)
	// Import returns the object behind one of the front's handles, released or
	// not. If owned is set, UR is about to take over one of the object's references.
	// It returns false for any other value, which the simulator then judges.
	Import(native uintptr, owned bool) (object handles.Handle, ok bool)
}

// Counting is a [Front] whose API counts references, as OpenCL does. An object made from
// one of its handles keeps that alive even if it does not own it: the SYCL runtime
// relies on that for contexts and queues.
type Counting interface {
	Front
	CountsReferences()
}

// queueDescriber is a front that has more to say of a queue than its handle.
type queueDescriber interface{ DescribeQueue(*ur.QueueNativeDesc) }

// API is a mock whose native handles are those of a front.
type API struct {
	*urmock.Mock
	// Front returns the front for the backend that an object belongs to, or nil if there is
	// none. It is only called once a native handle is needed.
	Front func(of handles.Handle) Front
}

// export calls a GetNativeHandle entry point, and translates its result.
func export[H handles.Typed](a *API, of H, get func(H) (ur.NativeHandle, error)) (ur.NativeHandle, error) {
	h, err := get(of)
	other := a.Front(handles.Handle(of))
	if dummies, ok := other.(Dummies); ok {
		return dummies.address(h), err
	}
	if err != nil || other == nil {
		return h, err
	}
	origin, err := a.NativeGetObjectExt(h)
	if err != nil || origin == 0 {
		return h, err
	}
	if native, ok := other.Export(origin); ok {
		return ur.NativeHandle(native), nil
	}
	return h, nil
}

// adopt calls a CreateWithNativeHandle entry point with the simulator's handle for native,
// which belongs to the same backend as within.
func adopt[H, W handles.Typed](a *API, within W, native ur.NativeHandle, owned bool, create func(ur.NativeHandle) (H, error)) (H, error) {
	other := a.Front(handles.Handle(within))
	if other == nil {
		return create(native)
	}
	origin, ok := other.Import(uintptr(native), owned)
	if !ok {
		return create(native)
	}
	if _, isDummy := other.(Dummies); isDummy {
		return create(ur.NativeHandle(origin))
	}
	h, err := a.ObjectGetNativeHandleExt(origin)
	if err != nil {
		return 0, err
	}
	o := a.Handles.Find(origin)
	_, counting := other.(Counting)
	if !owned && !counting || o == nil || o.Pinned() || !o.Alive() {
		return create(h)
	}
	if err := a.NativeRetainExt(h); err != nil {
		return 0, err
	}
	drop := func() { _ = a.NativeReleaseExt(h) } // It was retained above.
	made, err := create(h)
	switch {
	case err != nil:
		drop()
	case owned:
		// The caller's reference becomes the native one that the new object owns. If it
		// had none to give, that is found out when the new object is released.
		if hadReference, _ := a.ObjectHandOverExt(origin); !hadReference {
			drop()
		}
	case handles.Handle(made) == origin || front.OnDestroy(a.Handles, handles.Handle(made), drop) != nil:
		drop()
	}
	return made, err
}
