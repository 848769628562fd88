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
	return b.mapped.add(mapping{ptr, wanted}), nil
}

func (d *Driver) enqueueMapImage(q ur.Queue, im picture, blocking bool, flags uint64, origin, region *triple,
	rowPitch, slicePitch *int, o order,
) (uintptr, error) {
	layered := im.image.layered()
	if !im.contains(origin, region) || rowPitch == nil || slicePitch == nil && layered {
		return 0, cl.InvalidValue
	}
	size := im.extent(region)
	wanted, err := im.mappable(flags, *origin, triple{size.Width, size.Height, size.Depth})
	if err != nil {
		return 0, err
	}
	ptr, rows, slices, _, err := d.mock.EnqueueMemImageMapExt(q, im.handle, blocking, wanted.access, origin.origin(), size, o.after, o.event)
	if err != nil {
		return 0, err
	}
	// The layers of a 1D array are its rows.
	if im.kind == cl.MemObjectImage1DArray {
		slices = rows
	}
	*rowPitch = rows
	store(slicePitch, when(layered, slices))
	return im.mapped.add(mapping{ptr, wanted}), nil
}

func (d *Driver) enqueueUnmapMemObject(q ur.Queue, h ur.Mem, address uintptr, o order) error {
	m := d.memoryOf(h)
	p, ok := m.mapped.take(address)
	if !ok {
		return cl.InvalidValue
	}
	err := d.mock.EnqueueMemUnmap(q, h, p.ptr, o.after, o.event)
	if err != nil {
		m.mapped.add(p)
	}
	return err
}
