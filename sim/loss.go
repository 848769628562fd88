package sim

import (
	"math"

	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/ur"
)

// never is later than every era.
const never = math.MaxUint64

// hasLost reports whether d is lost for the context c. That includes a device that was
// restored after c was made.
func (c *context) hasLost(d *device) bool { return c.era < d.silicon.lostBefore.Load() }

// LoseDevice makes a device fail, along with its parent and sub-devices.
// Its unfinished commands fail, and what would give it work or memory returns
// [ur.ErrDeviceLost]. Its objects can still be queried, released and freed.
func (m *Machine) LoseDevice(h ur.Device) error {
	d, err := m.findDevice(h)
	if err == nil {
		m.lose(d.silicon)
		m.relay(func() {}, func(c controls) func() {
			_ = c.LoseDevice(h) // The device is known to be valid.
			return nil
		})
	}
	return err
}

// LoseDevice is [Machine.LoseDevice] until undo is called. That brings the device back for the
// older contexts too, since a runtime may keep one for as long as its process lasts.
func (f friends) LoseDevice(h ur.Device) (undo func(), err error) {
	d, err := f.machine.findDevice(h)
	if err != nil {
		return nil, err
	}
	old := d.silicon.lostBefore.Load()
	f.machine.lose(d.silicon)
	return func() { d.silicon.lostBefore.Store(old) }, nil
}

// LoseDeviceAt loses a command's device at the moment when that command would run,
// for each one enqueued from now on for which match is true.
func (m *Machine) LoseDeviceAt(match func(Command) bool) (stop func()) {
	match = m.follow("LoseDeviceAt", match)
	return m.relay(m.core().traps.add(trap{match: match}), func(c controls) func() { return c.LoseDeviceAt(match) })
}

func (m *Machine) lose(s *silicon) {
	if s.lostBefore.Swap(never) != never {
		m.core().graph.Abort(func(c *graph.Command) bool { return commandOf(c).queue.device.silicon == s }, ur.ErrDeviceLost)
	}
}

// RestoreDevice brings a lost device back, as a driver's reset does, for the contexts
// that are made from now on. To older ones it stays lost. If the device is not lost,
// nothing changes.
func (m *Machine) RestoreDevice(h ur.Device) error {
	d, err := m.findDevice(h)
	if err == nil {
		d.silicon.lostBefore.CompareAndSwap(never, m.era.Add(1))
		m.relay(func() {}, func(c controls) func() {
			_ = c.RestoreDevice(h) // The device is known to be valid.
			return nil
		})
	}
	return err
}

// findDevice looks up a device. It also accepts a handle that only this machine's leader or
// follower has handed out.
func (m *Machine) findDevice(h ur.Device) (*device, error) {
	m.installed()
	return find(m, h, dummyDevice)
}
