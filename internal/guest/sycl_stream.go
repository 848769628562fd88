package guest

import (
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/wire"
	"github.com/urmock/urmock/ur"
)

// streamHeader is the size of the counters at the start of a sycl::stream's text.
const streamHeader = 8

// withoutAbandonedStreams removes from the objects left at exit those that the SYCL runtime
// has lost because it rejected a launch with a sycl::stream.
//
// Such a command and its stream keep each other alive, and the program can release neither.
// With them stay the queue, and the context with its caches of programs and kernels. So in
// that context only other memory can still be judged.
func (s *subBuffers) withoutAbandonedStreams(left []*handles.Object) []*handles.Object {
	streams, contexts := map[*handles.Object]bool{}, map[*handles.Object]bool{}
	for i := range left {
		for _, buffer := range s.streamAt(left[i:]) {
			streams[buffer], contexts[contextOf(buffer)] = true, true
		}
	}
	return slices.DeleteFunc(left, func(o *handles.Object) bool {
		return streams[o] || contexts[contextOf(o)] && !slices.Contains(wire.MemoryKinds(), o.Handle().Kind())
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
