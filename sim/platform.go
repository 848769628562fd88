package sim

import (
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/graph"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

type platform struct {
	object
	described *profile.Platform
	devices   []*device
}

func (m *Machine) installPlatform(described *profile.Platform) *platform {
	p := &platform{described: described}
	pin[ur.Platform](m, p)
	p.devices = m.installDevices(p, described)
	return p
}

func (m *Machine) installDevices(p *platform, described *profile.Platform) (devices []*device) {
	for _, root := range described.Devices() {
		d := &device{hardware: &m.hardware, platform: p, described: root, silicon: new(silicon), queues: new(graph.Group)}
		pin[ur.Device](m, d)
		if traits := root.Traits(); traits.Composite && traits.Tiles > 1 {
			devices = append(devices, m.installComponents(d)...)
		} else {
			devices = append(devices, d)
		}
	}
	return devices
}

func (m *Machine) platform(fn ur.Function, h ur.Platform) (*platform, error) {
	return lookup(m, fn, h, dummyPlatform)
}

func dummyPlatform(m *Machine, _ *handles.Object) *platform {
	model := m.defaultDevice().platform
	return &platform{described: model.described, devices: model.devices}
}

// PlatformGet implements [ur.API].
func (m *Machine) PlatformGet(h ur.Adapter) ([]ur.Platform, error) {
	a, err := m.adapter(ur.FunctionPlatformGet, h)
	if err != nil {
		return nil, err
	}
	hw := m.installed()
	if hw.failure != nil {
		return nil, hw.failure
	}
	platforms := hw.platformsOf(a)
	list := make([]ur.Platform, len(platforms))
	for i, p := range platforms {
		list[i] = ur.Platform(p.Handle())
	}
	return list, nil
}

// PlatformGetInfo implements [ur.API].
func (m *Machine) PlatformGetInfo(h ur.Platform, name ur.PlatformInfo, dst []byte) (int, error) {
	p, err := m.platform(ur.FunctionPlatformGetInfo, h)
	switch {
	case err != nil:
		return 0, err
	case name != ur.PlatformInfoAdapter:
		return p.described.Answer(name, dst)
	}
	owner := m.installed().adapterFor(p).Object
	if parent := p.Parent(); parent != nil && parent.Handle().Kind() == handles.Adapter {
		owner = parent
	}
	return info.PlatformAdapter.Put(dst, ur.Adapter(owner.Lend()))
}

// PlatformGetApiVersion implements [ur.API].
func (m *Machine) PlatformGetApiVersion(h ur.Platform) (ur.APIVersion, error) { //nolint:revive // The name is UR's.
	if _, err := m.platform(ur.FunctionPlatformGetApiVersion, h); err != nil {
		return 0, err
	}
	return ur.APIVersionCurrent, nil
}

// PlatformGetBackendOption implements [ur.API]. No level of optimisation needs an option.
func (m *Machine) PlatformGetBackendOption(h ur.Platform, option string) (string, error) {
	_, err := m.platform(ur.FunctionPlatformGetBackendOption, h)
	if err == nil && !slices.Contains([]string{"", "-O0", "-O1", "-O2", "-O3", "-ftarget-compile-fast", "-foffload-fp32-prec-div", "-foffload-fp32-prec-sqrt"}, option) {
		err = ur.ErrInvalidValue.Because("unknown option %q", option)
	}
	return "", err
}

// PlatformGetNativeHandle implements [ur.API].
func (m *Machine) PlatformGetNativeHandle(h ur.Platform) (ur.NativeHandle, error) {
	return m.getNativeHandle(m.platform(ur.FunctionPlatformGetNativeHandle, h))
}

// PlatformCreateWithNativeHandle implements [ur.API]. It returns the platform's one handle.
func (m *Machine) PlatformCreateWithNativeHandle(h ur.NativeHandle, adapter ur.Adapter, _ *ur.PlatformNativeProperties) (ur.Platform, error) {
	const fn = ur.FunctionPlatformCreateWithNativeHandle
	if _, err := m.adapter(fn, adapter); err != nil {
		return 0, err
	}
	n, err := m.findNative(fn, h, handles.Platform, finding.UseAfterFree)
	if err != nil {
		return 0, err
	}
	return ur.Platform(n.origin.Lend()), nil
}
