package opencl

import (
	"cmp"
	"errors"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

const mapReadWrite = cl.MapRead | cl.MapWrite

func validMapFlags(flags uint64) bool {
	return flags&^mapReadWrite == 0 || flags == cl.MapWriteInvalidateRegion
}

// mapAccess returns UR's flags for mapping a region of an object, if the host may map it so.
func (d *Driver) mapAccess(b buffer, flags uint64, origin ur.RectOffset, region ur.RectRegion) (ur.MapFlags, error) {
	switch {
	case !validMapFlags(flags):
		return 0, cl.InvalidValue
	case flags&cl.MapRead != 0 && b.flags&hostCannotRead != 0, flags&^cl.MapRead != 0 && b.flags&hostCannotWrite != 0:
		return 0, cl.InvalidOperation
	case flags == cl.MapRead:
		return ur.MapFlagRead, nil
	}
	// OpenCL refuses two mappings for writing that overlap. A back end that cannot tell is trusted.
	switch overlaps, err := d.mock.MemIsMappedForWritingExt(b.handle, origin, region); {
	case overlaps:
		return 0, cl.InvalidOperation
	case err != nil && !errors.Is(err, ur.ErrUnsupportedFeature):
		return 0, err
	}
	return mapFlagsOf(flags), nil
}

// mapFlagsOf returns UR's flags. Its bits are the same, but it needs at least one.
func mapFlagsOf(flags uint64) ur.MapFlags { return ur.MapFlags(cmp.Or(flags, mapReadWrite)) }

func (d *Driver) enqueueMapBuffer(q ur.Queue, b buffer, blocking bool, flags uint64, offset, size int, o order) (uintptr, error) {
	if size == 0 || !b.holds(offset, size) {
		return 0, cl.InvalidValue
	}
	access, err := d.mapAccess(b, flags, ur.RectOffset{X: offset}, ur.RectRegion{Width: size, Height: 1, Depth: 1})
	if err != nil {
		return 0, err
	}
	ptr, err := d.mock.EnqueueMemBufferMap(q, b.handle, blocking, access, offset, size, o.after, o.event)
	return uintptr(ptr.Addr()), err
}

func (d *Driver) enqueueMapImage(q ur.Queue, im imageObject, blocking bool, flags uint64, origin, region *triple,
	rowPitch, slicePitch *int, o order,
) (uintptr, error) {
	layered := im.image.layered()
	if !im.contains(origin, region) || rowPitch == nil || slicePitch == nil && layered {
		return 0, cl.InvalidValue
	}
	size := im.extent(region)
	access, err := d.mapAccess(im.buffer, flags, origin.origin(), size)
	if err != nil {
		return 0, err
	}
	ptr, rows, slices, _, err := d.mock.EnqueueMemImageMapExt(q, im.handle, blocking, access, origin.origin(), size, o.after, o.event)
	if err != nil {
		return 0, err
	}
	// The layers of a 1D array are its rows.
	if im.kind == cl.MemObjectImage1DArray {
		slices = rows
	}
	*rowPitch = rows
	store(slicePitch, when(layered, slices))
	return uintptr(ptr.Addr()), nil
}

func (d *Driver) enqueueUnmapMemObject(q ur.Queue, h ur.Mem, address uintptr, o order) error {
	return d.mock.EnqueueMemUnmap(q, h, cabi.Pointer(address), o.after, o.event)
}
