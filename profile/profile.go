// Package profile describes the machines that urmock simulates.
//
// A [Profile] has platforms, and a [Platform] has devices. Each answers every UR
// query with a default, and a [Setting] changes one answer:
//
//	gpu := profile.GPU(profile.Set(info.DeviceGlobalMemSize, 1<<20))
//	machine := profile.New(profile.NewPlatform(ur.BackendLevelZero, gpu, gpu))
//
// Answers that follow from another keep up with it unless they are set too: the
// largest allocation on these GPUs is 1 MiB.
//
// Profiles, platforms and devices never change, so tests can share them.
package profile

import (
	"fmt"
	"slices"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Profile describes a machine.
type Profile struct{ platforms []*Platform }

// New returns the machine that has these platforms. It numbers the GPUs, and gives
// each device that lacks them a UUID and a PCI address of its own.
func New(platforms ...*Platform) *Profile {
	var devices, gpus int
	return (&Profile{platforms}).rearrange(func(p *Platform) []*Device {
		placed := make([]*Device, len(p.devices))
		for i, d := range p.devices {
			placed[i] = d.With(place(devices, gpus))
			devices++
			if d.Type() == ur.DeviceTypeGPU {
				gpus++
			}
		}
		return placed
	})
}

// Single returns a machine with one Level Zero GPU that has these settings.
func Single(settings ...Setting[ur.Device]) *Profile {
	return New(NewPlatform(ur.BackendLevelZero, GPU(settings...)))
}

// rearrange returns the machine whose platforms have the devices that pick gives.
func (p *Profile) rearrange(pick func(*Platform) []*Device) *Profile {
	platforms := make([]*Platform, len(p.platforms))
	for i, platform := range p.platforms {
		changed := *platform
		changed.devices = pick(platform)
		platforms[i] = &changed
	}
	return &Profile{platforms}
}

// With returns the machine with the settings applied to every device.
func (p *Profile) With(settings ...Setting[ur.Device]) *Profile {
	return p.rearrange(func(platform *Platform) []*Device {
		devices := make([]*Device, len(platform.devices))
		for i, d := range platform.devices {
			devices[i] = d.With(settings...)
		}
		return devices
	})
}

// Platforms returns the machine's platforms.
func (p *Profile) Platforms() []*Platform { return slices.Clone(p.platforms) }

// Devices returns the root devices of all platforms.
func (p *Profile) Devices() []*Device {
	var all []*Device
	for _, platform := range p.platforms {
		all = append(all, platform.devices...)
	}
	return all
}

// Platform describes a driver and its devices.
type Platform struct {
	facts
	devices []*Device
}

// NewPlatform returns a platform of that back end with these devices.
func NewPlatform(backend ur.Backend, devices ...*Device) *Platform {
	return (&Platform{devices: slices.Clone(devices)}).With(Set(info.PlatformBackend, backend))
}

// With returns a copy of the platform with the settings applied.
func (p *Platform) With(settings ...Setting[ur.Platform]) *Platform {
	changed := &Platform{facts: edit(&p.facts, settings), devices: p.devices}
	fillPlatform(&changed.facts)
	return changed
}

// Backend returns the back end that the platform belongs to.
func (p *Platform) Backend() ur.Backend { return get(&p.facts, info.PlatformBackend) }

// Devices returns the platform's root devices.
func (p *Platform) Devices() []*Device { return slices.Clone(p.devices) }

// Answer puts the answer to a query in dst, by UR's size protocol.
func (p *Platform) Answer(property ur.PlatformInfo, dst []byte) (int, error) {
	return p.answer(uint32(property), dst)
}

// String returns the platform's name and back end.
func (p *Platform) String() string {
	return fmt.Sprintf("%s (%s)", get(&p.facts, info.PlatformName), spell(p.Backend()))
}

func (p *Platform) factsOf(ur.Platform) *facts { return &p.facts }
