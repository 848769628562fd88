package client

import (
	"slices"

	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/ur"
)

// IsProbe reports whether a call that failed with code only learnt that the device lacks
// something. Runtimes ask such questions all the time, and then do without.
func IsProbe(fn ur.Function, code ur.Result) bool {
	lacks := code == ur.ErrUnsupportedEnumeration || code == ur.ErrUnsupportedFeature || code == ur.ErrDeviceNotFound ||
		code == ur.ErrInvalidBinary && fn == ur.FunctionDeviceSelectBinary
	return lacks && !effects.Of(fn).IsCommand() && !slices.Contains(indispensable, fn)
}

// indispensable are the calls other than commands that no runtime can do without.
var indispensable = []ur.Function{
	ur.FunctionBindlessImagesImageAllocateExp, ur.FunctionBindlessImagesSampledImageCreateExp, ur.FunctionBindlessImagesUnsampledImageCreateExp,
}
