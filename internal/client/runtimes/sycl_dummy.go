package runtimes

import (
	"errors"

	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// OnDummy returns a dummy back end that the SYCL runtime can run on. Told zero for everything,
// the runtime finds no device, so it is told of the machine's first. Other callers get the zeros.
func (r *SYCL) OnDummy(backend ur.API, machine *profile.Profile) ur.API {
	hardware := dummyHardware{backend: backend}
	for _, p := range append(machine.Platforms(), profile.Default().Platforms()...) {
		if devices := p.Devices(); len(devices) > 0 {
			hardware.platform, hardware.device = p, devices[0]
			break
		}
	}
	return ur.Handler(func(call ur.Params) error {
		if !r.IsCalling() {
			return call.Call(backend)
		}
		if query, ok := call.(ur.QueryParams); ok {
			if value := hardware.answer(query.Query()); value != nil {
				return hardware.reply(query, value)
			}
		}
		return call.Call(backend)
	})
}

// dummyHardware describes the dummy back end's one platform and one device.
type dummyHardware struct {
	backend  ur.API
	platform *profile.Platform
	device   *profile.Device
}

// reply gives the answer, unless the back end objects to the query's handles.
func (d dummyHardware) reply(query ur.QueryParams, value []byte) error {
	if _, err := info.Fetch(d.backend, query.Query()); err != nil {
		return err
	}
	return query.Answer(value)
}

// answer returns nil for a query whose answer may stay zero.
func (d dummyHardware) answer(query ur.Query) []byte {
	switch query.Property {
	case ur.AdapterInfoBackend:
		return info.Encode(d.platform.Backend())
	case ur.DeviceInfoPlatform:
		platforms, _ := d.backend.PlatformGet(0) // No call fails on this back end.
		return info.Encode(platforms[0])
	case ur.ContextInfoDevices, ur.ProgramInfoDevices, ur.QueueInfoDevice:
		devices, _ := d.backend.DeviceGet(0, ur.DeviceTypeAll)
		return info.Encode(devices[0])
	case ur.ContextInfoNumDevices, ur.ProgramInfoNumDevices:
		return info.Encode(uint32(1))
	case ur.KernelGroupInfoWorkGroupSize:
		return info.Encode(profile.Get(d.device, info.DeviceMaxWorkGroupSize))
	}
	switch property := query.Property.(type) {
	case ur.PlatformInfo:
		return fetch(d.platform.Answer, property)
	case ur.DeviceInfo:
		return fetch(d.device.Answer, property)
	}
	return nil
}

// fetch returns a profile's answer, or nil if it has none.
func fetch[P ur.Property](answer func(P, []byte) (int, error), property P) []byte {
	size, sizeErr := answer(property, nil)
	value := make([]byte, size)
	if _, err := answer(property, value); errors.Join(sizeErr, err) != nil {
		return nil
	}
	return value
}
