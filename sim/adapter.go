package sim

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// hardware is a machine's adapter, platforms and root devices, made on first use.
// One adapter serves every back end, as the loader takes only one from a library.
type hardware struct {
	once      sync.Once
	adapter   adapter
	platforms []*platform
	// failure is the error of a device filter. If it is set, there are no platforms.
	failure error
	// first is the first device, or a hidden one if the profile shows none.
	first *device

	// peers holds the pairs in which the first device may access the memory of the second. It
	// is guarded by Machine.mu.
	peers map[[2]*silicon]bool

	rules atomic.Pointer[rules]
	// lastTimestamp is the latest answer of DeviceGetGlobalTimestamps.
	lastTimestamp atomic.Uint64
}

type adapter struct {
	object

	// The fields are guarded by Machine.mu.
	log       ur.LoggerCallback
	logLevel  ur.LoggerLevel
	lastError string
	lastCode  ur.Result
	latest    refusal
	onRefusal func(fn ur.Function, code ur.Result, reason string)
}

// installed returns the machine's hardware.
func (m *Machine) installed() *hardware {
	hw := &m.hardware
	hw.once.Do(func() {
		pin[ur.Adapter](m, &hw.adapter)
		hw.adapter.Release() // only AdapterGet adds references to it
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

func (m *Machine) adapter(fn ur.Function, h ur.Adapter) (*adapter, error) {
	return lookup(m, fn, h, func(*Machine, *handles.Object) *adapter { return new(adapter) })
}

// refusal is a call that failed, with the reason if there is more to say than its code.
type refusal struct {
	fn     ur.Function
	code   ur.Result
	reason string
}

// Explain implements [ur.Explainer]. A reason becomes the adapter's last error, and
// goes to its logger.
func (m *Machine) Explain(fn ur.Function, code ur.Result, reason string) {
	message := fn.String() + ": " + reason
	a := &m.installed().adapter
	m.mu.Lock()
	a.latest = (refusal{fn, code, reason})
	if reason != "" {
		a.lastError, a.lastCode = message, code
	}
	log, level, onRefusal := a.log, a.logLevel, a.onRefusal
	m.mu.Unlock()
	if onRefusal != nil && reason != "" {
		onRefusal(fn, code, reason)
	}
	if log != nil && level <= ur.LoggerLevelError && reason != "" {
		log(ur.LoggerLevelError, message)
	}
}

// WatchRefusals has watch called for each call that the machine refuses with a reason.
func (f friends) WatchRefusals(watch func(fn ur.Function, code ur.Result, reason string)) {
	f.machine.mu.Lock()
	defer f.machine.mu.Unlock()
	f.machine.hardware.adapter.onRefusal = watch
}

// TakeReason returns why a call to fn has just failed with err, or "" if the machine has
// nothing to add. It returns each reason only once, so that it is not later attached to a
// hook's error.
func (f friends) TakeReason(fn ur.Function, err error) (reason string) {
	latest := &f.machine.hardware.adapter.latest
	f.machine.mu.Lock()
	defer f.machine.mu.Unlock()
	if latest.fn == fn && latest.code == ur.ResultOf(err) {
		reason, *latest = latest.reason, refusal{}
	}
	return reason
}

// AdapterGet implements [ur.API].
func (m *Machine) AdapterGet() ([]ur.Adapter, error) {
	a := &m.installed().adapter
	a.TryRetain()
	m.orphans.Store(nil)
	return []ur.Adapter{ur.Adapter(a.Handle())}, nil
}

// AdapterRetain implements [ur.API].
func (m *Machine) AdapterRetain(h ur.Adapter) error { return retain(m, ur.FunctionAdapterRetain, h) }

// AdapterRelease implements [ur.API].
func (m *Machine) AdapterRelease(h ur.Adapter) error {
	if err := release(m, ur.FunctionAdapterRelease, h); err != nil {
		return err
	}
	if a := &m.installed().adapter; a.Handle() == handles.Handle(h) && a.RefCount() == 0 {
		m.adapterReleased()
	}
	return nil
}

// AdapterGetInfo implements [ur.API]. The back end is that of the first device.
func (m *Machine) AdapterGetInfo(h ur.Adapter, name ur.AdapterInfo, dst []byte) (int, error) {
	a, err := m.adapter(ur.FunctionAdapterGetInfo, h)
	if err != nil {
		return 0, err
	}
	switch name {
	case ur.AdapterInfoBackend:
		return m.defaultDevice().platform.described.Answer(ur.PlatformInfoBackend, dst)
	case ur.AdapterInfoReferenceCount:
		return info.AdapterReferenceCount.Put(dst, a.refCount())
	case ur.AdapterInfoVersion:
		return info.AdapterVersion.Put(dst, 1)
	}
	return 0, ur.ErrUnsupportedEnumeration
}

// AdapterGetLastError implements [ur.API]. It gives the latest error that the machine
// had more to say about, on whichever goroutine, with that error's number as its code.
func (m *Machine) AdapterGetLastError(h ur.Adapter) (message string, code int32, err error) {
	a, err := m.adapter(ur.FunctionAdapterGetLastError, h)
	if err != nil {
		return "", 0, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return a.lastError, int32(a.lastCode), nil
}

// AdapterSetLoggerCallback implements [ur.API]. The logger is told of each error that
// [Machine.AdapterGetLastError] would give.
func (m *Machine) AdapterSetLoggerCallback(h ur.Adapter, log ur.LoggerCallback, level ur.LoggerLevel) error {
	a, err := m.adapter(ur.FunctionAdapterSetLoggerCallback, h)
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	a.log, a.logLevel = log, level
	return nil
}

// AdapterSetLoggerCallbackLevel implements [ur.API].
func (m *Machine) AdapterSetLoggerCallbackLevel(h ur.Adapter, level ur.LoggerLevel) error {
	a, err := m.adapter(ur.FunctionAdapterSetLoggerCallbackLevel, h)
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	a.logLevel = level
	return nil
}
