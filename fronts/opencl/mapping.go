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
	part
	unmap func(q ur.Queue, o order) error
}

// part is a range of a buffer or a region of an image, and what the host may do with it.
type part struct {
	origin, region triple
	access         ur.MapFlags
}

// clashes reports whether both parts are written, and meet.
func (p *part) clashes(other *part) bool {
	for axis, start := range &p.origin {
		if start >= other.origin[axis]+other.region[axis] || other.origin[axis] >= start+p.region[axis] {
			return false
		}
	}
	return p.access != ur.MapFlagRead && other.access != ur.MapFlagRead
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
		p = m.mappings[i]
		m.mappings = slices.Delete(m.mappings, i, i+1)
	}
	return p, i >= 0
}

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
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := range m.mappings {
		if p.clashes(&m.mappings[i].part) {
			return part{}, cl.InvalidOperation
		}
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
	return b.addMapping(mapping{uintptr(ptr.Addr()), wanted, func(q ur.Queue, o order) error {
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
