package sim

import (
	"cmp"
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// adapter serves the platforms of one backend. Loaders number devices within an adapter, so
// this decides what a selector such as "opencl:0" means.
type adapter struct {
	object

	// The fields are guarded by Machine.mu.
	log      ur.LoggerCallback
	logLevel ur.LoggerLevel
}

func (m *Machine) installAdapter() {
	a := new(adapter)
	pin[ur.Adapter](m, a)
	a.Release() // only AdapterGet adds references to it
	m.hardware.adapters = append(m.hardware.adapters, a)
}

func (m *Machine) installMissingAdapters() {
	for needed := len(m.hardware.backends()); len(m.hardware.adapters) < needed; {
		m.installAdapter()
	}
}

func (m *Machine) adapter(fn ur.Function, h ur.Adapter) (*adapter, error) {
	return lookup(m, fn, h, func(*Machine, *handles.Object) *adapter { return new(adapter) })
}

// ShareAdapters has backends share one adapter from now on if as gives the same for them. Those
// that share one already go on doing so. Call it before the adapters are listed.
func (f friends) ShareAdapters(as func(ur.Backend) ur.Backend) {
	sharing := &f.machine.hardware.sharing
	f.machine.mu.Lock()
	defer f.machine.mu.Unlock()
	both := as
	if earlier := sharing.Load(); earlier != nil {
		both = func(b ur.Backend) ur.Backend { return as((*earlier)(b)) }
	}
	sharing.Store(&both)
}

// servedAs returns the backend whose adapter serves a platform.
func (hw *hardware) servedAs(p *platform) ur.Backend {
	if as := hw.sharing.Load(); as != nil {
		return (*as)(p.described.Backend())
	}
	return p.described.Backend()
}

// backends returns those that need an adapter, in the order of their first platforms.
func (hw *hardware) backends() (backends []ur.Backend) {
	for _, p := range hw.platforms {
		if b := hw.servedAs(p); !slices.Contains(backends, b) {
			backends = append(backends, b)
		}
	}
	return backends
}

// adapterFor returns the adapter that serves a platform, or the first for a hidden backend.
func (hw *hardware) adapterFor(p *platform) *adapter {
	return hw.adapters[max(0, slices.Index(hw.backends(), hw.servedAs(p)))]
}

// platformsOf returns the platforms that an adapter serves. A dummy serves them all.
func (hw *hardware) platformsOf(a *adapter) []*platform {
	return slices.DeleteFunc(slices.Clone(hw.platforms), func(p *platform) bool { return !a.isDummy() && hw.adapterFor(p) != a })
}

// platformBehind returns the platform that an object belongs to, or nil if it names none. For an
// adapter, that is the first which it serves.
func (hw *hardware) platformBehind(o *handles.Object) *platform {
	for ; o != nil; o = o.Parent() {
		switch v := o.Value().(type) {
		case *adapter:
			if served := hw.platformsOf(v); len(served) > 0 {
				return served[0]
			}
		case *platform:
			return v
		case *device:
			return v.platform
		case *context:
			if len(v.devices) > 0 {
				return v.devices[0].platform
			}
		}
	}
	return nil
}

// BackendOf returns the backend that an object belongs to. For one that is gone or belongs to
// none, it is that of the first device.
func (f friends) BackendOf(h handles.Handle) ur.Backend {
	hw := f.machine.installed()
	return cmp.Or(hw.platformBehind(f.machine.table.Find(h)), hw.first.platform).described.Backend()
}

// AdapterGet implements [ur.API]. There is an adapter for each backend, and one on a machine
// with no platform.
func (m *Machine) AdapterGet() ([]ur.Adapter, error) {
	hw := m.installed()
	list := make([]ur.Adapter, max(1, len(hw.backends())))
	for i := range list {
		hw.adapters[i].TryRetain()
		list[i] = ur.Adapter(hw.adapters[i].Handle())
	}
	m.orphans.Store(nil)
	return list, nil
}

// AdapterRetain implements [ur.API].
func (m *Machine) AdapterRetain(h ur.Adapter) error { return retain(m, ur.FunctionAdapterRetain, h) }

// AdapterRelease implements [ur.API].
func (m *Machine) AdapterRelease(h ur.Adapter) error {
	if err := release(m, ur.FunctionAdapterRelease, h); err != nil {
		return err
	}
	for _, a := range m.installed().adapters {
		if a.Handle() == handles.Handle(h) && a.RefCount() == 0 {
			m.adapterReleased(a)
		}
	}
	return nil
}

// wasLastFor reports whether an adapter that has just lost its references was the last that
// could serve an object.
func (hw *hardware) wasLastFor(a *adapter, o *handles.Object) bool {
	if p := hw.platformBehind(o); p != nil {
		return hw.adapterFor(p) == a
	}
	return !slices.ContainsFunc(hw.adapters, func(other *adapter) bool { return other.RefCount() > 0 })
}

// AdapterGetInfo implements [ur.API].
func (m *Machine) AdapterGetInfo(h ur.Adapter, name ur.AdapterInfo, dst []byte) (int, error) {
	a, err := m.adapter(ur.FunctionAdapterGetInfo, h)
	if err != nil {
		return 0, err
	}
	switch name {
	case ur.AdapterInfoBackend:
		return info.AdapterBackend.Put(dst, m.friends().BackendOf(handles.Handle(h)))
	case ur.AdapterInfoReferenceCount:
		return info.AdapterReferenceCount.Put(dst, a.refCount())
	case ur.AdapterInfoVersion:
		return info.AdapterVersion.Put(dst, 1)
	}
	return 0, ur.ErrUnsupportedEnumeration
}
