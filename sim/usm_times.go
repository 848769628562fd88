package sim

import (
	"encoding/binary"

	"github.com/urmock/urmock/ur"
)

// EnqueueUSMFillTimesExt implements [ur.ExtensionAPI]. It does not wait for the timed
// command, whose times are zero until it has run.
func (m *Machine) EnqueueUSMFillTimesExt(q ur.Queue, ptr ur.Ptr, size int, timed ur.Event, waitList []ur.Event, event *ur.Event) error {
	r := request{fn: ur.FunctionEnqueueUSMFillTimesExt, kind: ur.CommandUSMFill, waitList: waitList, event: event}
	graph, order := m.core().graph, binary.NativeEndian
	pattern := func(c *command) []byte { return order.AppendUint64(nil, graph.Start(&c.Command)) }
	if timed != 0 {
		e, err := m.event(r.fn, timed)
		if err != nil {
			return err
		}
		pattern = func(*command) []byte {
			times := graph.Peek(&e.command.Command).Times
			return order.AppendUint64(order.AppendUint64(nil, times.Start), times.End)
		}
	}
	return m.enqueueWork(q, r, func(c *context) (*transfer, error) {
		t, err := m.usmFill(r.fn, c, ptr, 0, []byte{0}, line(uint64(size)))
		if err == nil {
			t.patternOfRun = pattern
		}
		return t, err
	})
}
