package sim

import (
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// imageMemory holds the texels of a bindless image, in a layout that the program cannot see.
type imageMemory struct {
	mem
	device *device
	// levels are those of a mipmap, each of which has a number of its own and points back to it.
	levels []*imageMemory
	mipmap *imageMemory
}

// numbering gives the objects of a kind the plain numbers that UR has for bindless images. Unlike
// handles, these get into traces and kernels as they are, so they must be the same in every run.
type numbering struct {
	kind handles.Kind
	base uint64
}

var (
	imageNumbering = numbering{handles.Image, launch.ImageHandleBase}
	// The same parameters take these numbers and pointers, and no pointer has such a value.
	imageMemoryNumbering = numbering{handles.ImageMem, launch.ImageHandleBase + 1<<32}
)

func (n numbering) has(number uint64) bool { return (number-n.base)>>launch.ImageNumberBits == 0 }

func (n numbering) of(h handles.Handle) uint64 { return n.base + h.Serial() }

// add gives v a handle, and returns its number.
func (n numbering) add(m *Machine, v value, parent *handles.Object) (uint64, error) {
	number := n.of(m.addAt(m.table.Here(), n.kind, v, parent))
	if !n.has(number) {
		v.base().Release()
		return 0, ur.ErrOutOfResources.Because("a machine has numbers for only %d objects of the kind %v", uint64(1)<<launch.ImageNumberBits-1, n.kind)
	}
	return number, nil
}

// find returns the object with a number. The error is a [*handles.Error].
func (n numbering) find(m *Machine, number uint64) (*handles.Object, error) {
	switch {
	case number == 0:
		return nil, &handles.Error{Want: n.kind, Cause: handles.ErrNull}
	case !n.has(number):
		return nil, &handles.Error{Handle: handles.Handle(number), Want: n.kind, Cause: handles.ErrMadeUp}
	}
	return m.table.Lookup(friend.Of(m.table).HandleOf(n.kind, number-n.base), n.kind)
}

// numbered returns the value with a number that is given to fn, and reports a number that has none.
func numbered[V value](m *Machine, fn ur.Function, n numbering, number uint64) (none V, err error) {
	o, err := n.find(m, number)
	if err != nil {
		return none, m.refuse(fn, err)
	}
	m.checkAdapter(fn, o)
	v, ok := o.Value().(V)
	if !ok {
		return none, m.refuse(fn, &handles.Error{Handle: o.Handle(), Want: n.kind, Cause: handles.ErrMadeUp})
	}
	return v, nil
}

// imageMemory looks up image memory that is used in c and, unless that is nil, on d.
func (m *Machine) imageMemory(fn ur.Function, c *context, d *device, number uint64) (*imageMemory, error) {
	b, err := numbered[*imageMemory](m, fn, imageMemoryNumbering, number)
	if err != nil {
		return nil, err
	}
	return b, m.admitOn(fn, c, d, b.Object, b.context, b.device)
}

// imageMemoryOn is [Machine.imageMemory] for a call that names a context and a device.
func (m *Machine) imageMemoryOn(fn ur.Function, contextHandle ur.Context, deviceHandle ur.Device, h ur.ImageMemNativeHandle) (*imageMemory, error) {
	c, d, err := m.contextDevice(fn, contextHandle, deviceHandle)
	if err != nil {
		return nil, err
	}
	return m.imageMemory(fn, c, d, uint64(h))
}

// admitOn is [Machine.admit] for an object that also belongs to a device. Either device may be nil.
func (m *Machine) admitOn(fn ur.Function, c *context, d *device, o *handles.Object, home *context, homeDevice *device) error {
	if err := m.admit(fn, c, o, home); err != nil || d == nil || homeDevice == nil || d.silicon == homeDevice.silicon {
		return err
	}
	m.reportCall(finding.WrongContext, fn, history(o), "%v belongs to %v, but is used on %v", o, homeDevice, d)
	return ur.ErrInvalidDevice
}

// BindlessImagesImageAllocateExp implements [ur.API].
func (m *Machine) BindlessImagesImageAllocateExp(contextHandle ur.Context, deviceHandle ur.Device, format *ur.ImageFormat, desc *ur.ImageDesc) (ur.ImageMemNativeHandle, error) {
	c, d, err := m.contextDevice(ur.FunctionBindlessImagesImageAllocateExp, contextHandle, deviceHandle)
	if err == nil {
		err = m.refuseCubemap(d, desc)
	}
	if err != nil {
		return 0, err
	}
	im, err := d.describeBindless(format, desc, ur.ImageMemTypeOpaqueHandle)
	if err != nil {
		return 0, err
	}
	b := &imageMemory{mem: mem{context: c, image: im}, device: d}
	if err := m.allocateOn(d, &b.mem, uint64(im.Span()), b); err != nil {
		return 0, err
	}
	number, err := imageMemoryNumbering.add(m, b, c.Object)
	if err == nil && im.IsMipmap() {
		err = b.addLevels(m)
	}
	if err != nil {
		return 0, err
	}
	return ur.ImageMemNativeHandle(number), nil
}

// BindlessImagesImageFreeExp implements [ur.API].
func (m *Machine) BindlessImagesImageFreeExp(c ur.Context, d ur.Device, h ur.ImageMemNativeHandle) error {
	return m.freeImageMemory(ur.FunctionBindlessImagesImageFreeExp, c, d, h, false)
}

func (m *Machine) freeImageMemory(fn ur.Function, c ur.Context, d ur.Device, h ur.ImageMemNativeHandle, asMipmap bool) error {
	b, err := m.imageMemoryOn(fn, c, d, h)
	if err == nil {
		err = m.checkMayFree(fn, b, asMipmap)
	}
	if err != nil {
		return err
	}
	err = m.endUse(fn, &b.object, b.view.Block, b.context, func() []*graph.Command {
		return m.core().history.Release(b.view.Addresses())
	})
	if err == nil {
		b.endLevels()
	}
	return err
}

// endUse releases an object that its commands do not keep alive, so that the host must have waited
// for them. They are known once those that name its block, and the context's kernels, have run.
func (m *Machine) endUse(fn ur.Function, o *object, block *memory.Block, in *context, users func() []*graph.Command) error {
	site := m.table.Here()
	m.core().runUsers(block, in)
	m.checkAwaited(o, site, users())
	o.NoteReleased(site)
	return m.refuse(fn, m.table.Drop(o.Handle(), o.Handle().Kind()))
}

// BindlessImagesImageGetInfoExp implements [ur.API].
func (m *Machine) BindlessImagesImageGetInfoExp(contextHandle ur.Context, h ur.ImageMemNativeHandle, name ur.ImageInfo, dst []byte) (int, error) {
	const fn = ur.FunctionBindlessImagesImageGetInfoExp
	c, err := m.context(fn, contextHandle)
	if err != nil {
		return 0, err
	}
	b, err := m.imageMemory(fn, c, nil, uint64(h))
	if err != nil {
		return 0, err
	}
	return imageInfo(b.image, name, dst)
}

// USMPitchedAllocExp implements [ur.API].
func (m *Machine) USMPitchedAllocExp(c ur.Context, deviceHandle ur.Device, desc *ur.USMDesc, pool ur.USMPool, width, height, elementSize int) (ur.Ptr, int, error) {
	const fn = ur.FunctionUSMPitchedAllocExp
	_, d, err := m.contextDevice(fn, c, deviceHandle)
	if err == nil {
		err = d.require(info.DeviceBindlessImages2DUSMSupportExp)
	}
	switch {
	case err != nil:
		return ur.Ptr{}, 0, err
	case elementSize < 1 || elementSize > width:
		return ur.Ptr{}, 0, ur.ErrInvalidUSMSize.Because("a row of %d bytes cannot have elements of %d", width, elementSize)
	case uint64(width) > d.limits().maxAllocation:
		return ur.Ptr{}, 0, ur.ErrInvalidUSMSize.Because("%s", describeOversize(uint64(width), d))
	}
	// Each row starts at a whole element too, which matters if that has three channels.
	step := d.pitchAlignment()
	if step%uint64(elementSize) != 0 && uint64(elementSize)%step != 0 {
		step = mulAdd(step, uint64(elementSize), 0)
	}
	pitch := mulAdd((uint64(width)-1)/step+1, step, 0)
	ptr, err := m.usmAlloc(fn, ur.USMTypeDevice, c, deviceHandle, desc, pool, int(mulAdd(pitch, uint64(height), 0)))
	if err != nil {
		return ur.Ptr{}, 0, err
	}
	return ptr, int(pitch), nil
}
