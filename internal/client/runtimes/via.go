package runtimes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/profile"
)

// Via is the way from a SYCL runtime to the mock. The zero value leaves the choice to the launcher.
type Via string

// With ViaUR the library is the runtime's adapter. With the others the runtime keeps its own
// adapter, and the library is the driver under that.
const (
	ViaUR        Via = "ur"
	ViaLevelZero Via = "level-zero"
	ViaOpenCL    Via = "opencl"
)

// ViaNames returns the names that [ParseVia] accepts.
func ViaNames() []string { return []string{string(ViaUR), string(ViaLevelZero), string(ViaOpenCL)} }

// ParseVia reads the name of a way, in any letter case. An empty name gives the zero value.
func ParseVia(name string) (Via, error) {
	// SYCL spells it level_zero.
	via := strings.ReplaceAll(strings.ToLower(name), "_", "-")
	if via != "" && !slices.Contains(ViaNames(), via) {
		return "", suggest.Unknown("way to the mock", name, ViaNames())
	}
	return Via(via), nil
}

// backend returns SYCL's name for the backend whose adapter serves v.
func (v Via) backend() string { return strings.ReplaceAll(string(v), "-", "_") }

// The variables that choose adapters and devices.
const (
	forceLoadVariable = "UR_ADAPTERS_FORCE_LOAD"
	selectorVariable  = "ONEAPI_DEVICE_SELECTOR"
	allowlistVariable = "SYCL_DEVICE_ALLOWLIST"
)

// Settings returns the changes to env, an environment from [Environment], that send a SYCL
// runtime on machine, or on the default if that is nil, this way. Each is NAME=VALUE, or a bare
// NAME to unset. See [Apply], and [Visible] for forceGPU.
func (v Via) Settings(env []string, machine *profile.Profile, forceGPU *int) []string {
	if v != ViaLevelZero && v != ViaOpenCL {
		return nil
	}
	machine = cmp.Or(machine, profile.Default())
	// The library says what is wrong with a variable.
	if visible, err := Visible(machine, func(name string) string { return lookUp(env, name) }, forceGPU); err == nil {
		machine = visible
	}
	settings := []string{
		// The loader then finds its own adapters, which may be linked into it.
		forceLoadVariable,
		// The selector keeps the other adapters from being loaded. Should a script set a
		// selector of its own, the allowlist still hides their devices.
		selectorVariable + "=" + v.selector(lookUp(env, selectorVariable), machine),
		allowlistVariable + "=BackendName:" + v.backend(),
	}
	if v == ViaLevelZero {
		settings = append(settings, levelZeroSettings(env)...)
	}
	return settings
}

// Apply returns env with the changes that [Via.Settings] gives.
func Apply(env, settings []string) []string {
	env = slices.Clone(env)
	for _, setting := range settings {
		name, _, isSet := strings.Cut(setting, "=")
		env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
		if isSet {
			env = append(env, setting)
		}
	}
	return env
}

// lookUp returns a variable of env. As in package exec, the last entry counts.
func lookUp(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}
