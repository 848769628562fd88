package sim

import (
	"fmt"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// object is embedded in each value that a handle names.
type object struct {
	// Object points to own or, behind a dummy handle, to the test's object.
	*handles.Object
	own handles.Object
	// wraps is set if the object was made from a native handle.
	wraps *wrapping
}

// value is a pointer to a type that embeds object.
type value interface {
	handles.Finalizer
	base() *object
}

func (o *object) base() *object { return o }

// Finalize gives back the native object. A type that overrides it must call it.
func (o *object) Finalize() {
	if o.wraps != nil {
		o.wraps.end(o.Object)
	}
}

// identity returns the object that o is a handle to: o itself, unless it was made
// from another's native handle.
func (o *object) identity() *handles.Object {
	if o.wraps != nil {
		return o.wraps.native.origin
	}
	return o.Object
}

// keep is Hold, but does nothing for a pinned object, which never dies. It is undone by letGo.
func (o *object) keep() bool { return o.Pinned() || o.Hold() }

func (o *object) letGo() {
	if !o.Pinned() {
		o.Unhold()
	}
}

func (o *object) refCount() uint32 { return uint32(o.RefCount()) }

// Name and Notes make the object the owner of a block of memory.
func (o *object) Name() string          { return o.Title() }
func (o *object) Notes() []finding.Note { return history(o.Object) }

// add gives v a handle and one reference. It holds parent, which may be nil, until
// it dies.
func add[H handles.Typed](m *Machine, v value, parent *handles.Object) H {
	var h H
	return H(m.addAt(handles.Site{}, h.Kind(), v, parent))
}

func (m *Machine) addAt(site handles.Site, kind handles.Kind, v value, parent *handles.Object) handles.Handle {
	o := v.base()
	o.Object = &o.own
	h := m.table.Add(o.Object, kind, v, parent, site)
	if o.wraps != nil {
		o.wraps.begin(o.Object)
	}
	return h
}

// lookup returns the value behind a handle given to fn, and reports a finding for an invalid
// handle. For a dummy handle, it calls dummy once to make a value with defaults.
func lookup[V value, H handles.Typed](m *Machine, fn ur.Function, h H, dummy func(*Machine, *handles.Object) V) (V, error) {
	var none V
	o := m.table.Peek(handles.Handle(h), h.Kind())
	if o == nil {
		var err error
		o, err = handles.Lookup(m.table, h)
		if err != nil {
			return none, m.refuse(fn, err)
		}
	}
	m.checkAdapter(fn, o)
	v := valueOf(m, o, dummy)
	if wraps := v.base().wraps; wraps != nil && !wraps.native.origin.Alive() {
		return none, wraps.reportDestroyed(fn, o)
	}
	return v, nil
}

// find is [lookup] without findings, for the test's own calls.
func find[V value, H handles.Typed](m *Machine, h H, dummy func(*Machine, *handles.Object) V) (v V, err error) {
	o, err := handles.Lookup(m.table, h)
	if err != nil {
		return v, fmt.Errorf("%w: %w", ur.ResultOf(err), err)
	}
	return valueOf(m, o, dummy), nil
}

// findRecent is find, but also takes a handle that was released not long ago.
func findRecent[V value, H handles.Typed](m *Machine, h H, dummy func(*Machine, *handles.Object) V) (V, error) {
	if o := m.table.Find(handles.Handle(h)); o != nil {
		if v, ok := o.Value().(V); ok {
			return v, nil
		}
	}
	return find(m, h, dummy)
}

// valueOf returns the value behind an object.
func valueOf[V value](m *Machine, o *handles.Object, dummy func(*Machine, *handles.Object) V) V {
	if v, ok := o.Value().(V); ok {
		return v
	}
	m.mu.Lock()
	known, _ := m.dummies.Get(o)
	m.mu.Unlock()
	if known != nil {
		return known.(V)
	}
	made := dummy(m, o)
	made.base().Object = o
	m.mu.Lock()
	defer m.mu.Unlock()
	if first, ok := m.dummies.Get(o); ok {
		return first.(V)
	}
	m.dummies.Put(o, made, func(o *handles.Object, _ value) bool { return !o.Alive() })
	return made
}

// parentOr returns the value of o's parent if that is of the given kind, as when a
// test made a dummy handle with [handles.WithParent]. Otherwise it returns that of
// a dummy that belongs to the machine.
func parentOr[V value](m *Machine, o *handles.Object, kind handles.Kind, dummy func(*Machine, *handles.Object) V) V {
	for parent := o.Parent(); parent != nil; parent = parent.Parent() {
		if parent.Handle().Kind() == kind {
			return valueOf(m, parent, dummy)
		}
	}
	standIn := new(handles.Object)
	m.table.Add(standIn, kind, nil, o.Parent(), handles.Site{})
	standIn.Pin()
	return valueOf(m, standIn, dummy)
}

func retain[H handles.Typed](m *Machine, fn ur.Function, h H) error {
	if o := m.table.Find(handles.Handle(h)); o != nil {
		m.checkAdapter(fn, o)
	}
	return m.refuse(fn, handles.Retain(m.table, h))
}

func release[H handles.Typed](m *Machine, fn ur.Function, h H) error {
	o := m.table.Find(handles.Handle(h))
	if o == nil || o.Handle().Kind() != h.Kind() || !o.Release() {
		return m.refuse(fn, m.table.Drop(handles.Handle(h), h.Kind()))
	}
	m.checkAdapter(fn, o)
	if _, ours := o.Value().(value); !ours && !o.Alive() {
		m.finalizeDummy(o)
	}
	return nil
}

func (m *Machine) finalizeDummy(o *handles.Object) {
	m.mu.Lock()
	v := m.dummies.Take(o)
	m.mu.Unlock()
	if v != nil {
		v.Finalize()
	}
}
