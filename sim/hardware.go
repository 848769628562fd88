package sim

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
)

// hardware is a machine's adapters, platforms and root devices, made on first use.
type hardware struct {
	once sync.Once
	// adapters has at least one for each of [hardware.backends], in that order.
	adapters  []*adapter
	platforms []*platform
	// failure is the error of a device filter. If it is set, there are no platforms.
	failure error
	// first is the first device, or a hidden one if the profile shows none.
	first *device

	// peers holds the pairs in which the first device may access the memory of the second. It
	// is guarded by Machine.mu.
	peers map[[2]*silicon]bool

	// sharing is nil unless some backends share an adapter; see [friends.ShareAdapters].
	sharing atomic.Pointer[func(ur.Backend) ur.Backend]
	// refusals is guarded by Machine.mu.
	refusals refusals

	rules atomic.Pointer[rules]
	// lastTimestamp is the latest answer of DeviceGetGlobalTimestamps.
	lastTimestamp atomic.Uint64
}

// installed returns the machine's hardware.
func (m *Machine) installed() *hardware {
	hw := &m.hardware
	hw.once.Do(func() {
		m.installAdapter()
		var visible []*profile.Platform
		visible, hw.failure = m.config.visible()
		for _, described := range visible {
			p := m.installPlatform(described)
			hw.platforms = append(hw.platforms, p)
			if hw.first == nil && len(p.devices) > 0 {
				hw.first = p.devices[0]
			}
		}
		if hw.first == nil {
			hw.first = m.installPlatform(profile.Default().Platforms()[0]).devices[0]
		}
		m.installMissingAdapters()
	})
	return hw
}

func (c *Config) visible() (_ []*profile.Platform, err error) {
	p := cmp.Or(c.Profile, profile.Default())
	for _, filter := range c.Filters {
		p, err = filter(p)
		if err != nil {
			return nil, err
		}
	}
	return p.Platforms(), nil
}

// pin gives v a handle that belongs to the machine.
func pin[H handles.Typed](m *Machine, v value) {
	add[H](m, v, nil)
	v.base().Pin()
}
