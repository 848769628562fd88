package urmock

import "github.com/urmock/urmock/profile"

// WithDeviceSelector shows the devices that a value of ONEAPI_DEVICE_SELECTOR picks,
// as [profile.Profile.Select] does.
//
// The options that hide devices apply in the order given, wherever [WithProfile]
// stands. A malformed value makes PlatformGet fail with an error that names the term.
func WithDeviceSelector(selector string) Option {
	return withFilter(func(p *profile.Profile) (*profile.Profile, error) { return p.Select(selector) })
}

// WithAffinityMask shows the devices that a value of ZE_AFFINITY_MASK picks, as
// [profile.Profile.AffinityMask] does.
func WithAffinityMask(mask string) Option {
	return withFilter(func(p *profile.Profile) (*profile.Profile, error) { return p.AffinityMask(mask) })
}

// WithVisibleDevices shows the GPUs that a value of ROCR_VISIBLE_DEVICES picks, as
// [profile.Profile.VisibleDevices] does.
func WithVisibleDevices(list string) Option {
	return withFilter(func(p *profile.Profile) (*profile.Profile, error) { return p.VisibleDevices(list), nil })
}

// WithForcedGPU hides every GPU but one, and keeps all other devices.
// [sim.Machine.Describe] leads from a handle back to its GPU's original index.
func WithForcedGPU(index int) Option {
	return withFilter(func(p *profile.Profile) (*profile.Profile, error) { return p.ForceGPU(index), nil })
}

func withFilter(filter func(*profile.Profile) (*profile.Profile, error)) Option {
	return func(c config) config {
		c.sim.Filters = append(c.sim.Filters, filter)
		return c
	}
}
