package opencl

import (
	"cmp"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/ur"
)

const mapReadWrite = cl.MapRead | cl.MapWrite

func validMapFlags(flags uint64) bool {
	return flags&^mapReadWrite == 0 || flags == cl.MapWriteInvalidateRegion
}

// mappable returns a part of the object, if the host may map it so.
func (m *memory) mappable(flags uint64, origin, region triple) (part, error) {
	switch {
	case !validMapFlags(flags):
		return part{}, cl.InvalidValue
	case flags&cl.MapRead != 0 && m.flags&hostCannotRead != 0, flags&^cl.MapRead != 0 && m.flags&hostCannotWrite != 0:
		return part{}, cl.InvalidOperation
	}
	// UR's bits are the same, but it needs one.
	p := part{origin, region, ur.MapFlags(cmp.Or(flags, mapReadWrite))}
	if m.mapped.clash(p) {
		return part{}, cl.InvalidOperation
	}
	return p, nil
}

func (d *Driver) enqueueMapBuffer(q ur.Queue, b buffer, blocking bool, flags uint64, offset, size int, o order) (uintptr, error) {
	if size == 0 || !b.holds(offset, size) {
		return 0, cl.InvalidValue
	}
	wanted, err := b.mappable(flags, triple{offset}, triple{size, 1, 1})
	if err != nil {
		return 0, err
	}
	ptr, err := d.mock.EnqueueMemBufferMap(q, b.handle, blocking, wanted.access, offset, size, o.after, o.event)
	if err != nil {
		return 0, err
	}
	return b.mapped.add(mapping{uintptr(ptr.Addr()), wanted, func(q ur.Queue, o order) error {
		return d.mock.EnqueueMemUnmap(q, b.handle, ptr, o.after, o.event)
	}}), nil
}

// UR maps no image, so the texels are read now and written back at the end.
func (d *Driver) enqueueMapImage(q ur.Queue, im picture, blocking bool, flags uint64, origin, region *triple,
	rowPitch, slicePitch *int, o order,
) (uintptr, error) {
	layered := im.image.layered()
	if !im.contains(origin, region) || rowPitch == nil || slicePitch == nil && layered {
		return 0, cl.InvalidValue
	}
	at, size := origin.origin(), im.extent(region)
	wanted, err := im.mappable(flags, *origin, triple{size.Width, size.Height, size.Depth})
	if err != nil {
		return 0, err
	}
	pitches := im.image.pitches()
	p := mapping{
		address: im.host + uintptr(origin[0]*pitches[0]+origin[1]*pitches[1]+origin[2]*pitches[2]),
		part:    wanted,
		unmap:   func(q ur.Queue, o order) error { return d.enqueueNothing(q, false, o) },
	}
	if im.host != 0 {
		err = d.enqueueNothing(q, blocking, o)
	} else {
		pitches = triple{1, size.Width * im.image.texel, size.Width * im.image.texel * size.Height}
		copied := ur.PtrTo(make([]byte, pitches[2]*size.Depth))
		p = mapping{uintptr(copied.Addr()), wanted, func(q ur.Queue, o order) error {
			if wanted.access == ur.MapFlagRead {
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
	return im.mapped.add(p), nil
}

func (d *Driver) enqueueUnmapMemObject(q ur.Queue, h ur.Mem, address uintptr, o order) error {
	m := d.memoryOf(h)
	p, ok := m.mapped.take(address)
	if !ok {
		return cl.InvalidValue
	}
	err := p.unmap(q, o)
	if err != nil {
		m.mapped.add(p)
	}
	return err
}
