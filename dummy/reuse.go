package dummy

import (
	"sync"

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

// captures maps each queue that is being captured to its graph, which is null until it is needed.
type captures struct {
	mu     sync.Mutex
	graphs map[ur.Queue]ur.Graph
}

func (b *Backend) captureCall(p ur.Params) (served bool) {
	switch p := p.(type) {
	case *ur.QueueBeginGraphCaptureExpParams:
		b.captures.begin(p.Queue, 0)
	case *ur.QueueBeginCaptureIntoGraphExpParams:
		b.captures.begin(p.Queue, p.Graph)
	case *ur.QueueIsGraphCaptureEnabledExpParams:
		p.Result = b.captures.has(p.Queue)
	case *ur.QueueGetGraphExpParams:
		p.Graph = b.graphOf(p.Queue)
		return p.Graph != 0
	case *ur.QueueEndGraphCaptureExpParams:
		p.Graph = b.graphOf(p.Queue)
		b.captures.end(p.Queue)
		return p.Graph != 0
	default:
		return false
	}
	return true
}

func (c *captures) begin(q ur.Queue, graph ur.Graph) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.graphs == nil {
		c.graphs = map[ur.Queue]ur.Graph{}
	}
	c.graphs[q] = graph
}

func (c *captures) has(q ur.Queue) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, isCaptured := c.graphs[q]
	return isCaptured
}

func (c *captures) end(q ur.Queue) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.graphs, q)
}

// graphOf returns the graph that a queue is being captured into, or null.
func (b *Backend) graphOf(q ur.Queue) ur.Graph {
	b.captures.mu.Lock()
	defer b.captures.mu.Unlock()
	graph, isCaptured := b.captures.graphs[q]
	if isCaptured && graph == 0 {
		graph = ur.Graph(friend.Of(b.table).AddDummy(&handles.Object{}, handles.Graph, nil, nil, b.table.Here()))
		b.captures.graphs[q] = graph
	}
	return graph
}
