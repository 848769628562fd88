package front

import (
	"errors"
	"fmt"

	"github.com/urmock/urmock/ur"
)

// Platforms returns the platforms of every adapter. It keeps the adapters, which never
// leak, since a front's objects may live until the mock closes.
func Platforms(api ur.API) ([]ur.Platform, error) {
	adapters, err := api.AdapterGet()
	all, failure := PlatformsOf(api, adapters)
	return all, errors.Join(err, failure)
}

// PlatformsOf returns the platforms of some adapters.
func PlatformsOf(api ur.API, adapters []ur.Adapter) (all []ur.Platform, err error) {
	for _, adapter := range adapters {
		platforms, failure := api.PlatformGet(adapter)
		all, err = append(all, platforms...), errors.Join(err, failure)
	}
	return all, err
}

// Devices returns a platform's root devices of one type, which need no release.
func Devices(api ur.API, platform ur.Platform, kind ur.DeviceType) ([]ur.Device, error) {
	devices, err := api.DeviceGet(platform, kind)
	if errors.Is(err, ur.ErrDeviceNotFound) {
		return nil, nil
	}
	return devices, err
}

// PCIAddress is a device's place on the bus.
type PCIAddress struct{ Domain, Bus, Device, Function uint32 }

// ParsePCIAddress reads UR's form of an address, such as "0000:03:00.0".
func ParsePCIAddress(text string) (a PCIAddress, ok bool) {
	_, err := fmt.Sscanf(text, "%x:%x:%x.%x", &a.Domain, &a.Bus, &a.Device, &a.Function)
	return a, err == nil
}
