package opencl

import (
	"cmp"
	"math/bits"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// memory is how a buffer or an image was asked for. It never changes.
type memory struct {
	kind  uint32
	flags uint64
	size  int
	// host is the address of the caller's bytes, if it uses them.
	host uintptr
	// parent is the buffer of a sub-buffer or of an image made from one.
	parent ur.Mem
	offset int
	// image is nil for a buffer.
	image *image
}

const (
	// UR has the same bits for these two groups.
	deviceAccess = cl.MemReadWrite | cl.MemWriteOnly | cl.MemReadOnly
	hostPointer  = cl.MemUseHostPtr | cl.MemAllocHostPtr | cl.MemCopyHostPtr

	hostAccess      = cl.MemHostWriteOnly | cl.MemHostReadOnly | cl.MemHostNoAccess
	hostCannotRead  = cl.MemHostWriteOnly | cl.MemHostNoAccess
	hostCannotWrite = cl.MemHostReadOnly | cl.MemHostNoAccess

	migrationFlags = cl.MigrateMemObjectHost | cl.MigrateMemObjectContentUndefined
)

func validFlags(flags uint64) bool {
	return flags&^(deviceAccess|hostPointer|hostAccess) == 0 &&
		bits.OnesCount64(flags&deviceAccess) <= 1 && bits.OnesCount64(flags&hostAccess) <= 1 &&
		(flags&cl.MemUseHostPtr == 0 || flags&hostPointer == cl.MemUseHostPtr)
}

// newMemory checks the flags and host pointer of a new object.
func newMemory(kind uint32, flags uint64, host uintptr) (*memory, error) {
	switch {
	case !validFlags(flags):
		return nil, cl.InvalidValue
	case (host == 0) != (flags&(cl.MemUseHostPtr|cl.MemCopyHostPtr) == 0):
		return nil, cl.InvalidHostPtr
	}
	return &memory{kind: kind, flags: cmp.Or(flags, cl.MemReadWrite), host: when(flags&cl.MemUseHostPtr != 0, host)}, nil
}

func (m *memory) urFlags() ur.MemFlags { return ur.MemFlags(m.flags & (deviceAccess | hostPointer)) }

// derive describes an object in m's bytes, which may allow less than m but not more.
func (m *memory) derive(h ur.Mem, kind uint32, flags uint64, offset int) (*memory, error) {
	device, host := cmp.Or(flags&deviceAccess, m.flags&deviceAccess), cmp.Or(flags&hostAccess, m.flags&hostAccess)
	if !validFlags(flags) || flags&hostPointer != 0 ||
		m.flags&(cl.MemReadOnly|cl.MemWriteOnly)&^device != 0 || m.flags&hostAccess&^host != 0 && host != cl.MemHostNoAccess {
		return nil, cl.InvalidValue
	}
	return &memory{
		kind: kind, flags: device | host | m.flags&hostPointer,
		host: when(m.host != 0, m.host+uintptr(offset)), parent: h, offset: offset,
	}, nil
}

// recordMemory ends a call that made the object that m describes.
func (d *Driver) recordMemory(m *memory, size int, h ur.Mem, err error) (ur.Mem, error) {
	if err == nil {
		m.size = size
		record(d, &d.memories, h, m)
	}
	return h, err
}

// memoryOf describes a buffer or an image, also one that was made through UR.
func (d *Driver) memoryOf(h ur.Mem) *memory {
	if m, ok := recordOf(d, &d.memories, h); ok {
		return m
	}
	m := &memory{kind: cl.MemObjectBuffer, flags: cl.MemReadWrite, size: ask(d, h, info.MemSize)}
	if described := d.describeImage(h); described.texel != 0 {
		m.image, m.kind = &described, described.kind()
	}
	return record(d, &d.memories, h, m)
}

// buffer is a parameter that takes no image.
type buffer struct {
	handle ur.Mem
	*memory
}

func (b *buffer) read(c *call, address word) error { return b.readIf(c, address, true) }

func (b *buffer) readIf(c *call, address word, isBuffer bool) error {
	h, err := c.handle(address, handles.Mem)
	if err != nil {
		return err
	}
	b.handle, b.memory = ur.Mem(h), c.memoryOf(ur.Mem(h))
	switch {
	case (b.kind == cl.MemObjectBuffer) != isBuffer:
		return cl.InvalidMemObject
	case b.offset != 0 && c.queue != 0 && !c.aligns(ask(c.Driver, c.queue, info.QueueDevice), b.offset):
		return cl.MisalignedSubBufferOffset
	}
	return nil
}

// aligns reports whether a device can use a sub-buffer at an offset.
func (d *Driver) aligns(h ur.Device, offset int) bool {
	return offset%max(int(ask(d, h, info.DeviceMemBaseAddrAlign)/8), 1) == 0
}

func (d *Driver) createBuffer(c ur.Context, flags uint64, size int, host uintptr) (ur.Mem, error) {
	if room := d.svmRoom(c, host); size <= 0 || room > 0 && size > room {
		return 0, cl.InvalidBufferSize
	}
	m, err := newMemory(cl.MemObjectBuffer, flags, host)
	if err != nil {
		return 0, err
	}
	h, err := d.mock.MemBufferCreate(c, m.urFlags(), size, when(host != 0, &ur.BufferProperties{Host: cabi.Pointer(host)}))
	return d.recordMemory(m, size, h, err)
}

func (d *Driver) createBufferWithProperties(c ur.Context, given properties, flags uint64, size int, host uintptr) (ur.Mem, error) {
	if _, ok := given.values(); !ok {
		return 0, cl.InvalidProperty
	}
	h, err := d.createBuffer(c, flags, size, host)
	return withProperties(d, h, given, err)
}

// bufferRegion is cl_buffer_region.
type bufferRegion struct{ origin, size int }

func (d *Driver) createSubBuffer(b buffer, flags uint64, kind uint32, region *bufferRegion) (ur.Mem, error) {
	switch {
	case b.parent != 0:
		return 0, cl.InvalidMemObject
	case kind != cl.BufferCreateTypeRegion || region == nil:
		return 0, cl.InvalidValue
	case region.size == 0:
		return 0, cl.InvalidBufferSize
	case !b.holds(region.origin, region.size):
		return 0, cl.InvalidValue
	}
	m, err := b.derive(b.handle, cl.MemObjectBuffer, flags, region.origin)
	if err != nil {
		return 0, err
	}
	if !d.anyDevice(d.contextOf(handles.Handle(b.handle)), func(h ur.Device) bool { return d.aligns(h, region.origin) }) {
		return 0, cl.MisalignedSubBufferOffset
	}
	h, err := d.mock.MemBufferPartition(b.handle, m.urFlags()&deviceAccess, ur.BufferCreateTypeRegion, &ur.BufferRegion{Origin: region.origin, Size: region.size})
	return d.recordMemory(m, region.size, h, err)
}

// holds reports whether a range, which may be empty, lies in the object.
func (m *memory) holds(offset, size int) bool {
	return offset >= 0 && size >= 0 && size <= m.size-offset
}

func (d *Driver) getMemObjectInfo(h ur.Mem, name uint32) (answer, error) {
	switch m := d.memoryOf(h); name {
	case cl.MemType:
		return value(m.kind)
	case cl.MemFlags:
		return value(m.flags)
	case cl.MemSize:
		return forward(d, h, info.MemSize)
	case cl.MemHostPtr:
		return value(m.host)
	case cl.MemMapCount:
		count, err := d.mock.MemGetMappingCountExt(h)
		return ur.BytesOf(count), err
	case cl.MemReferenceCount:
		return references(d, h, info.MemReferenceCount)
	case cl.MemContext:
		return related(d, h, info.MemContext)
	case cl.MemAssociatedMemobject:
		return object(d, m.parent)
	case cl.MemOffset:
		return value(m.offset)
	case cl.MemUsesSVMPointer:
		return truth(d.svmRoom(d.contextOf(handles.Handle(h)), m.host) > 0)
	case cl.MemProperties:
		return givenProperties(d, h)
	}
	return nil, cl.InvalidValue
}

func (d *Driver) enqueueMigrateMemObjects(q ur.Queue, objects list[ur.Mem], flags uint64, o order) error {
	if len(objects) == 0 || flags&^migrationFlags != 0 {
		return cl.InvalidValue
	}
	return d.enqueueNothing(q, false, o)
}

// No object is a pipe.
func (*Driver) getPipeInfo(_, _, _, _, _ uintptr) error { return cl.InvalidMemObject }
