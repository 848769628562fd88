package sim

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// captures is the state of a machine's graph captures.
type captures struct {
	// begun is set by the first capture. Until then an enqueue need not take the lock.
	begun atomic.Bool
	// graphs counts the graphs that were made.
	graphs atomic.Uint64

	// mu guards strands, all that they lead to, and the changing fields of every graph.
	mu      sync.Mutex
	strands map[*graph.Queue]*strand
}

// capture is the recording of a graph, from its beginning on one queue to its end there. Another
// queue forks from it by waiting for one of its events, and is then recorded too.
type capture struct {
	graph *capturedGraph
	// madeGraph is set if the program did not supply the graph.
	madeGraph bool
	// strands starts with that of the queue on which it began.
	strands []*strand
}

// strand is one queue's part in a capture. It names commands by their index in the graph.
type strand struct {
	capture *capture
	queue   *queue
	// unjoined has the last command that waited for all earlier ones, and those since. So every
	// command of the strand is one of them or comes before one.
	unjoined []int
	// barrier has the command that holds back all later ones, if there is one.
	barrier []int
}

// placeholder is the work of the command behind a captured command's event. The event only says
// what later commands of the capture wait for.
type placeholder struct {
	capture *capture
	index   int
}

func (*placeholder) run(*command) (uint64, error)             { return 0, nil }
func (*placeholder) objects() []*handles.Object               { return nil }
func (*placeholder) names(*memory.Space, func(*memory.Block)) {}

// checkReal returns the error for an event that stands for a captured command, or for none.
func (e *event) checkReal() error {
	if e.isNull {
		return ur.ErrInvalidEvent.Because("%v was made from the null native handle", e)
	}
	if _, isCaptured := e.latest().work.(*placeholder); isCaptured {
		return ur.ErrGraphInternalEvent.Because("%v is of a captured command, and means nothing outside of its capture", e)
	}
	return nil
}

// capturingQueue looks up a queue whose device has graphs.
func (m *Machine) capturingQueue(fn ur.Function, h ur.Queue) (*queue, error) {
	q, err := m.queue(fn, h)
	if err == nil && !ask(q.device, info.DeviceGraphRecordAndReplaySupportExp) {
		err = ur.ErrUnsupportedFeature.Because("%v has no graphs", q.device)
	}
	return q, err
}

// graphOf returns the graph that a queue is being captured into, or nil.
func (all *captures) graphOf(q *queue) *capturedGraph {
	if !all.begun.Load() {
		return nil
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	if s := all.strands[q.stream]; s != nil {
		return s.capture.graph
	}
	return nil
}

func (all *captures) begin(q *queue, g *capturedGraph, madeGraph bool) error {
	all.mu.Lock()
	defer all.mu.Unlock()
	switch {
	case all.strands[q.stream] != nil:
		return ur.ErrInvalidOperation.Because("%v is being captured already", q)
	case g.capture != nil || len(g.commands) > 0:
		return ur.ErrInvalidArgument.Because("%v is not empty, or is being captured into", g)
	}
	if all.strands == nil {
		all.strands = map[*graph.Queue]*strand{}
	}
	g.capture, g.device = &capture{graph: g, madeGraph: madeGraph}, q.device
	all.fork(g.capture, q)
	all.begun.Store(true)
	return nil
}

// fork adds a queue to a capture. The caller holds the lock.
func (all *captures) fork(c *capture, q *queue) *strand {
	s := &strand{capture: c, queue: q}
	all.strands[q.stream], c.strands = s, append(c.strands, s)
	return s
}

// stop takes all queues out of a capture. The caller holds the lock.
func (all *captures) stop(c *capture) {
	for _, s := range c.strands {
		delete(all.strands, s.queue.stream)
	}
	c.graph.capture = nil
}

// QueueBeginGraphCaptureExp implements [ur.API].
func (m *Machine) QueueBeginGraphCaptureExp(h ur.Queue) error {
	q, err := m.capturingQueue(ur.FunctionQueueBeginGraphCaptureExp, h)
	if err != nil {
		return err
	}
	g := m.addGraph(q.context)
	if err := m.core().captures.begin(q, g, true); err != nil {
		g.Release()
		return err
	}
	return nil
}

// QueueBeginCaptureIntoGraphExp implements [ur.API].
func (m *Machine) QueueBeginCaptureIntoGraphExp(queueHandle ur.Queue, h ur.Graph) error {
	const fn = ur.FunctionQueueBeginCaptureIntoGraphExp
	q, err := m.capturingQueue(fn, queueHandle)
	if err != nil {
		return err
	}
	g, err := m.graph(fn, h)
	if err != nil {
		return err
	}
	if err := m.admit(fn, q.context, g.Object, g.context); err != nil {
		return err
	}
	return m.core().captures.begin(q, g, false)
}

// QueueEndGraphCaptureExp implements [ur.API]. If a fork was not joined, the capture ends all the
// same, and what it recorded is lost.
func (m *Machine) QueueEndGraphCaptureExp(h ur.Queue) (ur.Graph, error) {
	q, err := m.capturingQueue(ur.FunctionQueueEndGraphCaptureExp, h)
	if err != nil {
		return 0, err
	}
	c, err := m.core().captures.end(q)
	if err == nil {
		return ur.Graph(c.graph.Handle()), nil
	}
	if c != nil {
		c.graph.empty()
		if c.madeGraph {
			c.graph.Release()
		}
	}
	return 0, err
}

// end returns the capture that it has ended, or nil.
func (all *captures) end(q *queue) (*capture, error) {
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.strands[q.stream]
	if s == nil {
		return nil, ur.ErrCommandListNotCapturing.Because("%v is not being captured", q)
	}
	c := s.capture
	if s != c.strands[0] {
		return nil, ur.ErrInvalidOperation.Because("the capture began on %v, and must end there", c.strands[0].queue)
	}
	all.stop(c)
	c.graph.wasSupplied = !c.madeGraph
	if fork := c.unjoinedFork(); fork != nil {
		return c, ur.ErrGraphUnjoinedForks.Because("%v has not waited for all that was captured on %v", q, fork.queue)
	}
	return c, nil
}

// unjoinedFork returns a strand with a command that none of the first strand's comes after, or
// nil.
func (c *capture) unjoinedFork() *strand {
	joined := make([]bool, len(c.graph.commands))
	for _, i := range c.strands[0].unjoined {
		joined[i] = true
	}
	for i, command := range slices.Backward(c.graph.commands) {
		for _, earlier := range command.after {
			joined[earlier] = joined[earlier] || joined[i]
		}
	}
	for _, s := range c.strands {
		if slices.ContainsFunc(s.unjoined, func(i int) bool { return !joined[i] }) {
			return s
		}
	}
	return nil
}

// QueueIsGraphCaptureEnabledExp implements [ur.API].
func (m *Machine) QueueIsGraphCaptureEnabledExp(h ur.Queue) (bool, error) {
	q, err := m.capturingQueue(ur.FunctionQueueIsGraphCaptureEnabledExp, h)
	return err == nil && m.core().captures.graphOf(q) != nil, err
}

// QueueGetGraphExp implements [ur.API].
func (m *Machine) QueueGetGraphExp(h ur.Queue) (ur.Graph, error) {
	q, err := m.capturingQueue(ur.FunctionQueueGetGraphExp, h)
	if err != nil {
		return 0, err
	}
	g := m.core().captures.graphOf(q)
	if g == nil {
		return 0, ur.ErrInvalidOperation.Because("%v is not being captured", q)
	}
	return ur.Graph(g.Handle()), nil
}
