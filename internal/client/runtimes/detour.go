package runtimes

import (
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
)

// What a launcher needs in order to choose a way for a runtime whose loader is not known.

// PlatformLister is the symbol of sycl::platform::get_platforms, which starts the loader.
const PlatformLister = "_ZN4sycl3_V18platform13get_platformsEv"

// WithEarlyLibrary returns env with what makes a SYCL runtime load a library before it starts
// its loader. The runtime takes it for its tracing framework, finds none of that framework's
// functions, and carries on without. If the user has named a real framework, that stays.
func WithEarlyLibrary(env []string, library string) []string {
	const variable = "XPTI_FRAMEWORK_DISPATCHER"
	if library == "" || lookUp(env, variable) != "" {
		return env
	}
	return append(env, variable+"="+library)
}

// Runtime is a SYCL runtime as one process has loaded it.
type Runtime struct {
	// Library is the path of libsycl.
	Library string
	// Modules are what to load to get the same runtime: its loader, unless that is linked into
	// Library, and then Library.
	Modules []string

	env []string
}

// FindUndecided returns the runtime among a process's modules, unless it has none, or its
// environment no longer makes library its adapter.
func FindUndecided(modules, env []string, library string) (r Runtime, ok bool) {
	at := slices.IndexFunc(modules, func(module string) bool { return IsSYCL(finding.Frame{Module: module}) })
	if at < 0 || lookUp(env, forceLoadVariable) != library {
		return r, false
	}
	loaders := slices.DeleteFunc(slices.Clone(modules), func(module string) bool { return !isIn(finding.Frame{Module: module}, "libur_loader.") })
	return Runtime{Library: modules[at], Modules: append(loaders, modules[at]), env: env}, true
}

// Circumstances returns the process's variables that decide whether an adapter can be used.
func (r Runtime) Circumstances() []string {
	return slices.DeleteFunc(slices.Clone(r.env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !slices.Contains([]string{"LD_LIBRARY_PATH", "UR_ADAPTERS_SEARCH_PATH", "UR_LOADER_USE_LEVEL_ZERO_V2", "SYCL_UR_USE_LEVEL_ZERO_V2"}, name)
	})
}

// Ways returns every way to a machine, the best first. Of the adapters, that is the one for the
// machine's own backend, which programs and their device selectors expect. Nil stands for the
// default machine, which has Level Zero and takes a while to make.
func Ways(machine *profile.Profile) []Via {
	if machine == nil || slices.ContainsFunc(machine.Platforms(), func(p *profile.Platform) bool { return p.Backend() == ur.BackendLevelZero }) {
		return []Via{ViaUR, ViaLevelZero, ViaOpenCL}
	}
	return []Via{ViaUR, ViaOpenCL, ViaLevelZero}
}

// Differences says what a user notices when a program goes through an adapter.
func (v Via) Differences() string {
	return "every device has the backend " + v.backend() + " (in ONEAPI_DEVICE_SELECTOR too), and hooks, faults and traces see the adapter's calls and not the runtime's"
}
