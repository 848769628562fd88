package handles

import (
	"errors"
	"sync/atomic"
)

// dummy is an object with no back end behind it.
type dummy struct {
	Object
	payload   atomic.Pointer[[]byte]
	finalizer func(*Object)
	// remoteParent is a parent that only a native program's table knows.
	remoteParent Handle
}

// Finalize drops the payload and the finalizer, which may be large, since the table remembers
// dead objects for a while.
func (d *dummy) Finalize() {
	if d.finalizer != nil {
		d.finalizer(&d.Object)
	}
	d.finalizer = nil
	d.payload.Store(nil)
}

// Option sets up a handle made by [Table.New].
type Option func(*options)

type options struct {
	payload   []byte
	parent    Handle
	finalizer func(*Object)
}

// WithSize gives the handle a payload of size zeroed bytes.
func WithSize(size int) Option {
	return func(o *options) { o.payload = make([]byte, size) }
}

// WithData makes data itself, not a copy, the handle's payload.
func WithData(data []byte) Option {
	return func(o *options) { o.payload = data }
}

// WithParent makes the new object keep parent alive for as long as it lives.
func WithParent[H ~uint64](parent H) Option {
	return func(o *options) { o.parent = Handle(parent) }
}

// WithFinalizer has finalize called once, when the object dies.
func WithFinalizer(finalize func(*Object)) Option {
	return func(o *options) { o.finalizer = finalize }
}

// New returns a dummy handle with one reference. It panics if a parent is given
// that is not a valid handle, as that is a mistake in the test itself.
func (t *Table) New(kind Kind, opts ...Option) Handle {
	var set options
	for _, opt := range opts {
		opt(&set)
	}
	d := &dummy{finalizer: set.finalizer}
	d.payload.Store(&set.payload)
	var parent *Object
	if set.parent != 0 {
		var err error
		parent, err = t.Lookup(set.parent, set.parent.Kind())
		switch {
		case err == nil:
		case t.hasStandIns.Load() && !errors.Is(err, ErrReleased):
			d.remoteParent = set.parent
		default:
			panic("handles: WithParent: " + err.Error())
		}
	}
	return friends{t}.AddDummy(&d.Object, kind, d, parent, t.Here())
}

// Payload returns the bytes of a handle made with [WithSize] or [WithData], until its
// finalizer has returned.
func (o *Object) Payload() []byte {
	if d, ok := o.value.(*dummy); ok {
		if payload := d.payload.Load(); payload != nil {
			return *payload
		}
	}
	return nil
}

// Typed is a handle type that knows its kind, such as ur.Context.
type Typed interface {
	~uint64
	Kind() Kind
}

// New is [Table.New] for a typed handle.
func New[H Typed](t *Table, opts ...Option) H {
	var h H
	return H(t.New(h.Kind(), opts...))
}

// Lookup is [Table.Lookup] for a typed handle.
func Lookup[H Typed](t *Table, h H) (*Object, error) { return t.Lookup(Handle(h), h.Kind()) }

// Retain is [Table.Retain] for a typed handle.
func Retain[H Typed](t *Table, h H) error { return t.Retain(Handle(h), h.Kind()) }

// Release is [Table.Release] for a typed handle.
func Release[H Typed](t *Table, h H) error { return t.Release(Handle(h), h.Kind()) }
