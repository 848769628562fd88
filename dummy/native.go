package dummy

import (
	"reflect"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// A dummy object is its own native object. Its native handle holds a mark, a kind and a serial
// number, and so is the same in every run.
const (
	nativeMark      = 0xD0 << 56
	nativeKindShift = 48
)

// nativeCall serves the entry points that give or take a native handle, and reports whether
// it has given p its outputs.
func (b *Backend) nativeCall(p ur.Params) bool {
	var native, made reflect.Value
	var gives bool
	var output ur.Field
	for field, value := range ur.Fields(p) {
		switch {
		case value.Type() == reflect.TypeFor[ur.NativeHandle]():
			native, gives = value, field.Role.IsOutput()
		case field.Role.IsOutput() && field.Kind != 0:
			made, output = value, field
		}
	}
	switch {
	case gives:
		native.SetUint(uint64(b.nativeOf(firstHandle(p))))
		return true
	case !native.IsValid() || !made.IsValid() || !made.CanUint():
		return false
	}
	h := b.origin(ur.NativeHandle(native.Uint()))
	if b.table.Retain(h, output.Kind) == nil {
		made.SetUint(uint64(h))
		return true
	}
	b.fill(p, output, made)
	if o, ok := b.table.Find(handles.Handle(made.Uint())).Value().(*object); ok {
		o.native = ur.NativeHandle(native.Uint())
	}
	return true
}

func firstHandle(p ur.Params) handles.Handle {
	for _, h := range ur.Handles(p) {
		return h
	}
	return 0
}

// nativeOf returns the native handle of an object. It is never null.
func (b *Backend) nativeOf(h handles.Handle) ur.NativeHandle {
	if h.IsMadeUp() {
		return ur.NativeHandle(h)
	}
	if o := b.table.Find(h); o != nil {
		if own, ok := o.Value().(*object); ok && own.native != 0 {
			return own.native
		}
	}
	native := ur.NativeHandle(nativeMark | uint64(h.Kind())<<nativeKindShift | h.Serial())
	b.mu.Lock()
	defer b.mu.Unlock()
	b.natives.Put(native, h, func(_ ur.NativeHandle, h handles.Handle) bool {
		o := b.table.Find(h)
		return o == nil || !o.Alive()
	})
	return native
}

// origin returns the handle that a native one came from. Any other is taken for a handle itself.
func (b *Backend) origin(native ur.NativeHandle) handles.Handle {
	b.mu.Lock()
	defer b.mu.Unlock()
	if h, ok := b.natives.Get(native); ok {
		return h
	}
	return handles.Handle(native)
}

// NativeOrigin returns the object that a native handle is of, or else the same value as a handle.
func (f friends) NativeOrigin(native ur.NativeHandle) handles.Handle { return f.backend.origin(native) }
