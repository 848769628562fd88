package runtimes

import (
	"slices"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// WithoutOwn removes from the objects that are left at exit, oldest first, those that only
// the SYCL runtime could have released.
func (r *SYCL) WithoutOwn(left []*handles.Object) []*handles.Object {
	return slices.DeleteFunc(r.withoutAbandoned(left), func(o *handles.Object) bool { return r.OwnsUSM(o) || r.isKeptByAdapter(o) })
}

// pinUnreleased exempts from the leak check the objects that the runtime never releases.
func (r *SYCL) pinUnreleased() {
	// The runtime keeps a reference to each sub-device that no program can release.
	r.mock.On.DevicePartition.After(func(call *ur.DevicePartitionParams) error {
		if r.IsCalling() {
			for _, device := range call.SubDevices {
				r.pin(handles.Handle(device))
			}
		}
		return nil
	})
	// Before 2025.3 it makes a sampler for each bindless image, and forgets it. Only those have a mode for each axis.
	r.mock.On.SamplerCreate.After(func(call *ur.SamplerCreateParams) error {
		if _, isBindless := ur.FindExtension[*ur.SamplerAddrModes](call.Desc.Next); isBindless && r.IsCalling() {
			r.pin(handles.Handle(call.Sampler))
		}
		return nil
	})
	// Nor does it release the event of an async_malloc, which the program never sees.
	r.mock.On.EnqueueUSMDeviceAllocExp.After(func(call *ur.EnqueueUSMDeviceAllocExpParams) error {
		if call.Event != nil && r.IsCalling() {
			r.pin(handles.Handle(*call.Event))
		}
		return nil
	})
}

// pin keeps a handle's object from being a leak. A handle that a hook has made up has none.
func (r *SYCL) pin(h handles.Handle) {
	if o := r.mock.Handles.Find(h); o != nil {
		o.Pin()
	}
}

// When the SYCL runtime cannot enqueue a command, it may keep that command for ever. It then
// never releases the command's buffers, its queue, or the context with its caches of programs
// and kernels. The program can do nothing about that, so those are not its leaks.

// streamHeader is the size of the counters at the start of a sycl::stream's text.
const streamHeader = 8

// watchRefusals notes the buffers and images of each command that the runtime is refused.
func (r *SYCL) watchRefusals() {
	isMemObject := func(o effects.Operand) bool { return o.IsMemObject }
	for _, enqueue := range ur.Functions() {
		e := effects.Of(enqueue)
		mayUseBuffers := e.RunsKernels || slices.ContainsFunc(e.Operands, isMemObject)
		if !e.Queue.Exists() || !mayUseBuffers {
			continue
		}
		callbacks.Trace(r.mock.On.Function(enqueue), urmock.Tracer{Epilogue: func(call *urmock.Traced) {
			if call.Err != nil && r.IsCalling() {
				r.noteRefused(call.Params)
			}
		}})
	}
}

func (r *SYCL) noteRefused(call ur.Params) {
	for _, arg := range successor.Args(call) {
		if arg.Type == ur.KernelArgTypeMemObj {
			r.refused.Store(handles.Handle(arg.Value.MemObjTuple.Mem), true)
		}
	}
	for _, h := range ur.Handles(call) {
		switch h.Kind() {
		case handles.Mem:
			r.refused.Store(h, true)
		case handles.Kernel:
			for _, argument := range friend.Of(r.mock.Sim).ObjectArgs(ur.Kernel(h)) {
				r.refused.Store(argument, true)
			}
		}
	}
}

// withoutAbandoned removes from the objects left at exit those that the runtime has abandoned.
func (r *SYCL) withoutAbandoned(left []*handles.Object) []*handles.Object {
	abandoned := map[*handles.Object]bool{}
	abandon := func(o *handles.Object) {
		// A sub-buffer keeps its parent, and that its context.
		for ; o != nil; o = o.Parent() {
			abandoned[o] = true
		}
	}
	for i, o := range left {
		if _, refused := r.refused.Load(o.Handle()); refused {
			abandon(o)
		}
		// The runtime may also reject a launch without asking the device. Only a stream's
		// buffers are lost then, and no program can leak those by itself.
		for _, buffer := range r.subBuffers.streamAt(left[i:]) {
			abandon(buffer)
		}
	}
	return slices.DeleteFunc(left, func(o *handles.Object) bool {
		return abandoned[o] || abandoned[contextOf(o)] && !slices.Contains(misuse.MemoryKinds(), o.Handle().Kind())
	})
}

// streamAt returns the buffers of a stream, if the first of some objects, oldest first, is
// its header. While it submits one command, the runtime makes a buffer for the text, then a
// sub-buffer for the header, and then a buffer for the work-items' unfinished lines.
func (s *subBuffers) streamAt(objects []*handles.Object) []*handles.Object {
	header := objects[0]
	part, _ := s.known.Load(ur.Mem(header.Handle()))
	if part, ok := part.(*subBuffer); !ok || part.origin != 0 || part.asked != streamHeader {
		return nil
	}
	text := header.Parent()
	next := slices.IndexFunc(objects[1:], func(o *handles.Object) bool { return o.Handle().Kind() == handles.Mem && madeInOneCall(o, header) })
	if next < 0 || !madeInOneCall(text, header) {
		return nil
	}
	return []*handles.Object{text, header, objects[1+next]}
}

// madeInOneCall reports whether the same line of the program, with the same callers, made two objects.
func madeInOneCall(a, b *handles.Object) bool {
	first, _ := a.Sites()
	second, _ := b.Sites()
	return slices.Equal(first.Frames(), second.Frames())
}

// contextOf returns the context that an object is or lies in, or nil.
func contextOf(o *handles.Object) *handles.Object {
	for o != nil && o.Handle().Kind() != handles.Context {
		o = o.Parent()
	}
	return o
}
