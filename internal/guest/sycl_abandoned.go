package guest

import (
	"slices"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/wire"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// When the SYCL runtime cannot enqueue a command, it may keep that command for ever. It then
// never releases the command's buffers, its queue, or the context with its caches of programs
// and kernels. The program can do nothing about that, so those are not its leaks.

// streamHeader is the size of the counters at the start of a sycl::stream's text.
const streamHeader = 8

// watchRefusals notes the buffers and images of each command that the runtime is refused.
func (p *Process) watchRefusals() {
	for _, enqueue := range []ur.Function{
		ur.FunctionEnqueueKernelLaunch, ur.FunctionEnqueueMemBufferMap, ur.FunctionEnqueueMemUnmap,
		ur.FunctionEnqueueMemBufferRead, ur.FunctionEnqueueMemBufferWrite, ur.FunctionEnqueueMemBufferCopy,
		ur.FunctionEnqueueMemBufferReadRect, ur.FunctionEnqueueMemBufferWriteRect, ur.FunctionEnqueueMemBufferCopyRect,
		ur.FunctionEnqueueMemImageRead, ur.FunctionEnqueueMemImageWrite, ur.FunctionEnqueueMemImageCopy,
		ur.FunctionEnqueueMemBufferFill,
	} {
		callbacks.Trace(p.Mock.On.Function(enqueue), urmock.Tracer{Epilogue: func(call *urmock.Traced) {
			if call.Err != nil && p.calledBySYCL() {
				p.noteRefused(call.Params)
			}
		}})
	}
}

func (p *Process) noteRefused(call ur.Params) {
	for _, h := range ur.Handles(call) {
		switch h.Kind() {
		case handles.Mem:
			p.refused.Store(h, true)
		case handles.Kernel:
			for _, argument := range p.Mock.Sim.ObjectArgs(ur.Kernel(h)) {
				p.refused.Store(argument, true)
			}
		}
	}
}

// withoutAbandoned removes from the objects left at exit those that the runtime has abandoned.
func (p *Process) withoutAbandoned(left []*handles.Object) []*handles.Object {
	abandoned := map[*handles.Object]bool{}
	abandon := func(o *handles.Object) {
		// A sub-buffer keeps its parent, and that its context.
		for ; o != nil; o = o.Parent() {
			abandoned[o] = true
		}
	}
	for i, o := range left {
		if _, refused := p.refused.Load(o.Handle()); refused {
			abandon(o)
		}
		// The runtime may also reject a launch without asking the device. Only a stream's
		// buffers are lost then, and no program can leak those by itself.
		for _, buffer := range p.subBuffers.streamAt(left[i:]) {
			abandon(buffer)
		}
	}
	return slices.DeleteFunc(left, func(o *handles.Object) bool {
		return abandoned[o] || abandoned[contextOf(o)] && !slices.Contains(wire.MemoryKinds(), o.Handle().Kind())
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
