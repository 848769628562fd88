package sim

import (
	"fmt"
	"maps"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// native is the driver's object behind a UR object, which is called its origin. The origin
// owns one reference to it. Each further reference is a hold on the origin, so the two die
// together.
type native struct {
	origin *handles.Object
	// retained counts the further references. It is guarded by Machine.mu.
	retained  int
	ownership ownership
}

// A native handle holds a mark, a kind and a serial number.
const (
	nativeMark      = 0x4E << 56
	nativeKindShift = 48
)

func isMarked(h ur.NativeHandle) bool { return h>>56 == nativeMark>>56 }

// IsNative reports whether h has the form of a simulated machine's native handles.
func (friends) IsNative(h ur.NativeHandle) bool { return isMarked(h) }

func nativeName(h ur.NativeHandle) misuse.Phrase {
	if !isMarked(h) {
		return misuse.Phrasef("the native handle %#x", uint64(h))
	}
	// A native handle is named after the object that it was first taken from.
	origin := fmt.Sprintf("%v#%d", handles.Kind(h>>nativeKindShift), h&(1<<nativeKindShift-1))
	return misuse.Phrase{Text: "the native " + origin, Objects: []string{origin}}
}

func (n *native) handle() ur.NativeHandle { return nativeHandleOf(n.origin.Handle()) }

func nativeHandleOf(h handles.Handle) ur.NativeHandle {
	return ur.NativeHandle(nativeMark | uint64(h.Kind())<<nativeKindShift | h.Serial())
}

// nativeHandle returns v's native handle, and adds no reference to it.
func (m *Machine) nativeHandle(v value) ur.NativeHandle {
	n := &native{origin: v.base().identity()}
	m.mu.Lock()
	defer m.mu.Unlock()
	if known, _ := m.natives.Get(n.handle()); known == nil || known.origin != n.origin {
		m.natives.Put(n.handle(), n, func(_ ur.NativeHandle, n *native) bool { return !n.origin.Alive() })
	}
	return n.handle()
}

// NativeOf returns the native handle of an object, without a call and without a
// reference. For an object that is gone, it is one that gets reported when used.
func (f friends) NativeOf(h handles.Handle) ur.NativeHandle {
	if o := f.machine.table.Find(h); o != nil {
		if v, ok := o.Value().(value); ok {
			return f.machine.nativeHandle(v)
		}
	}
	return nativeHandleOf(h)
}

// NativeOrigin returns the object that a native handle is of, or null. That object's
// handle then stays valid for as long as the native one does.
func (f friends) NativeOrigin(h ur.NativeHandle) handles.Handle {
	f.machine.mu.Lock()
	defer f.machine.mu.Unlock()
	if n, _ := f.machine.natives.Get(h); n != nil {
		return n.origin.Lend()
	}
	return 0
}

// getNativeHandle is the body of a GetNativeHandle entry point, given the results
// of a lookup.
func (m *Machine) getNativeHandle(v value, err error) (ur.NativeHandle, error) {
	if err != nil {
		return 0, err
	}
	return m.nativeHandle(v), nil
}

// findNative returns a live native object, or reports the misuse by what. A zero
// kind allows any.
func (m *Machine) findNative(what fmt.Stringer, h ur.NativeHandle, kind handles.Kind, stale finding.Kind) (*native, error) {
	m.mu.Lock()
	n, _ := m.natives.Get(h)
	m.mu.Unlock()
	switch {
	case h == 0:
		return nil, ur.ErrInvalidNullHandle
	case n == nil:
		m.reportCall(finding.WrongHandle, what, nil, "%s was never handed out, or was destroyed long ago", nativeName(h))
	case kind != 0 && n.origin.Handle().Kind() != kind:
		m.reportCall(finding.WrongHandle, what, nil, "%s, given as the %v, is of another kind", nativeName(h), kind)
	case !n.origin.Alive():
		m.config.Report(m.withTransfer(callFinding(stale, what, history(n.origin), "%s was already destroyed", nativeName(h)), h))
	default:
		return n, nil
	}
	return nil, ur.InvalidHandle(kind)
}

// wrapping ties an object to the native one that it was made from.
type wrapping struct {
	machine *Machine
	native  *native
	owned   bool
}

// wrap starts a CreateWithNativeHandle entry point. It returns the value of the
// origin, whose state the new value shares, and the object to embed in that.
func wrap[V value](m *Machine, fn ur.Function, h ur.NativeHandle, kind handles.Kind, owned bool,
	dummy func(*Machine, *handles.Object) V,
) (origin V, wraps *wrapping, err error) {
	n, err := m.findNative(fn, h, kind, finding.UseAfterFree)
	if err != nil {
		return origin, nil, err
	}
	return valueOf(m, n.origin, dummy), &wrapping{m, n, owned}, nil
}

// end gives up the reference that the wrapper was made to own.
func (w *wrapping) end(wrapper *handles.Object) {
	if w.owned && !w.machine.dropNative(w.native) {
		w.reportNothingOwned(wrapper)
	}
}

func (w *wrapping) reportDestroyed(fn ur.Function, wrapper *handles.Object) error {
	w.machine.reportCall(finding.UseAfterFree, fn, append(history(wrapper), history(w.native.origin)...),
		"%v was made from %s, which was already destroyed", wrapper, nativeName(w.native.handle()))
	return ur.InvalidHandle(wrapper.Handle().Kind())
}

// dropNative drops one of the further references, and reports whether there was one.
func (m *Machine) dropNative(n *native) bool {
	m.mu.Lock()
	had := n.retained > 0
	if had {
		n.retained--
	}
	m.mu.Unlock()
	if had {
		n.origin.Unhold()
	}
	return had
}

// RetainNative adds a reference to a native object, as clRetainKernel would. It is
// given up by [Machine.ReleaseNative], or by an object that was made to own it.
func (m *Machine) RetainNative(h ur.NativeHandle) error {
	n, err := m.findNative(label("RetainNative"), h, 0, finding.UseAfterFree)
	if err != nil {
		return err
	}
	if !n.origin.Hold() {
		return ur.ErrInvalidValue
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	n.retained++
	return nil
}

// ReleaseNative drops a reference that the caller has to a native object.
func (m *Machine) ReleaseNative(h ur.NativeHandle) error {
	const what = label("ReleaseNative")
	n, err := m.findNative(what, h, 0, finding.DoubleFree)
	if err != nil {
		return err
	}
	if !m.dropNative(n) {
		f := callFinding(finding.DoubleFree, what, history(n.origin), "%s has no reference besides the one of %v", nativeName(h), n.origin)
		m.config.Report(m.withTransfer(f, h))
		return ur.ErrInvalidValue
	}
	site := m.table.Here()
	m.mu.Lock()
	defer m.mu.Unlock()
	n.ownership.released = site
	return nil
}

// NativeRefCount returns the number of references to a native object, which is
// zero once it is destroyed. The UR object that it came from counts as one.
func (f friends) NativeRefCount(h ur.NativeHandle) int {
	f.machine.mu.Lock()
	defer f.machine.mu.Unlock()
	n, _ := f.machine.natives.Get(h)
	switch {
	case n == nil || !n.origin.Alive():
		return 0
	case n.origin.RefCount() > 0 || n.retained == 0:
		return n.retained + 1
	}
	return n.retained
}

// NativeLeaks returns a finding for each native object with a reference that was
// neither released nor given to a live object.
func (f friends) NativeLeaks() (leaks []finding.Finding) {
	f.machine.mu.Lock()
	unowned, origins := map[ur.NativeHandle]int{}, map[ur.NativeHandle]*handles.Object{}
	for h, n := range f.machine.natives.All() {
		unowned[h], origins[h] = n.retained, n.origin
	}
	f.machine.mu.Unlock()
	if len(unowned) == 0 {
		return nil
	}
	for _, o := range f.machine.table.Live() {
		for ; o != nil; o = o.Parent() {
			if v, ok := o.Value().(value); ok && v.base().wraps != nil && v.base().wraps.owned {
				unowned[v.base().wraps.native.handle()]--
			}
		}
	}
	for _, h := range slices.Sorted(maps.Keys(unowned)) {
		if unowned[h] > 0 {
			made, _ := origins[h].Sites()
			leaks = append(leaks, misuse.Phrasef("%v was never released", nativeName(h)).Finding(finding.Leak, misuse.At(nil, "it was made", made)))
		}
	}
	return leaks
}
