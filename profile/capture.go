package profile

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Capture returns the profile of the machine behind api, such as a real driver from
// package loader. A query that the driver fails is refused by the profile too. Of
// the [Traits], it finds out only the number of tiles.
func Capture(api ur.API) (_ *Profile, err error) {
	adapters, err := api.AdapterGet()
	if err != nil {
		return nil, fmt.Errorf("listing adapters: %w", err)
	}
	defer releaseAll(api, adapters, &err)
	var platforms []*Platform
	for _, adapter := range adapters {
		found, err := api.PlatformGet(adapter)
		if err != nil {
			return nil, fmt.Errorf("listing platforms: %w", err)
		}
		for _, h := range found {
			platform, err := capturePlatform(api, h)
			if err != nil {
				return nil, fmt.Errorf("platform %d: %w", len(platforms), err)
			}
			platforms = append(platforms, platform)
		}
	}
	if len(platforms) == 0 {
		return nil, errors.New("the driver has no platform")
	}
	return New(platforms...), nil
}

func capturePlatform(api ur.API, h ur.Platform) (_ *Platform, err error) {
	found, err := api.DeviceGet(h, ur.DeviceTypeAll)
	if err != nil {
		return nil, fmt.Errorf("listing devices: %w", err)
	}
	defer releaseAll(api, found, &err)
	devices := make([]*Device, len(found))
	for i, device := range found {
		devices[i], err = captureDevice(api, device)
		if err != nil {
			return nil, fmt.Errorf("device %d: %w", i, err)
		}
	}
	backend, err := info.Get(api, h, info.PlatformBackend)
	if err != nil {
		return nil, err
	}
	return NewPlatform(backend, devices...).With(answersOf(api, h, platformQueries())...), nil
}

func captureDevice(api ur.API, h ur.Device) (_ *Device, err error) {
	settings := answersOf(api, h, deviceQueries())
	described := GPU(settings...)
	var tiles []ur.Device
	if slices.Contains(Get(described, info.DeviceSupportedPartitions), ur.DevicePartitionByAffinityDomain) {
		// If the partition fails, the device has one tile.
		tiles, _ = api.DevicePartition(h, &ur.DevicePartitionProperties{Properties: []ur.DevicePartitionProperty{{
			Type:  ur.DevicePartitionByAffinityDomain,
			Value: ur.DevicePartitionValue{AffinityDomain: ur.DeviceAffinityDomainFlagNextPartitionable},
		}}})
		defer releaseAll(api, tiles, &err)
	}
	device := newDevice(described.Type(), append(settings, Tiles(max(len(tiles), 1))))
	return device, device.check()
}

func answersOf[H handles.Typed](api ur.API, h H, queries []query) []Setting[H] {
	settings := make([]Setting[H], len(queries))
	for i, q := range queries {
		q.Query.Object = handles.Handle(h)
		settings[i] = refuse[H](q.Query.Property)
		if answer, err := info.Fetch(api, q.Query); err == nil {
			settings[i] = setEncoded[H](q.Query.Property, q.clamp(answer))
		}
	}
	return settings
}

// clamp turns SIZE_MAX, which drivers use for no limit, into the largest int.
func (q query) clamp(answer []byte) []byte {
	t := q.Type
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Array {
		t = t.Elem()
	}
	if t.Kind() == reflect.Int {
		sizes := ur.Slice[uint](ur.PtrTo(answer), len(answer)/int(t.Size()))
		for i, size := range sizes {
			sizes[i] = min(size, math.MaxInt)
		}
	}
	return answer
}

func releaseAll[H handles.Typed](api ur.API, all []H, err *error) {
	for _, h := range all {
		*err = errors.Join(*err, ur.Release(api, handles.Handle(h)))
	}
}
