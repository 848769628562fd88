package sim

import (
	"errors"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/race"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// devicePools is a device's pools in one context.
type devicePools struct {
	// usual is the context's default pool. The current pool reverts to it when that is
	// destroyed.
	usual, current *pool
}

func (p *devicePools) end() { p.usual.Unhold() }

// addBorrowed gives v a handle that has no reference for the program to release. It
// is valid until the hold that it starts with is undone.
func addBorrowed[H handles.Typed](m *Machine, v value, parent *handles.Object) H {
	h := add[H](m, v, parent)
	v.base().makeBorrowed()
	return h
}

// makeBorrowed turns the reference that a new object starts with into a hold.
func (o *object) makeBorrowed() {
	o.Hold()
	o.Lend()
	o.Release()
}

// devicePools returns a device's pools after change, if not nil, was made the current one.
func (m *Machine) devicePools(c *context, d *device, change *pool) devicePools {
	m.mu.Lock()
	defer m.mu.Unlock()
	pools := c.pools[d]
	if pools == nil {
		pools = &devicePools{usual: &pool{context: c, device: d}}
		addBorrowed[ur.USMPool](m, pools.usual, nil)
		if c.pools == nil {
			c.pools = map[*device]*devicePools{}
		}
		c.pools[d] = pools
	}
	if change != nil {
		pools.current = change
	}
	if pools.current == nil || !pools.current.Alive() {
		pools.current = pools.usual
	}
	return *pools
}

// poolHome looks up the context and the device of a pool.
func (m *Machine) poolHome(fn ur.Function, contextHandle ur.Context, deviceHandle ur.Device) (*context, *device, error) {
	c, d, err := m.contextDevice(fn, contextHandle, deviceHandle)
	if err == nil {
		err = c.checkPools()
	}
	return c, d, err
}

// devicePool looks up a pool that must be of that context and device.
func (m *Machine) devicePool(fn ur.Function, contextHandle ur.Context, deviceHandle ur.Device, h ur.USMPool) (*context, *device, *pool, error) {
	c, d, err := m.poolHome(fn, contextHandle, deviceHandle)
	if err != nil {
		return nil, nil, nil, err
	}
	p, err := m.poolIn(fn, c, h)
	if err == nil && !p.serves(d) {
		err = ur.ErrInvalidValue.Because("%v is for %v, not %v", p, p.device, d)
	}
	return c, d, p, err
}

func (p *pool) serves(d *device) bool { return p.device == nil || p.device.silicon == d.silicon }

// USMPoolCreateExp implements [ur.API].
func (m *Machine) USMPoolCreateExp(contextHandle ur.Context, deviceHandle ur.Device, desc *ur.USMPoolDesc) (ur.USMPool, error) {
	const fn = ur.FunctionUSMPoolCreateExp
	c, d, err := m.poolHome(fn, contextHandle, deviceHandle)
	if err != nil {
		return 0, err
	}
	return m.newPool(c, d, desc)
}

// USMPoolDestroyExp implements [ur.API]. The pool's allocations stay valid until they
// are freed. A device's default pool cannot be destroyed.
func (m *Machine) USMPoolDestroyExp(contextHandle ur.Context, deviceHandle ur.Device, h ur.USMPool) error {
	const fn = ur.FunctionUSMPoolDestroyExp
	_, _, p, err := m.devicePool(fn, contextHandle, deviceHandle, h)
	switch {
	case err != nil:
		return err
	case p.RefCount() == 0:
		return ur.ErrInvalidValue.Because("%v is a default pool", p)
	}
	return release(m, fn, h)
}

// USMPoolGetDefaultDevicePoolExp implements [ur.API]. The pool belongs to the context.
func (m *Machine) USMPoolGetDefaultDevicePoolExp(contextHandle ur.Context, deviceHandle ur.Device) (ur.USMPool, error) {
	c, d, err := m.poolHome(ur.FunctionUSMPoolGetDefaultDevicePoolExp, contextHandle, deviceHandle)
	if err != nil {
		return 0, err
	}
	return ur.USMPool(m.devicePools(c, d, nil).usual.Handle()), nil
}

// USMPoolGetDevicePoolExp implements [ur.API].
func (m *Machine) USMPoolGetDevicePoolExp(contextHandle ur.Context, deviceHandle ur.Device) (ur.USMPool, error) {
	c, d, err := m.poolHome(ur.FunctionUSMPoolGetDevicePoolExp, contextHandle, deviceHandle)
	if err != nil {
		return 0, err
	}
	return ur.USMPool(m.devicePools(c, d, nil).current.Handle()), nil
}

// USMPoolSetDevicePoolExp implements [ur.API].
func (m *Machine) USMPoolSetDevicePoolExp(contextHandle ur.Context, deviceHandle ur.Device, h ur.USMPool) error {
	c, d, p, err := m.devicePool(ur.FunctionUSMPoolSetDevicePoolExp, contextHandle, deviceHandle, h)
	if err == nil {
		m.devicePools(c, d, p)
	}
	return err
}

// USMPoolTrimToExp implements [ur.API].
func (m *Machine) USMPoolTrimToExp(contextHandle ur.Context, deviceHandle ur.Device, h ur.USMPool, keep int) error {
	_, _, p, err := m.devicePool(ur.FunctionUSMPoolTrimToExp, contextHandle, deviceHandle, h)
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trim(uint64(keep))
	return nil
}

// lifeEvent is the work of an allocation or a free in a queue. It counts as writing
// every byte, so a use that is not ordered between the two is a race.
type lifeEvent struct{ *allocation }

func (w lifeEvent) objects() []*handles.Object { return []*handles.Object{w.Object} }

func (w lifeEvent) names(_ *memory.Space, visit func(*memory.Block)) { visit(w.block) }

func (w lifeEvent) run(c *command) (uint64, error) {
	c.touch(w.block.View(), race.Write)
	return c.queue.device.limits().copyLatency, nil
}

// asyncQueue looks up a queue that can allocate and, unless it is null, a pool for it.
func (m *Machine) asyncQueue(fn ur.Function, h ur.Queue, poolHandle ur.USMPool) (q *queue, p *pool, err error) {
	q, err = m.queue(fn, h)
	switch {
	case err != nil:
	case !ask(q.device, info.DeviceAsyncUSMAllocationsSupportExp):
		err = ur.ErrUnsupportedFeature.Because("%v has no asynchronous allocation", q.device)
	case poolHandle != 0:
		p, err = m.poolIn(fn, q.context, poolHandle)
		if err == nil && !p.serves(q.device) {
			err = ur.ErrInvalidValue.Because("%v is for %v, not %v", p, p.device, q.device)
		}
	}
	return q, p, err
}

func (m *Machine) enqueueAlloc(h ur.Queue, r request, kind ur.USMType, poolHandle ur.USMPool, size int) (ur.Ptr, error) {
	q, p, err := m.asyncQueue(r.fn, h, poolHandle)
	if err != nil {
		return ur.Ptr{}, err
	}
	a := &allocation{kind: kind, context: q.context, pool: p}
	if kind != ur.USMTypeHost {
		a.device = q.device
	}
	if p == nil && kind == ur.USMTypeDevice {
		a.pool = m.devicePools(q.context, q.device, nil).current
	}
	err = m.allocate(a, uint64(size), 0)
	if errors.Is(err, ur.ErrOutOfDeviceMemory) {
		// The pool may be waiting for a free that has yet to run.
		m.core().graph.Flush()
		err = m.allocate(a, uint64(size), 0)
	}
	if err != nil {
		return ur.Ptr{}, err
	}
	if err := m.enqueue(q, r, lifeEvent{a}); err != nil {
		a.Release()
		return ur.Ptr{}, err
	}
	return a.ptr(), nil
}

// EnqueueUSMDeviceAllocExp implements [ur.API].
func (m *Machine) EnqueueUSMDeviceAllocExp(q ur.Queue, pool ur.USMPool, size int, _ *ur.AsyncUSMAllocProperties, waitList []ur.Event, event *ur.Event) (ur.Ptr, error) {
	r := request{fn: ur.FunctionEnqueueUSMDeviceAllocExp, kind: ur.CommandEnqueueUSMDeviceAllocExp, waitList: waitList, event: event}
	return m.enqueueAlloc(q, r, ur.USMTypeDevice, pool, size)
}

// EnqueueUSMSharedAllocExp implements [ur.API].
func (m *Machine) EnqueueUSMSharedAllocExp(q ur.Queue, pool ur.USMPool, size int, _ *ur.AsyncUSMAllocProperties, waitList []ur.Event, event *ur.Event) (ur.Ptr, error) {
	r := request{fn: ur.FunctionEnqueueUSMSharedAllocExp, kind: ur.CommandEnqueueUSMSharedAllocExp, waitList: waitList, event: event}
	return m.enqueueAlloc(q, r, ur.USMTypeShared, pool, size)
}

// EnqueueUSMHostAllocExp implements [ur.API].
func (m *Machine) EnqueueUSMHostAllocExp(q ur.Queue, pool ur.USMPool, size int, _ *ur.AsyncUSMAllocProperties, waitList []ur.Event, event *ur.Event) (ur.Ptr, error) {
	r := request{fn: ur.FunctionEnqueueUSMHostAllocExp, kind: ur.CommandEnqueueUSMHostAllocExp, waitList: waitList, event: event}
	return m.enqueueAlloc(q, r, ur.USMTypeHost, pool, size)
}

// EnqueueUSMFreeExp implements [ur.API]. Unlike [Machine.USMFree] it waits only for
// what it is told to. No later call may name the memory.
func (m *Machine) EnqueueUSMFreeExp(h ur.Queue, pool ur.USMPool, ptr ur.Ptr, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueUSMFreeExp, kind: ur.CommandEnqueueUSMFreeExp, waitList: waitList, event: event}
	q, p, err := m.asyncQueue(r.fn, h, pool)
	if err != nil {
		return err
	}
	a, err := m.allocationToFree(r.fn, q.context, ptr)
	switch {
	case err != nil:
		return err
	case p != nil && p != a.pool:
		return ur.ErrInvalidValue.Because("%v is not from %v", a, p)
	}
	if err := m.enqueue(q, r, lifeEvent{a}); err != nil {
		return err
	}
	a.NoteReleased(m.table.Here())
	return release(m, r.fn, usmHandle(a.Handle()))
}
