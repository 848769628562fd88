package loader

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// identity is how the driver knows an object.
type identity struct {
	kind    handles.Kind
	address uintptr
}

// object stands for one of the driver's objects, and mirrors its references.
type object struct {
	handles.Object
	identity
	backend *backend
	// memory is the Go memory that the object uses, by address. The loans' lock guards it.
	memory map[uint64]ur.Ptr
	// arguments are those of a kernel, if the driver takes them only with a launch. The back
	// end's lock guards them.
	arguments []ur.KernelArgProperties
	// isReusable is set for an event that commands may signal again and again.
	isReusable bool
}

// object returns the live object of the driver's that a handle names, or nil.
func (b *backend) object(h handles.Handle) *object {
	found := b.table.Find(h)
	if found == nil {
		return nil
	}
	o, _ := found.Value().(*object)
	return o
}

// Finalize implements [handles.Finalizer].
func (o *object) Finalize() {
	b := o.backend
	b.mu.Lock()
	if b.objects[o.identity] == o {
		delete(b.objects, o.identity)
	}
	b.mu.Unlock()
	b.loans.outlive(o)
}

// Address implements [abi.Driver].
func (c *call) Address(h handles.Handle, kind handles.Kind) (uintptr, error) {
	found, err := c.table.Lookup(h, kind)
	if err != nil {
		return 0, err
	}
	o, isReal := found.Value().(*object)
	if !isReal {
		// It is a dummy, which the driver knows nothing of.
		return 0, &handles.Error{Handle: h, Want: kind, Cause: handles.ErrMadeUp}
	}
	if c.subject == nil {
		c.subject = o
	}
	return o.address, nil
}

// Handle implements [abi.Driver].
func (c *call) Handle(address uintptr, kind handles.Kind, isNew bool) handles.Handle {
	id := identity{kind, address}
	isRoot := kind == handles.Adapter || kind == handles.Device && c.fn != ur.FunctionDevicePartition
	if c.fn == ur.FunctionQueueEndGraphCaptureExp {
		// A capture into a graph of the caller's gives that graph back.
		c.mu.Lock()
		isNew = c.objects[id] == nil
		c.mu.Unlock()
	}
	if isNew && !isRoot {
		c.made = c.create(id)
		c.made.isReusable = c.fn == ur.FunctionEventCreateExp
		return c.made.Handle()
	}
	o := c.borrow(id)
	h := o.Lend()
	if isNew {
		o.TryRetain()
	}
	return h
}

// create returns a new object even if the address is known: the driver may have
// reused it before another goroutine's release has been noted here.
func (c *call) create(id identity) *object {
	var parent *handles.Object
	if c.subject != nil {
		parent = &c.subject.Object
	}
	c.mu.Lock()
	o := c.add(id, parent)
	c.mu.Unlock()
	if id.kind == handles.Queue {
		c.loans.openQueue(o)
	}
	return o
}

// borrow returns the object that the driver speaks of. One that no call has made
// belongs to the driver, as a platform does.
func (b *backend) borrow(id identity) *object {
	b.mu.Lock()
	defer b.mu.Unlock()
	o := b.objects[id]
	if o == nil {
		o = b.add(id, nil)
		o.Pin()
		o.Release()
	}
	return o
}

func (b *backend) add(id identity, parent *handles.Object) *object {
	o := &object{identity: id, backend: b}
	b.table.Add(&o.Object, id.kind, o, parent, handles.Site{})
	b.objects[id] = o
	return o
}
