package sim

import "github.com/urmock/urmock/ur"

// The extension entry points through which a front's handles serve as native ones.

// ObjectGetNativeHandleExt implements [ur.ExtensionAPI].
func (m *Machine) ObjectGetNativeHandleExt(h ur.Object) (ur.NativeHandle, error) {
	return m.friends().NativeOf(h), nil
}

// NativeGetObjectExt implements [ur.ExtensionAPI].
func (m *Machine) NativeGetObjectExt(h ur.NativeHandle) (ur.Object, error) {
	return m.friends().NativeOrigin(h), nil
}

// NativeRetainExt implements [ur.ExtensionAPI].
func (m *Machine) NativeRetainExt(h ur.NativeHandle) error { return m.RetainNative(h) }

// NativeReleaseExt implements [ur.ExtensionAPI].
func (m *Machine) NativeReleaseExt(h ur.NativeHandle) error { return m.ReleaseNative(h) }

// ObjectHandOverExt implements [ur.ExtensionAPI].
func (m *Machine) ObjectHandOverExt(h ur.Object) (hadReference bool, err error) {
	o := m.table.Find(h)
	if o == nil {
		return false, nil
	}
	o.Lend()
	return o.Release(), nil
}
