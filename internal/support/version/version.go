// Package version says which version of urmock is in this executable or library.
package version

import (
	"runtime/debug"
	"slices"
	"sync"
)

// Module is urmock's module path.
const Module = "github.com/urmock/urmock"

// Unknown is the version of a build that Go has recorded none for, as with -buildvcs=false.
const Unknown = "devel"

// stamp is set through the linker by builds that know more than Go records.
var stamp string

// LinkerFlag returns the flag with which a build gets a version.
func LinkerFlag(version string) string {
	return "-X=" + Module + "/internal/support/version.stamp=" + version
}

// String returns a version such as "v1.2.0", or [Unknown].
func String() string {
	if stamp != "" {
		return stamp
	}
	if m := own(); m.Version != "" && m.Version != "(devel)" {
		return m.Version
	}
	return Unknown
}

// Fetchable returns the version if the go command fetched this source, and so can
// again. For a checkout it returns "".
func Fetchable() string {
	if m := own(); m.Sum != "" {
		return m.Version
	}
	return ""
}

// Conflict reports whether two versions are known to differ.
func Conflict(a, b string) bool { return a != b && a != Unknown && b != Unknown }

// own returns urmock's module, be it the main one or a dependency. One that has been
// replaced is not what its version says.
var own = sync.OnceValue(func() debug.Module {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, m := range slices.Concat(build.Deps, []*debug.Module{&build.Main}) {
			if m.Path == Module && m.Replace == nil {
				return *m
			}
		}
	}
	return debug.Module{}
})
