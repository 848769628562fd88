package dummy

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// A few calls hand back an object that the caller owns already. A new dummy in its place would
// make a correct program leak.

// reusable is the value of an event that barriers signal again and again.
type reusable struct{}

var _ effects.Reused = reusable{}

func (reusable) HandsBack(f ur.Function) bool { return f == ur.FunctionEnqueueEventsWaitWithBarrierExt }

// reuseCall serves the calls on reusable events and on the capture of graphs, and reports whether
// p is one.
func (b *Backend) reuseCall(p ur.Params) bool {
	switch p := p.(type) {
	case *ur.EventCreateExpParams:
		p.Event = ur.Event(friend.Of(b.table).AddDummy(&handles.Object{}, handles.Event, reusable{}, b.parent(p, handles.Event), handles.Site{}))
	case *ur.EnqueueEventsWaitWithBarrierExtParams:
		if p.Event == nil {
			return false
		}
		o := b.table.Peek(handles.Handle(*p.Event), handles.Event)
		return o != nil && o.Value() == reusable{}
	default:
		return b.captureCall(p)
	}
	return true
}

func (b *Backend) captureCall(p ur.Params) (served bool) {
	switch p := p.(type) {
	case *ur.QueueBeginGraphCaptureExpParams:
		b.captures.Store(p.Queue, ur.Graph(0))
	case *ur.QueueBeginCaptureIntoGraphExpParams:
		b.captures.Store(p.Queue, p.Graph)
	case *ur.QueueIsGraphCaptureEnabledExpParams:
		_, p.Result = b.captures.Load(p.Queue)
	case *ur.QueueGetGraphExpParams:
		p.Graph = b.graphOf(p.Queue)
		return p.Graph != 0
	case *ur.QueueEndGraphCaptureExpParams:
		p.Graph = b.graphOf(p.Queue)
		b.captures.Delete(p.Queue)
		return p.Graph != 0
	default:
		return false
	}
	return true
}

// graphOf returns the graph that a queue is being captured into, or null.
func (b *Backend) graphOf(q ur.Queue) ur.Graph {
	stored, isCaptured := b.captures.Load(q)
	if !isCaptured {
		return 0
	}
	graph := stored.(ur.Graph)
	if graph == 0 {
		graph = ur.Graph(friend.Of(b.table).AddDummy(&handles.Object{}, handles.Graph, nil, nil, b.table.Here()))
		b.captures.Store(q, graph)
	}
	return graph
}
