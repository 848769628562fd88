package front

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// Extras does what a front needs and UR lacks. Each call passes through the hooks of the
// nearest entry point, and then reaches the simulator's own method, so faults and traces apply.
type Extras struct{ *urmock.Mock }

type newUserEvent struct{ *sim.Machine }

func (b newUserEvent) EventCreateWithNativeHandle(_ ur.NativeHandle, c ur.Context, _ *ur.EventNativeProperties) (ur.Event, error) {
	return b.NewEvent(c)
}

// NewUserEvent makes an event that the host ends. It is seen as made from a null native handle.
func (x Extras) NewUserEvent(c ur.Context) (ur.Event, error) {
	p := &ur.EventCreateWithNativeHandleParams{Context: c}
	err := x.Serve(p, newUserEvent{x.Sim})
	return p.Event, err
}

type endUserEvent struct {
	*sim.Machine
	failure error
}

func (b endUserEvent) EventGetNativeHandle(h ur.Event) (ur.NativeHandle, error) {
	native := b.NativeOf(handles.Handle(h))
	if b.failure != nil {
		return native, b.FailEvent(h, b.failure)
	}
	return native, b.CompleteEvent(h)
}

// EndUserEvent completes a user event, or fails it. It is seen as taking the event's
// native handle, which is how a UR program would do that.
func (x Extras) EndUserEvent(h ur.Event, failure error) error {
	return x.Serve(&ur.EventGetNativeHandleParams{Event: h}, endUserEvent{x.Sim, failure})
}

type enqueueNothing struct{ *sim.Machine }

func (b enqueueNothing) EnqueueEventsWait(q ur.Queue, waitList []ur.Event, event *ur.Event) error {
	return b.EnqueueNothing(q, waitList, event)
}

// EnqueueNothing stands in for a command that has no work to do. It is seen as a
// marker, but waits for no more than another command would.
func (x Extras) EnqueueNothing(q ur.Queue, waitList []ur.Event, event *ur.Event) error {
	return x.Serve(&ur.EnqueueEventsWaitParams{Queue: q, WaitList: waitList, Event: event}, enqueueNothing{x.Sim})
}

type imageOver struct {
	*sim.Machine
	buffer ur.Mem
}

func (b imageOver) MemImageCreate(_ ur.Context, _ ur.MemFlags, format *ur.ImageFormat, desc *ur.ImageDesc, _ ur.Ptr) (ur.Mem, error) {
	return b.ImageOver(b.buffer, format, desc)
}

// ImageOver makes an image whose texels are a buffer's bytes.
func (x Extras) ImageOver(c ur.Context, flags ur.MemFlags, buffer ur.Mem, format *ur.ImageFormat, desc *ur.ImageDesc) (ur.Mem, error) {
	p := &ur.MemImageCreateParams{Context: c, Flags: flags, ImageFormat: format, ImageDesc: desc}
	err := x.Serve(p, imageOver{x.Sim, buffer})
	return p.Mem, err
}

type fillImage struct {
	*sim.Machine
	color *[4]uint32
}

func (b fillImage) EnqueueMemImageWrite(q ur.Queue, image ur.Mem, _ bool, origin ur.RectOffset, region ur.RectRegion, _, _ int, _ ur.Ptr,
	waitList []ur.Event, event *ur.Event,
) error {
	return b.FillImage(q, image, *b.color, origin, region, waitList, event)
}

// FillImage sets a region of an image to one colour. It is seen as a write whose source is the colour.
func (x Extras) FillImage(q ur.Queue, image ur.Mem, color [4]uint32, origin ur.RectOffset, region ur.RectRegion, waitList []ur.Event, event *ur.Event) error {
	return x.Serve(&ur.EnqueueMemImageWriteParams{
		Queue: q, Image: image, Origin: origin, Region: region, Src: ur.PtrTo(color[:]), WaitList: waitList, Event: event,
	}, fillImage{x.Sim, &color})
}

// FillBytes is EnqueueUSMFill for a size that need not be a multiple of the pattern's.
func (x Extras) FillBytes(q ur.Queue, ptr ur.Ptr, pattern []byte, size int, waitList []ur.Event, event *ur.Event) error {
	if size%len(pattern) == 0 {
		return x.EnqueueUSMFill(q, ptr, pattern, size, waitList, event)
	}
	return x.Serve(&ur.EnqueueUSMFillParams{Queue: q, Mem: ptr, Pattern: pattern, Size: size, WaitList: waitList, Event: event}, x.Sim)
}

type copySlices struct {
	*sim.Machine
	dstSlicePitch, srcSlicePitch, depth int
}

func (b copySlices) EnqueueUSMMemcpy2D(q ur.Queue, _ bool, dst ur.Ptr, dstPitch int, src ur.Ptr, srcPitch, width, height int,
	waitList []ur.Event, event *ur.Event,
) error {
	return b.CopySlices(q, sim.Slices{Start: dst, RowPitch: dstPitch, SlicePitch: b.dstSlicePitch},
		sim.Slices{Start: src, RowPitch: srcPitch, SlicePitch: b.srcSlicePitch},
		ur.RectRegion{Width: width, Height: height, Depth: b.depth}, waitList, event)
}

// CopySlices copies a box of bytes. It is seen as the copy of the first slice.
func (x Extras) CopySlices(q ur.Queue, dst, src sim.Slices, region ur.RectRegion, waitList []ur.Event, event *ur.Event) error {
	return x.Serve(&ur.EnqueueUSMMemcpy2DParams{
		Queue: q, Dst: dst.Start, DstPitch: dst.RowPitch, Src: src.Start, SrcPitch: src.RowPitch,
		Width: region.Width, Height: region.Height, WaitList: waitList, Event: event,
	}, copySlices{x.Sim, dst.SlicePitch, src.SlicePitch, region.Depth})
}
