package opencl

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// A parameter of an entry point's body is a number, a handle that must be valid, a string
// that must not be null, a pointer that may be, or else a type that reads itself from as
// many fields of the frame as its method read takes.

// peer is a call as the codec sees it. It checks each handle that it is asked about.
type peer call

// Handle implements [cabi.Peer]. It looks at no handle after the first that is bad.
func (p *peer) Handle(address word, kind handles.Kind, _ bool) (h handles.Handle) {
	if p.codec.Err == nil {
		h, p.codec.Err = (*call)(p).handle(address, kind)
	}
	return h
}

// Address implements [cabi.Peer].
func (p *peer) Address(h handles.Handle, _ handles.Kind) (word, error) {
	return p.cells.Address(h), nil
}

// requiredHandle is [cabi.Handle] for a handle that must not be null.
func requiredHandle[H handles.Typed](x *cabi.Codec, c *word, g *H) {
	if *c == 0 {
		x.Fail(invalid((*g).Kind()))
	}
	cabi.Handle(x, c, g)
}

// flag reads a cl_bool. That of an entry point that enqueues says whether it blocks.
func (c *call) flag(address word) bool {
	c.blocking = uint32(address) != 0
	return c.blocking
}

// handle returns the live object of some kind at an address.
func (c *call) handle(address word, kind handles.Kind) (handles.Handle, error) {
	h, err := c.lookup(c.entry, address, kind)
	switch {
	case err != nil || c.entry.command == 0:
	case kind == handles.Queue:
		c.queue = ur.Queue(h)
	case !c.shareContext(h, handles.Handle(c.queue)):
		err = cl.InvalidContext
	}
	return h, err
}

// lookup returns the object at an address. Null or another kind of object is an
// error. A released object, or an address that is none, is also a finding.
func (d *Driver) lookup(by *entry, address word, kind handles.Kind) (handles.Handle, error) {
	h := d.cells.Handle(address)
	if address == 0 || !h.IsMadeUp() && h.Kind() != kind {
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

func (o *optional[H]) read(c *call, address word) error {
	cabi.Handle(&c.codec, &address, &o.handle)
	return c.codec.Err
}

// checkCount refuses an array without a count, and a count without an array.
func checkCount(count uint32, array cabi.Ptr[word]) error {
	return when[error]((count == 0) != (array == 0), cl.InvalidValue)
}

// pointers is a count and an array of words. It is C's own memory.
type pointers []uintptr

func (p *pointers) read(_ *call, count word, array cabi.Ptr[word]) error {
	*p = cabi.Slice[word](word(array), int(uint32(count)))
	return checkCount(uint32(count), array)
}

// list is a count and an array of handles.
type list[H handles.Typed] []H

func (l *list[H]) read(c *call, count word, array cabi.Ptr[word]) error {
	length := uint32(count)
	if err := checkCount(length, array); err != nil || length == 0 {
		return err
	}
	cabi.Array(&c.codec, &array, &length, (*[]H)(l), requiredHandle)
	return c.codec.Err
}

// order is a command's wait list and the place for its event.
type order struct {
	after []ur.Event
	// event is nil unless C asked for one, at out.
	event *ur.Event
	out   *uintptr
}

func (o *order) read(c *call, count word, array, out cabi.Ptr[word]) error {
	switch err := (*list[ur.Event])(&o.after).read(c, count, array); {
	case errors.Is(err, cl.InvalidContext):
		return err
	case err != nil:
		return cl.InvalidEventWaitList
	case word(out-array) < uintptr(len(o.after)*wordSize): // OpenCL forbids the event's place to be in the wait list.
		return cl.InvalidEventWaitList
	}
	o.out = cabi.At[word](word(out))
	if o.out != nil {
		o.event = new(ur.Event)
	}
	c.order = *o
	return nil
}

// eventOnly is an order that has no wait list and must have an event.
type eventOnly struct{ order }

func (o *eventOnly) read(c *call, out cabi.Ptr[word]) error {
	if out == 0 {
		return cl.InvalidValue
	}
	return o.order.read(c, 0, 0, out)
}

// callback is a C function, which may be null, and its user data.
type callback struct{ fn, data uintptr }

func (n *callback) read(_ *call, fn, data uintptr) error {
	n.fn, n.data = fn, data
	return when[error](fn == 0 && data != 0, cl.InvalidValue)
}

// servedProperties are the names of properties that some entry point takes.
var servedProperties = [...]uint64{
	cl.ContextPlatform, cl.ContextInteropUserSync, cl.QueueProperties, cl.QueueSize,
	cl.SamplerNormalizedCoords, cl.SamplerAddressingMode, cl.SamplerFilterMode,
	cl.MemAllocFlagsIntel, cl.CommandBufferFlagsKHR,
}

// properties is a list of names and values with the zero that ends it, or nil.
type properties []uint64

func (p *properties) read(c *call, start cabi.Ptr[uint64]) {
	for at := word(start); at != 0; at += uintptr(2 * wordSize) {
		if *cabi.At[uint64](at) == 0 {
			*p = append(*p, 0)
			break
		}
		*p = append(*p, cabi.Slice[uint64](at, 2)...)
		if name := *cabi.At[uint64](at); !slices.Contains(servedProperties[:], name) {
			key := fmt.Sprintf("0x%X", name)
			c.reportIfOffered(misuse.Phrasef("the property %s of %v", key, misuse.Call(c.entry.name)), key)
		}
	}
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

// outputList is where a call lists handles: a capacity, an array and a place for the total.
type outputList struct {
	array []uintptr
	total *uint32
}

func (r *outputList) read(_ *call, capacity word, array cabi.Ptr[word], total cabi.Ptr[uint32]) {
	r.array, r.total = cabi.Slice[word](word(array), int(uint32(capacity))), cabi.At[uint32](word(total))
}

// usable reports whether it asks for something, and has space if it asks for handles.
func (r outputList) usable() bool { return len(r.array) > 0 || r.array == nil && r.total != nil }

// listObjects gives C as many of the objects as it has room for.
func listObjects[H handles.Typed](d *Driver, r outputList, objects []H) {
	for i := range min(len(objects), len(r.array)) {
		r.array[i] = d.cells.Address(handles.Handle(objects[i]))
	}
	store(r.total, uint32(len(objects)))
}

// listNewObjects is [listObjects] for new objects, of which C gets all or none.
func listNewObjects[H handles.Typed](d *Driver, r outputList, objects []H) error {
	if len(r.array) < len(objects) {
		for _, h := range objects {
			discard(d, h)
		}
		if r.array != nil {
			return cl.InvalidValue
		}
	}
	listObjects(d, r, objects)
	return nil
}
