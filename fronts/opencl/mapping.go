package opencl

import (
	"cmp"
	"slices"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/ur"
)

// mapping is a part of a memory object that the host has been given.
type mapping struct {
	address uintptr
	unmap   func(q ur.Queue, o order) error
}

func (m *memory) addMapping(p mapping) uintptr {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.mappings = append(m.mappings, p)
	return p.address
}

func (m *memory) takeMapping(address uintptr) (p mapping, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	i := slices.IndexFunc(m.mappings, func(p mapping) bool { return p.address == address })
	if i >= 0 {
		p, m.mappings = m.mappings[i], append(m.mappings[:i], m.mappings[i+1:]...)
	}
	return p, i >= 0
}

// mapFlags returns the flags as UR takes them. Its bits are the same, but it needs one.
func (m *memory) mapFlags(flags uint64) (ur.MapFlags, error) {
	const both = cl.MapRead | cl.MapWrite
	switch {
	case flags&^both != 0 && flags != cl.MapWriteInvalidateRegion:
		return 0, cl.InvalidValue
	case flags&cl.MapRead != 0 && m.flags&hostCannotRead != 0, flags&^cl.MapRead != 0 && m.flags&hostCannotWrite != 0:
		return 0, cl.InvalidOperation
	}
	return ur.MapFlags(cmp.Or(flags, both)), nil
}

func (d *Driver) enqueueMapBuffer(q ur.Queue, b buffer, blocking bool, flags uint64, offset, size int, o order) (uintptr, error) {
	if size == 0 || !b.holds(offset, size) {
		return 0, cl.InvalidValue
	}
	access, err := b.mapFlags(flags)
	if err != nil {
		return 0, err
	}
	ptr, err := d.mock.EnqueueMemBufferMap(q, b.handle, blocking, access, offset, size, o.after, o.event)
	if err != nil {
		return 0, err
	}
	return b.addMapping(mapping{uintptr(ptr.Addr()), func(q ur.Queue, o order) error {
		return d.mock.EnqueueMemUnmap(q, b.handle, ptr, o.after, o.event)
	}}), nil
}

// UR maps no image, so the texels are read now and written back at the end.
func (d *Driver) enqueueMapImage(q ur.Queue, im picture, blocking bool, flags uint64, origin, region *triple,
	rowPitch, slicePitch *int, o order,
) (uintptr, error) {
	layered := im.image.depth+im.image.layers > 0
	if !im.contains(origin, region) || rowPitch == nil || slicePitch == nil && layered {
		return 0, cl.InvalidValue
	}
	access, err := im.mapFlags(flags)
	if err != nil {
		return 0, err
	}
	at, size := origin.origin(), im.extent(region)
	pitches := im.image.pitches()
	p := mapping{
		address: im.host + uintptr(origin[0]*pitches[0]+origin[1]*pitches[1]+origin[2]*pitches[2]),
		unmap:   func(q ur.Queue, o order) error { return d.enqueueNothing(q, false, o) },
	}
	if im.host != 0 {
		err = d.enqueueNothing(q, blocking, o)
	} else {
		pitches = triple{1, size.Width * im.image.texel, size.Width * im.image.texel * size.Height}
		copied := ur.PtrTo(make([]byte, pitches[2]*size.Depth))
		p = mapping{uintptr(copied.Addr()), func(q ur.Queue, o order) error {
			if access == ur.MapFlagRead {
				return d.enqueueNothing(q, false, o)
			}
			return d.mock.EnqueueMemImageWrite(q, im.handle, false, at, size, 0, 0, copied, o.after, o.event)
		}}
		err = d.mock.EnqueueMemImageRead(q, im.handle, blocking, at, size, 0, 0, copied, o.after, o.event)
	}
	if err != nil {
		return 0, err
	}
	*rowPitch = pitches[1]
	store(slicePitch, when(layered, pitches[2-when(im.kind == cl.MemObjectImage1DArray, 1)]))
	return im.addMapping(p), nil
}

func (d *Driver) enqueueUnmapMemObject(q ur.Queue, h ur.Mem, address uintptr, o order) error {
	m := d.memoryOf(h)
	p, ok := m.takeMapping(address)
	if !ok {
		return cl.InvalidValue
	}
	err := p.unmap(q, o)
	if err != nil {
		m.addMapping(p)
	}
	return err
}
