package testutil

import (
	"sync"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// outage loses the devices of a run, and restores them when the body makes a new context.
type outage struct {
	mock *urmock.Mock

	mu sync.Mutex
	// devices are those of the contexts so far.
	devices     []ur.Device
	begun, over bool
}

func newOutage(m *urmock.Mock) *outage {
	o := &outage{mock: m}
	m.On.ContextCreate.Before(func(p *ur.ContextCreateParams) error {
		for _, device := range p.Devices {
			_ = m.Sim.RestoreDevice(device) // The call itself reports a bad handle.
		}
		return nil
	}).Keep()
	m.On.ContextCreate.After(func(p *ur.ContextCreateParams) error {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.devices, o.over = append(o.devices, p.Devices...), o.begun
		return nil
	}).Keep()
	return o
}

func (o *outage) begin() {
	o.mu.Lock()
	devices := o.devices
	o.begun = true
	o.mu.Unlock()
	// Losing a device may run the body's event callbacks.
	for _, device := range devices {
		_ = o.mock.Sim.LoseDevice(device) // It fails for a sub-device that has since been released.
	}
}

// isOver reports whether the body has made a context since the loss. It is false for nil.
func (o *outage) isOver() bool {
	if o == nil {
		return false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.over
}
