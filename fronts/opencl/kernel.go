package opencl

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func (d *Driver) createKernel(p ur.Program, name string) (ur.Kernel, error) {
	h, err := front.CreateKernel(d.mock, p, name)
	if err != nil {
		return 0, err
	}
	d.countKernel(p, h)
	return h, nil
}

// countKernel counts a kernel among its program's for as long as it lives.
func (d *Driver) countKernel(p ur.Program, h ur.Kernel) {
	count := &d.programOf(p).kernels
	count.Add(1)
	if front.OnDestroy(d.mock.Handles, handles.Handle(h), func() { count.Add(-1) }) != nil {
		count.Add(-1)
	}
}

func (d *Driver) createKernelsInProgram(p ur.Program, r outputList) error {
	joined, err := info.Get(d.mock, p, info.ProgramKernelNames)
	if err != nil {
		return err
	}
	names := strings.FieldsFunc(joined, func(r rune) bool { return r == ';' })
	if r.array == nil {
		store(r.total, uint32(len(names)))
		return nil
	}
	var kernels []ur.Kernel
	for _, name := range names {
		h, err := d.createKernel(p, name)
		if err != nil {
			for _, made := range kernels {
				discard(d, made)
			}
			return err
		}
		kernels = append(kernels, h)
	}
	return listNewObjects(d, r, kernels)
}

func (d *Driver) cloneKernel(original ur.Kernel) (ur.Kernel, error) {
	program := ask(d, original, info.KernelProgram)
	h, err := d.mock.KernelCloneExt(original)
	if err != nil {
		return 0, err
	}
	d.countKernel(program, h)
	return h, nil
}

func (d *Driver) setKernelArg(h ur.Kernel, index uint32, size int, data uintptr) error {
	param, err := d.mock.KernelGetParamExt(h, index)
	if err != nil {
		return err
	}
	switch kind := cmp.Or(param.Kind, d.guessKind(param, size, data)); {
	case kind == ur.KernelParamLocal && data == 0:
		return d.mock.KernelSetArgLocal(h, index, size, nil)
	case kind == ur.KernelParamLocal, kind == ur.KernelParamValue && data == 0:
		return cl.InvalidArgValue
	case kind == ur.KernelParamValue && size > 0 && size <= front.MaxArgumentSize:
		return d.mock.KernelSetArgValue(h, index, nil, cabi.Slice[byte](data, size))
	case size != wordSize:
		return cl.InvalidArgSize
	case data == 0:
		return d.setObjectArg(h, index, kind, param, 0)
	default:
		return d.setObjectArg(h, index, kind, param, *cabi.At[uintptr](data))
	}
}

// guessKind tells what an argument is if its parameter does not say.
func (d *Driver) guessKind(param ur.KernelParam, size int, data uintptr) ur.KernelParamKind {
	if data == 0 {
		return ur.KernelParamLocal
	}
	if param.Kind == ur.KernelParamUnknown && size == wordSize {
		switch h := d.cells.Handle(*cabi.At[uintptr](data)); {
		case h.IsMadeUp():
		case h.Kind() == handles.Mem:
			return ur.KernelParamPointer
		case h.Kind() == handles.Sampler:
			return ur.KernelParamSampler
		}
	}
	return ur.KernelParamValue
}

func (d *Driver) setObjectArg(h ur.Kernel, index uint32, kind ur.KernelParamKind, param ur.KernelParam, address word) error {
	by := &entry{name: "clSetKernelArg"}
	if kind == ur.KernelParamSampler {
		sampler, err := d.lookup(by, address, handles.Sampler)
		if err != nil {
			return err
		}
		return d.mock.KernelSetArgSampler(h, index, nil, ur.Sampler(sampler))
	}
	if kind == ur.KernelParamPointer && address == 0 {
		return d.mock.KernelSetArgMemObj(h, index, nil, 0)
	}
	mem, err := d.lookup(by, address, handles.Mem)
	if err != nil {
		return err
	}
	switch m := d.memoryOf(ur.Mem(mem)); {
	case param.Kind != ur.KernelParamUnknown && (m.kind == cl.MemObjectBuffer) != (kind == ur.KernelParamPointer):
		return cl.InvalidMemObject
	case qualified(param, "read_only") && m.flags&cl.MemWriteOnly != 0, qualified(param, "write_only") && m.flags&cl.MemReadOnly != 0:
		return cl.InvalidArgValue
	}
	return d.mock.KernelSetArgMemObj(h, index, nil, ur.Mem(mem))
}

func qualified(param ur.KernelParam, word string) bool {
	return slices.Contains(strings.Fields(param.Qualifiers), word)
}

func (d *Driver) enqueueNDRangeKernel(q ur.Queue, h ur.Kernel, dimensions uint32, offset, global, local uintptr, o order) error {
	if dimensions < 1 || dimensions > 3 {
		return cl.InvalidWorkDimension
	}
	// A null offset or size is zero.
	var room [3]triple
	offsets, sizes, group := room[0][:dimensions], room[1][:dimensions], room[2][:when(local != 0, dimensions)]
	copy(offsets, cabi.Slice[int](offset, len(sizes)))
	copy(sizes, cabi.Slice[int](global, len(sizes)))
	copy(group, cabi.Slice[int](local, len(sizes)))
	for axis, size := range sizes {
		if uint(offsets[axis]) > math.MaxUint-uint(size) {
			return cl.InvalidGlobalOffset
		}
	}
	err := d.mock.EnqueueKernelLaunch(q, h, offsets, sizes, when(local != 0, group), nil, o.after, o.event)
	switch {
	case errors.Is(err, ur.ErrInvalidValue):
		return cl.InvalidGlobalWorkSize
	case errors.Is(err, ur.ErrInvalidWorkGroupSize) && d.exceedsAnAxis(ask(d, q, info.QueueDevice), group):
		return cl.InvalidWorkItemSize
	}
	return err
}

func (d *Driver) getKernelSuggestedLocalWorkSizeKHR(q ur.Queue, h ur.Kernel, dimensions uint32, offset, global, suggested uintptr) error {
	switch {
	case !d.shareContext(handles.Handle(q), handles.Handle(h)):
		return cl.InvalidContext
	case dimensions < 1 || dimensions > 3:
		return cl.InvalidWorkDimension
	case global == 0 || slices.Contains(cabi.Slice[int](global, int(dimensions)), 0):
		return cl.InvalidGlobalWorkSize
	case suggested == 0:
		return cl.InvalidValue
	}
	offsets := make([]int, dimensions)
	copy(offsets, cabi.Slice[int](offset, len(offsets)))
	group, err := d.mock.KernelGetSuggestedLocalWorkSize(h, q, offsets, slices.Clone(cabi.Slice[int](global, len(offsets))))
	copy(cabi.Slice[int](suggested, len(offsets)), group)
	return err
}

// exceedsAnAxis reports whether a work-group that is not too large in all is so in one dimension.
func (d *Driver) exceedsAnAxis(h ur.Device, group []int) (exceeds bool) {
	room, limits := ask(d, h, info.DeviceMaxWorkGroupSize), ask(d, h, info.DeviceMaxWorkItemSizes)
	for axis, size := range group {
		if size <= 0 || size > room {
			return false
		}
		room, exceeds = room/size, exceeds || axis < len(limits) && size > limits[axis]
	}
	return exceeds
}

func (d *Driver) enqueueTask(q ur.Queue, h ur.Kernel, o order) error {
	return d.mock.EnqueueKernelLaunch(q, h, []int{0}, []int{1}, []int{1}, nil, o.after, o.event)
}
