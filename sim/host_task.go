package sim

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// hostTask is the work of calling a function of the program's.
type hostTask struct{ call ur.HostTaskFunction }

func (*hostTask) objects() []*handles.Object               { return nil }
func (*hostTask) names(*memory.Space, func(*memory.Block)) {}

func (t *hostTask) run(c *command) (uint64, error) {
	core := c.machine.core()
	// The function may tell another thread that the earlier commands are done, as a callback may.
	core.graph.SeePast(&c.Command)
	core.inHostTask.Store(true)
	defer core.inHostTask.Store(false)
	t.call()
	return 0, nil
}

// EnqueueHostTaskExp implements [ur.API].
func (m *Machine) EnqueueHostTaskExp(h ur.Queue, task ur.HostTaskFunction, _ *ur.HostTaskProperties, waitList []ur.Event, event *ur.Event) error {
	const fn = ur.FunctionEnqueueHostTaskExp
	q, err := m.queue(fn, h)
	switch {
	case err != nil:
		return err
	case !ask(q.device, info.DeviceEnqueueHostTaskSupportExp):
		return ur.ErrUnsupportedFeature.Because("%v has no host tasks", q.device)
	}
	return m.enqueue(q, request{fn: fn, kind: ur.CommandHostTaskExp, waitList: waitList, event: event}, &hostTask{task})
}
