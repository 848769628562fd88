package opencl

import (
	"errors"
	"reflect"
	"slices"
	"unsafe"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/abi"
	"github.com/urmock/urmock/internal/misuse"
	"github.com/urmock/urmock/ur"
)

// reader makes a parameter of some C arguments.
type reader struct {
	words int
	read  func(c *call, words []uintptr) (reflect.Value, error)
}

// composite is a pointer to a parameter that reads itself.
type composite interface {
	width() int
	read(c *call, words []uintptr) error
}

var _ = [...]composite{new(reply), new(properties), new(room), new(options)}

type kinded interface{ Kind() handles.Kind }

// readerOf returns the reader for a type of parameter. A handle must be valid, a
// string not null, and a pointer to a struct or a number may be nil.
func readerOf(t reflect.Type) reader {
	if sample, ok := reflect.TypeAssert[composite](reflect.New(t)); ok {
		return reader{sample.width(), func(c *call, words []uintptr) (reflect.Value, error) {
			v := reflect.New(t)
			return v.Elem(), v.Interface().(composite).read(c, words)
		}}
	}
	set := setterOf(t)
	return reader{1, func(c *call, words []uintptr) (reflect.Value, error) {
		v := reflect.New(t).Elem()
		return v, set(c, v, words[0])
	}}
}

func setterOf(t reflect.Type) func(c *call, v reflect.Value, word uintptr) error {
	if sample, ok := reflect.TypeAssert[kinded](reflect.Zero(t)); ok {
		return func(c *call, v reflect.Value, word uintptr) error {
			h, err := c.handle(word, sample.Kind())
			v.SetUint(uint64(h))
			return err
		}
	}
	return func(c *call, v reflect.Value, word uintptr) error {
		switch {
		case v.CanUint():
			v.SetUint(uint64(word)) // It drops the bits that C leaves undefined.
		case v.CanInt():
			v.SetInt(int64(word))
		case v.Kind() == reflect.Bool:
			// The one flag of an entry point that enqueues says whether it blocks.
			c.blocking = uint32(word) != 0
			v.SetBool(c.blocking)
		case v.Kind() == reflect.String && word == 0:
			return cl.InvalidValue
		case v.Kind() == reflect.String:
			v.SetString(abi.String(word))
		case word != 0:
			v.Set(reflect.NewAt(t.Elem(), unsafe.Pointer(abi.At[byte](word))))
		}
		return nil
	}
}

// handle returns the live object of some kind at an address.
func (c *call) handle(word uintptr, kind handles.Kind) (handles.Handle, error) {
	h, err := c.lookup(c.method.entry, word, kind)
	switch {
	case err != nil || c.method.command == 0:
	case kind == handles.Queue:
		c.queue = ur.Queue(h)
	case !c.shareContext(h, handles.Handle(c.queue)):
		err = cl.InvalidContext
	}
	return h, err
}

// lookup returns the object at an address. Null or another kind of object is an
// error. A released object, or an address that is none, is also a finding.
func (d *Driver) lookup(by *entry, word uintptr, kind handles.Kind) (handles.Handle, error) {
	h := d.cells.Handle(word)
	if word == 0 || h != abi.Stray && h.Kind() != kind {
		return 0, invalid(kind)
	}
	if _, err := d.mock.Handles.Lookup(h, kind); err != nil {
		_ = misuse.Refuse(d.mock.Report, by, err) // Its error is UR's.
		return 0, invalid(kind)
	}
	return h, nil
}

// optional is a handle that may be null.
type optional[H handles.Typed] struct{ handle H }

func (*optional[H]) width() int { return 1 }

func (o *optional[H]) read(c *call, words []uintptr) error {
	if words[0] == 0 {
		return nil
	}
	h, err := c.handle(words[0], o.handle.Kind())
	o.handle = H(h)
	return err
}

// list is a count and an array of handles.
type list[H handles.Typed] []H

func (*list[H]) width() int { return 2 }

func (l *list[H]) read(c *call, words []uintptr) error {
	count := int(uint32(words[0]))
	if (count == 0) != (words[1] == 0) {
		return cl.InvalidValue
	}
	for _, word := range abi.Slice[uintptr](words[1], count) {
		h, err := c.handle(word, H(0).Kind())
		if err != nil {
			return err
		}
		*l = append(*l, H(h))
	}
	return nil
}

// order is a command's wait list and the place for its event.
type order struct {
	after []ur.Event
	// event is nil unless C asked for one, at out.
	event *ur.Event
	out   *uintptr
}

func (*order) width() int { return 3 }

func (o *order) read(c *call, words []uintptr) error {
	start, size := words[1], uintptr(uint32(words[0]))*uintptr(wordSize)
	switch err := (*list[ur.Event])(&o.after).read(c, words); {
	case errors.Is(err, cl.InvalidContext):
		return err
	case err != nil || words[2]-start < size:
		return cl.InvalidEventWaitList
	}
	if o.out = abi.At[uintptr](words[2]); o.out != nil {
		o.event = new(ur.Event)
	}
	c.order = *o
	return nil
}

// eventOnly is an order that has no wait list and must have an event.
type eventOnly struct{ order }

func (*eventOnly) width() int { return 1 }

func (o *eventOnly) read(c *call, words []uintptr) error {
	if words[0] == 0 {
		return cl.InvalidValue
	}
	return o.order.read(c, []uintptr{0, 0, words[0]})
}

// callback is a C function, which may be null, and its user data.
type callback struct{ fn, data uintptr }

func (*callback) width() int { return 2 }

func (n *callback) read(_ *call, words []uintptr) error {
	if n.fn, n.data = words[0], words[1]; n.fn == 0 && n.data != 0 {
		return cl.InvalidValue
	}
	return nil
}

// properties is a list of names and values with the zero that ends it, or nil.
type properties []uint64

func (*properties) width() int { return 1 }

func (p *properties) read(_ *call, words []uintptr) error {
	for at := words[0]; at != 0; at += uintptr(2 * wordSize) {
		if *abi.At[uint64](at) == 0 {
			*p = append(*p, 0)
			break
		}
		*p = append(*p, abi.Slice[uint64](at, 2)...)
	}
	return nil
}

// values returns the properties by name. It reports false if one is given twice or
// is not among those known.
func (p properties) values(known ...uint64) (map[uint64]uint64, bool) {
	values := map[uint64]uint64{}
	for i := 0; i+1 < len(p); i += 2 {
		if _, repeated := values[p[i]]; repeated || !slices.Contains(known, p[i]) {
			return nil, false
		}
		values[p[i]] = p[i+1]
	}
	return values, true
}

// room is where an enumeration goes: a capacity, an array and a place for the total.
type room struct {
	array []uintptr
	total *uint32
}

func (*room) width() int { return 3 }

func (r *room) read(_ *call, words []uintptr) error {
	r.array, r.total = abi.Slice[uintptr](words[1], int(uint32(words[0]))), abi.At[uint32](words[2])
	return nil
}

// usable reports whether it asks for something, and has space if it asks for handles.
func (r room) usable() bool { return len(r.array) > 0 || r.array == nil && r.total != nil }

// fill gives C as many of the objects as it has room for.
func fill[H handles.Typed](d *Driver, r room, objects []H) {
	for i := range min(len(objects), len(r.array)) {
		r.array[i] = d.cells.Address(handles.Handle(objects[i]))
	}
	store(r.total, uint32(len(objects)))
}

// fillWithNew is fill for new objects, of which C gets all or none.
func fillWithNew[H handles.Typed](d *Driver, r room, objects []H) error {
	if len(r.array) < len(objects) {
		for _, h := range objects {
			discard(d, h)
		}
		if r.array != nil {
			return cl.InvalidValue
		}
	}
	fill(d, r, objects)
	return nil
}
