package sim

import (
	"slices"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// USMContextMemcpyExp implements [ur.API]. It is a blocking copy on a queue of its own, so it
// races with the commands that the host has not waited for.
func (m *Machine) USMContextMemcpyExp(h ur.Context, dst, src ur.Ptr, size int) error {
	const fn = ur.FunctionUSMContextMemcpyExp
	c, err := m.context(fn, h)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(c.devices, func(d *device) bool { return ask(d, info.DeviceUSMContextMemcpySupportExp) })
	if i < 0 {
		return ur.ErrUnsupportedFeature.Because("no device of %v copies without a queue", c)
	}
	t, err := m.usmCopy(fn, c, dst, 0, src, 0, line(uint64(size)))
	if err != nil {
		return err
	}
	// Reports name the context in the place of the queue.
	q := m.newQueue(c, c.devices[i], 0)
	q.Object = c.Object
	return m.enqueue(q, request{fn: fn, kind: ur.CommandUSMMemcpy, blocking: true}, t)
}
