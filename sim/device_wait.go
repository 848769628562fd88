package sim

import (
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// DeviceWaitExp implements [ur.API]. It waits for the queues of the device and of its
// sub-devices, in every context, and released ones too.
func (m *Machine) DeviceWaitExp(h ur.Device) error {
	const fn = ur.FunctionDeviceWaitExp
	d, err := m.device(fn, h)
	switch {
	case err != nil:
		return err
	case !ask(d, info.DeviceDeviceWaitSupportExp):
		return ur.ErrUnsupportedFeature.Because("%v cannot be waited for as a whole", d)
	}
	err = m.core().graph.FinishAll(call{what: fn}, d.queues)
	if d.silicon.lostBefore.Load() == never {
		return ur.ErrDeviceLost
	}
	return waitError(err)
}
