package opencl

import (
	"cmp"
	"slices"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// platformIn checks a context's properties, and returns the platform among them or null.
func (d *Driver) platformIn(given properties) (ur.Platform, error) {
	values, ok := given.values(cl.ContextPlatform, cl.ContextInteropUserSync)
	if !ok || values[cl.ContextInteropUserSync] > 1 {
		return 0, cl.InvalidProperty
	}
	word, named := values[cl.ContextPlatform]
	if h := d.cells.Handle(uintptr(word)); !h.IsMadeUp() && h.Kind() == handles.Platform {
		return ur.Platform(h), nil
	}
	return 0, when[error](named, cl.InvalidPlatform)
}

// The callback is for errors that a driver finds later. Here those are findings.
func (d *Driver) createContext(given properties, devices list[ur.Device], _ callback) (ur.Context, error) {
	platform, err := d.platformIn(given)
	switch {
	case err != nil:
		return 0, err
	case len(devices) == 0:
		return 0, cl.InvalidValue
	}
	platform = cmp.Or(platform, ask(d, devices[0], info.DevicePlatform))
	if slices.ContainsFunc(devices, func(h ur.Device) bool { return ask(d, h, info.DevicePlatform) != platform }) {
		return 0, cl.InvalidDevice
	}
	if slices.ContainsFunc(devices, func(h ur.Device) bool { return !ask(d, h, info.DeviceAvailable) }) {
		return 0, cl.DeviceNotAvailable
	}
	h, err := d.mock.ContextCreate(devices, nil)
	return withProperties(d, h, given, err)
}

// withProperties ends a call that made an object from a list of properties.
func withProperties[H handles.Typed](d *Driver, h H, given properties, err error) (H, error) {
	if err == nil && given != nil {
		record(d, &d.properties, h, given)
	}
	return h, err
}

func (d *Driver) createContextFromType(given properties, types uint64, notify callback) (ur.Context, error) {
	platform, err := d.platformIn(given)
	if err != nil {
		return 0, err
	}
	devices, err := d.devicesOfType(platform, types)
	if err != nil {
		return 0, err
	}
	return d.createContext(given, devices, notify)
}

func (d *Driver) getContextInfo(h ur.Context, name uint32) (answer, error) {
	switch name {
	case cl.ContextReferenceCount:
		return references(d, h, info.ContextReferenceCount)
	case cl.ContextNumDevices:
		return forward(d, h, info.ContextNumDevices)
	case cl.ContextDevices:
		return convert(d, h, info.ContextDevices, d.deviceList)
	case cl.ContextProperties:
		return givenProperties(d, h)
	}
	return nil, cl.InvalidValue
}

// anyDevice reports whether some device of a context passes a test.
func (d *Driver) anyDevice(h ur.Context, test func(ur.Device) bool) bool {
	return slices.ContainsFunc(ask(d, h, info.ContextDevices), test)
}
