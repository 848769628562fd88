package sim

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// capturedGraph is a recording that is made by capturing what is given to queues.
type capturedGraph struct {
	object
	context  *context
	captures *captures
	id       uint64

	// The rest is guarded by the lock of captures. Capture is nil unless one is going on, and
	// device is that of the latest.
	capture *capture
	device  *device
	// wasSupplied is set if the program gave the graph to the latest capture that has ended.
	wasSupplied bool
	commands    []recorded
	instances   []*executableGraph
	callbacks   []ur.GraphDestructionCallback
}

// executableGraph is an instance of a graph. It holds the graph, and so all that the commands need.
type executableGraph struct {
	object
	player
	graph     *capturedGraph
	recording []recorded
}

func (m *Machine) graph(fn ur.Function, h ur.Graph) (*capturedGraph, error) {
	return lookup(m, fn, h, dummyGraph)
}

func dummyGraph(m *Machine, o *handles.Object) *capturedGraph {
	return m.newGraph(parentOr(m, o, handles.Context, dummyContext))
}

func (m *Machine) executableGraph(fn ur.Function, h ur.ExecutableGraph) (*executableGraph, error) {
	return lookup(m, fn, h, dummyExecutableGraph)
}

// dummyExecutableGraph has no commands.
func dummyExecutableGraph(m *Machine, o *handles.Object) *executableGraph {
	return m.newExecutableGraph(parentOr(m, o, handles.Graph, dummyGraph))
}

func (m *Machine) newGraph(c *context) *capturedGraph {
	all := &m.core().captures
	return &capturedGraph{context: c, captures: all, id: all.graphs.Add(1)}
}

func (m *Machine) addGraph(c *context) *capturedGraph {
	g := m.newGraph(c)
	m.addAt(m.table.Here(), handles.Graph, g, c.Object)
	return g
}

func (m *Machine) newExecutableGraph(g *capturedGraph) *executableGraph {
	return &executableGraph{graph: g, player: player{stream: m.core().graph.NewQueue(false)}}
}

func (g *capturedGraph) Finalize() {
	g.empty()
	for _, callback := range g.callbacks {
		callback()
	}
	g.object.Finalize()
}

// empty ends the graph's capture, if one is going on, and drops its commands.
func (g *capturedGraph) empty() {
	g.captures.mu.Lock()
	if g.capture != nil {
		g.captures.stop(g.capture)
	}
	dropped := g.commands
	g.commands = nil
	g.captures.mu.Unlock()
	unholdAll(objectsOf(dropped))
}

// snapshot returns the commands so far, which never change.
func (g *capturedGraph) snapshot() []recorded {
	g.captures.mu.Lock()
	defer g.captures.mu.Unlock()
	return slices.Clip(g.commands)
}

var _ effects.Reused = (*capturedGraph)(nil)

func (g *capturedGraph) HandsBack(fn ur.Function) bool {
	g.captures.mu.Lock()
	defer g.captures.mu.Unlock()
	return fn == ur.FunctionQueueEndGraphCaptureExp && g.wasSupplied
}

func (e *executableGraph) Finalize() {
	g := e.graph
	g.captures.mu.Lock()
	g.instances = slices.DeleteFunc(g.instances, func(other *executableGraph) bool { return other == e })
	g.captures.mu.Unlock()
	e.setLast(nil)
	e.object.Finalize()
}

// GraphCreateExp implements [ur.API].
func (m *Machine) GraphCreateExp(h ur.Context) (ur.Graph, error) {
	c, err := m.context(ur.FunctionGraphCreateExp, h)
	switch {
	case err != nil:
		return 0, err
	case c.devicesWith(info.DeviceGraphRecordAndReplaySupportExp) == 0:
		return 0, ur.ErrUnsupportedFeature.Because("no device of %v has graphs", c)
	}
	return ur.Graph(m.addGraph(c).Handle()), nil
}

// GraphDestroyExp implements [ur.API]. Its instances must be gone. If they are not, they keep it
// alive, so that one mistake does not cause others.
func (m *Machine) GraphDestroyExp(h ur.Graph) error {
	const fn = ur.FunctionGraphDestroyExp
	if g, err := find(m, h, dummyGraph); err == nil {
		g.captures.mu.Lock()
		instances := slices.Clone(g.instances)
		g.captures.mu.Unlock()
		if i := slices.IndexFunc(instances, func(e *executableGraph) bool { return e.RefCount() > 0 }); i >= 0 {
			m.reportCall(finding.UseAfterFree, fn, instances[i].Notes(), "%v is destroyed before %v, which is an instance of it", g, instances[i])
		}
	}
	return release(m, fn, h)
}

// GraphInstantiateGraphExp implements [ur.API].
func (m *Machine) GraphInstantiateGraphExp(h ur.Graph) (ur.ExecutableGraph, error) {
	g, err := m.graph(ur.FunctionGraphInstantiateGraphExp, h)
	if err != nil {
		return 0, err
	}
	e := m.newExecutableGraph(g)
	g.captures.mu.Lock()
	defer g.captures.mu.Unlock()
	switch {
	case g.capture != nil:
		return 0, ur.ErrInvalidOperation.Because("%v is still being captured into", g)
	case len(g.commands) == 0 && !g.isDummy():
		return 0, ur.ErrInvalidArgument.Because("%v is empty", g)
	}
	e.recording, g.instances = g.commands, append(g.instances, e)
	return add[ur.ExecutableGraph](m, e, g.Object), nil
}

// GraphExecutableGraphDestroyExp implements [ur.API]. The host must have waited for its runs.
func (m *Machine) GraphExecutableGraphDestroyExp(h ur.ExecutableGraph) error {
	const fn = ur.FunctionGraphExecutableGraphDestroyExp
	if e, err := find(m, h, dummyExecutableGraph); err == nil {
		if c := e.running(m.core().graph); c != nil {
			m.reportCall(finding.UseAfterFree, fn, c.notes(), "%v is destroyed, but nothing has waited for its %v", e, c)
			// The graph's callbacks may free what the run needs.
			e.stream.Drain()
		}
	}
	return release(m, fn, h)
}

// EnqueueGraphExp implements [ur.API].
func (m *Machine) EnqueueGraphExp(queueHandle ur.Queue, h ur.ExecutableGraph, waitList []ur.Event, event *ur.Event) error {
	const fn = ur.FunctionEnqueueGraphExp
	q, err := m.capturingQueue(fn, queueHandle)
	if err != nil {
		return err
	}
	e, err := m.executableGraph(fn, h)
	if err != nil {
		return err
	}
	if err := m.admit(fn, q.context, e.Object, e.graph.context); err != nil {
		return err
	}
	if len(e.recording) > 0 && q.device.silicon != e.graph.device.silicon {
		return ur.ErrInvalidQueue.Because("%v is for %v, but %v is on %v", e, e.graph.device, q, q.device)
	}
	r := request{fn: fn, kind: ur.CommandEnqueueGraphExp, waitList: waitList, event: event}
	return m.play(q, &e.player, r, func() ([]recorded, error) { return e.recording, nil })
}

// GraphIsEmptyExp implements [ur.API].
func (m *Machine) GraphIsEmptyExp(h ur.Graph) (bool, error) {
	g, err := m.graph(ur.FunctionGraphIsEmptyExp, h)
	return err == nil && len(g.snapshot()) == 0, err
}

// GraphGetIdExp implements [ur.API]. A machine counts its graphs from 1.
func (m *Machine) GraphGetIdExp(h ur.Graph) (uint64, error) { //nolint:revive // The name is UR's.
	g, err := m.graph(ur.FunctionGraphGetIdExp, h)
	if err != nil {
		return 0, err
	}
	return g.id, nil
}

// GraphSetDestructionCallbackExp implements [ur.API].
func (m *Machine) GraphSetDestructionCallbackExp(h ur.Graph, callback ur.GraphDestructionCallback) error {
	g, err := m.graph(ur.FunctionGraphSetDestructionCallbackExp, h)
	if err != nil {
		return err
	}
	g.captures.mu.Lock()
	defer g.captures.mu.Unlock()
	g.callbacks = append(g.callbacks, callback)
	return nil
}

// GraphDumpContentsExp implements [ur.API]. The file is in Graphviz's language.
func (m *Machine) GraphDumpContentsExp(h ur.Graph, path string) error {
	g, err := m.graph(ur.FunctionGraphDumpContentsExp, h)
	if err != nil {
		return err
	}
	var dot strings.Builder
	fmt.Fprintf(&dot, "digraph %q {\n", g)
	for i, command := range g.snapshot() {
		label := command.fn.String()
		if l, ok := command.work.(*kernelLaunch); ok {
			label = kernelname.Short(l.body.Info().Name)
		}
		fmt.Fprintf(&dot, "\t%d [label=%q];\n", i, label)
		for _, earlier := range command.after {
			fmt.Fprintf(&dot, "\t%d -> %d;\n", earlier, i)
		}
	}
	dot.WriteString("}\n")
	if err := os.WriteFile(path, []byte(dot.String()), 0o666); err != nil {
		return ur.ErrUnknown.Because("%v", err)
	}
	return nil
}

// GraphGetNativeHandleExp implements [ur.API].
func (m *Machine) GraphGetNativeHandleExp(h ur.Graph) (ur.NativeHandle, error) {
	return m.getNativeHandle(m.graph(ur.FunctionGraphGetNativeHandleExp, h))
}

// GraphExecutableGraphGetNativeHandleExp implements [ur.API].
func (m *Machine) GraphExecutableGraphGetNativeHandleExp(h ur.ExecutableGraph) (ur.NativeHandle, error) {
	return m.getNativeHandle(m.executableGraph(ur.FunctionGraphExecutableGraphGetNativeHandleExp, h))
}

// errFreedUnderGraph is the error for freed memory that a graph still uses. A copy or a fill of
// such memory is a finding and does nothing, but is not refused: the conformance suite makes one
// after each test of a graph, and expects success.
var errFreedUnderGraph = ur.ErrInvalidMemObject.Because("the memory was freed, though a graph uses it")

// isUsedByGraph reports whether a command of some graph is given a block.
func (m *Machine) isUsedByGraph(block *memory.Block) (isUsed bool) {
	if !m.core().captures.begun.Load() {
		return false
	}
	for _, o := range m.table.Live() {
		if g, ok := o.Value().(*capturedGraph); ok {
			for _, command := range g.snapshot() {
				if command.work != nil {
					command.work.names(&m.core().space, func(named *memory.Block) { isUsed = isUsed || named == block })
				}
			}
		}
	}
	return isUsed
}
