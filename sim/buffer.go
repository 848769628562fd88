package sim

import (
	"errors"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/texel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// mem is a buffer, a sub-buffer or an image.
type mem struct {
	object
	context *context
	flags   ur.MemFlags
	view    memory.View
	// image is nil for a buffer.
	image *texel.Image
	// free, if not nil, gives the memory back when the object dies.
	free func(*mem)
	// machine and charged are set if the memory is a device block of the object's own.
	machine *Machine
	charged charge
	// announcer is nil unless the host is told when the object dies.
	announcer atomic.Pointer[core]
	mappable
}

const accessFlags = ur.MemFlagReadWrite | ur.MemFlagWriteOnly | ur.MemFlagReadOnly

func (m *Machine) mem(fn ur.Function, h ur.Mem) (*mem, error) { return lookup(m, fn, h, dummyMem) }

// dummyMem returns the buffer behind a dummy handle. It holds the handle's payload or, if
// there is none, is a large one.
func dummyMem(m *Machine, o *handles.Object) *mem {
	const size = 256 << 20
	b := &mem{context: parentOr(m, o, handles.Context, dummyContext)}
	if payload := o.Payload(); len(payload) > 0 {
		b.view = memory.Wrap(payload, b).View()
	} else if block, err := m.core().space.Device(size, b); err == nil {
		b.takeBlock(m, block, charge{})
		b.view.MarkInitialized()
	}
	return b
}

func (b *mem) Finalize() {
	b.announceEnd()
	b.discardMappings()
	if b.free != nil {
		b.free(b)
	}
	b.object.Finalize()
}

// discard frees a block that no pending command uses.
func (m *Machine) discard(block *memory.Block) {
	core := m.core()
	addresses := block.Addresses()
	core.history.Release(addresses)
	core.space.FreeAfter(block, func() { core.hostWatch.Forget(addresses) })
}

// buffer looks up a buffer that is used in c. A nil c stands for any context.
func (m *Machine) buffer(fn ur.Function, c *context, h ur.Mem) (*mem, error) {
	b, err := m.mem(fn, h)
	switch {
	case err != nil:
		return nil, err
	case b.image != nil:
		return nil, ur.ErrInvalidMemObject.Because("%v is an image, not a buffer", b)
	case c != nil:
		err = m.admit(fn, c, b.Object, b.context)
	}
	return b, err
}

// surface returns the box at an origin in the object.
func (b *mem) surface(origin ur.RectOffset, l layout, e extent) (surface, error) {
	view, ok := b.view.Sub(l.start(origin), l.span(e))
	switch {
	case !l.holds(e):
		return surface{}, l.misfit(e)
	case !ok:
		return surface{}, ur.ErrInvalidSize.Because("%d bytes at offset %d do not fit in %v, which has %d", l.span(e), int64(l.start(origin)), b, b.view.Size)
	}
	return surface{view: view, layout: l, owner: b.identity()}, nil
}

// allocateBacking gives a new object size bytes of memory: those at host if its flags say to
// use them, and otherwise device memory.
func (m *Machine) allocateBacking(b *mem, size uint64, host memory.View) error {
	if host.Block != nil {
		m.stopRequiringMaps(host.Block)
	}
	if b.flags&ur.MemFlagUseHostPointer != 0 {
		b.view = host
		if host.Block.Owner() == hostMemory {
			b.view = memory.Wrap(host.Block.Bytes()[host.Offset:][:size], b).View()
			b.free = func(b *mem) { m.core().space.Free(b.view.Block) }
		}
		return nil
	}
	return m.allocateOn(b.context.devices[0], b, size, b)
}

// allocateOn gives a new object size bytes of a device's memory, in a block that has that owner.
func (m *Machine) allocateOn(d *device, b *mem, size uint64, owner memory.Owner) error {
	charged, err := m.charge(b.context, d, size)
	if err != nil {
		return err
	}
	block, err := m.core().space.Device(size, owner)
	if err != nil {
		charged.refund()
		return ur.ErrOutOfDeviceMemory.Because("%v", err)
	}
	b.takeBlock(m, block, charged)
	return nil
}

// takeBlock gives the object a device block, which goes when it does. The function that frees the block
// captures nothing, and so takes no allocation.
func (b *mem) takeBlock(m *Machine, block *memory.Block, charged charge) {
	b.view, b.machine, b.charged = block.View(), m, charged
	b.free = func(b *mem) {
		b.machine.discard(b.view.Block)
		b.charged.refund()
	}
}

func notHostMemory(view memory.View) error {
	return ur.ErrInvalidHostPtr.Because("the pointer leads to %s, which is not host memory", nameOf(view.Block))
}

// MemBufferCreate implements [ur.API].
func (m *Machine) MemBufferCreate(contextHandle ur.Context, flags ur.MemFlags, size int, properties *ur.BufferProperties) (ur.Mem, error) {
	const fn = ur.FunctionMemBufferCreate
	c, err := m.context(fn, contextHandle)
	switch {
	case err != nil:
		return 0, err
	case bits.OnesCount32(uint32(flags&accessFlags)) > 1:
		return 0, ur.ErrInvalidValue.Because("%v asks for more than one kind of access", flags)
	case !slices.ContainsFunc(c.devices, func(d *device) bool { return uint64(size) <= d.limits().maxAllocation }):
		return 0, ur.ErrInvalidBufferSize.Because("%s", describeOversize(uint64(size), c.devices[0]))
	}
	var host memory.View
	if properties != nil && !properties.Host.IsNil() {
		host, err = m.resolve(fn, c, properties.Host, uint64(size))
		if err != nil {
			return 0, errors.Join(ur.ErrInvalidHostPtr, err)
		}
		if host.Block.Kind() != memory.Host {
			return 0, notHostMemory(host)
		}
	}
	b := &mem{context: c, flags: flags}
	if err := m.allocateBacking(b, uint64(size), host); err != nil {
		return 0, err
	}
	if host.Block != nil && flags&ur.MemFlagUseHostPointer == 0 {
		if err := memory.Copy(b.view, host); err != nil {
			b.free(b)
			return 0, ur.ErrInvalidHostPtr.Because("%v", err)
		}
	}
	return add[ur.Mem](m, b, c.Object), nil
}

// MemBufferPartition implements [ur.API].
func (m *Machine) MemBufferPartition(h ur.Mem, flags ur.MemFlags, _ ur.BufferCreateType, region *ur.BufferRegion) (ur.Mem, error) {
	parent, err := m.buffer(ur.FunctionMemBufferPartition, nil, h)
	if err != nil {
		return 0, err
	}
	access, allowed := flags&accessFlags, parent.flags&accessFlags
	view, fits := parent.view.Sub(uint64(region.Origin), uint64(region.Size))
	switch {
	case parent.isSubBuffer():
		return 0, ur.ErrInvalidMemObject.Because("%v is a sub-buffer itself", parent)
	case bits.OnesCount32(uint32(access)) > 1, access != 0 && allowed&^ur.MemFlagReadWrite != 0 && access != allowed:
		return 0, ur.ErrInvalidValue.Because("a part of a buffer with %v cannot have %v", allowed, access)
	case !fits:
		return 0, ur.ErrInvalidBufferSize.Because("%d bytes at offset %d do not fit in %v, which has %d", region.Size, region.Origin, parent, parent.view.Size)
	case !slices.ContainsFunc(parent.context.devices, func(d *device) bool { return d.limits().takesSubBufferAt(region.Origin) }):
		return 0, ur.ErrMisalignedSubBufferOffset.Because("offset %d is not a multiple of %d", region.Origin, parent.context.devices[0].limits().baseAlignment)
	case access == 0:
		access = allowed
	}
	sub := &mem{context: parent.context, flags: parent.flags&^accessFlags | access, view: view}
	return add[ur.Mem](m, sub, parent.Object), nil
}

// takesSubBufferAt reports whether a sub-buffer may start at an offset. UR leaves
// that to the back end, and only OpenCL has a rule.
func (l *limits) takesSubBufferAt(offset int) bool {
	return l.backend != ur.BackendOpenCL || uint64(offset)%l.baseAlignment == 0
}

func (b *mem) isSubBuffer() bool {
	parent := b.identity().Parent()
	return parent != nil && parent.Handle().Kind() == handles.Mem
}

// MemRetain implements [ur.API].
func (m *Machine) MemRetain(h ur.Mem) error { return retain(m, ur.FunctionMemRetain, h) }

// MemRelease implements [ur.API].
func (m *Machine) MemRelease(h ur.Mem) error { return release(m, ur.FunctionMemRelease, h) }

// MemGetInfo implements [ur.API].
func (m *Machine) MemGetInfo(h ur.Mem, name ur.MemInfo, dst []byte) (int, error) {
	b, err := m.mem(ur.FunctionMemGetInfo, h)
	if err != nil {
		return 0, err
	}
	switch name {
	case ur.MemInfoSize:
		return info.MemSize.Put(dst, int(b.view.Size))
	case ur.MemInfoContext:
		return info.MemContext.Put(dst, b.context.lend())
	case ur.MemInfoReferenceCount:
		return info.MemReferenceCount.Put(dst, b.refCount())
	}
	return 0, ur.ErrUnsupportedEnumeration
}

// MemGetNativeHandle implements [ur.API].
func (m *Machine) MemGetNativeHandle(h ur.Mem, deviceHandle ur.Device) (ur.NativeHandle, error) {
	const fn = ur.FunctionMemGetNativeHandle
	if deviceHandle != 0 {
		if _, err := m.device(fn, deviceHandle); err != nil {
			return 0, err
		}
	}
	return m.getNativeHandle(m.mem(fn, h))
}

// MemBufferCreateWithNativeHandle implements [ur.API]. As on Level Zero, the native
// handle may also be the address of a USM allocation.
func (m *Machine) MemBufferCreateWithNativeHandle(h ur.NativeHandle, contextHandle ur.Context, properties *ur.MemNativeProperties) (ur.Mem, error) {
	const fn = ur.FunctionMemBufferCreateWithNativeHandle
	c, err := m.context(fn, contextHandle)
	if err != nil {
		return 0, err
	}
	owned := properties != nil && properties.IsNativeHandleOwned
	if block := m.core().space.Find(uint64(h)); block != nil && !isFreed(block) {
		if a, ok := block.Owner().(*allocation); ok && !a.isRegistered() && block.Address() == uint64(h) {
			return m.wrapAllocation(fn, c, a, owned)
		}
	}
	return m.wrapMem(fn, c, h, owned, false)
}

// wrapMem makes a buffer or an image from a native handle.
func (m *Machine) wrapMem(fn ur.Function, c *context, h ur.NativeHandle, owned, isImage bool) (ur.Mem, error) {
	origin, wraps, err := wrap(m, fn, h, handles.Mem, owned, dummyMem)
	if err != nil {
		return 0, err
	}
	if isImage != (origin.image != nil) {
		return 0, ur.ErrInvalidMemObject.Because("the native handle is that of %v, and a buffer cannot stand for an image nor an image for a buffer", origin)
	}
	if err := m.admit(fn, c, origin.Object, origin.context); err != nil {
		return 0, err
	}
	b := &mem{object: object{wraps: wraps}, context: c, flags: origin.flags, view: origin.view, image: origin.image}
	return add[ur.Mem](m, b, c.Object), nil
}

func (m *Machine) wrapAllocation(fn ur.Function, c *context, a *allocation, owned bool) (ur.Mem, error) {
	if err := m.admit(fn, c, a.Object, a.context); err != nil {
		return 0, err
	}
	b := &mem{context: c, view: a.block.View()}
	if owned {
		b.free = func(*mem) { _ = release(m, ur.FunctionMemRelease, usmHandle(a.Handle())) }
	}
	return add[ur.Mem](m, b, c.Object), nil
}
