package opencl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func (d *Driver) platforms() ([]ur.Platform, error) {
	adapters, err := d.adapters()
	if err != nil {
		return nil, err
	}
	platforms, err := front.PlatformsOf(d.mock, adapters)
	if err == nil && len(platforms) == 0 {
		err = cl.PlatformNotFoundKHR
	}
	return platforms, err
}

// platformOr returns the platform that was given, or else the first.
func (d *Driver) platformOr(given ur.Platform) (ur.Platform, error) {
	if given != 0 {
		return given, nil
	}
	platforms, err := d.platforms()
	if err != nil {
		return 0, err
	}
	return platforms[0], nil
}

func (d *Driver) getPlatformIDs(r outputList) error {
	if !r.usable() {
		return cl.InvalidValue
	}
	platforms, err := d.platforms()
	listObjects(d, r, platforms)
	return err
}

const platformExtensions = "cl_khr_icd cl_khr_il_program"

func (d *Driver) getPlatformInfo(given optional[ur.Platform], name uint32) (answer, error) {
	h, err := d.platformOr(given.handle)
	if err != nil {
		return nil, err
	}
	switch name {
	case cl.PlatformProfile:
		return forward(d, h, info.PlatformProfile)
	case cl.PlatformName:
		return forward(d, h, info.PlatformName)
	case cl.PlatformVendor:
		return forward(d, h, info.PlatformVendorName)
	case cl.PlatformVersion:
		return convert(d, h, info.PlatformVersion, versionText)
	case cl.PlatformNumericVersion:
		return convert(d, h, info.PlatformVersion, versionNumber)
	case cl.PlatformExtensions:
		return text(platformExtensions)
	case cl.PlatformExtensionsWithVersion:
		return array(versioned(version(1, 0), strings.Fields(platformExtensions)...))
	case cl.PlatformHostTimerResolution:
		return value(uint64(1))
	case cl.PlatformIcdSuffixKHR:
		return text("URMOCK")
	}
	return nil, cl.InvalidValue
}

// parseVersion returns the version that a profile gives if that is one of OpenCL,
// and otherwise this driver's.
func parseVersion(given string) (whole string, major, minor uint32) {
	if _, err := fmt.Sscanf(given, "OpenCL %d.%d", &major, &minor); err == nil {
		return given, major, minor
	}
	return "OpenCL 3.0 urmock", 3, 0
}

func versionText(given string) (answer, error) {
	whole, _, _ := parseVersion(given)
	return text(whole)
}

func versionNumber(given string) (answer, error) {
	_, major, minor := parseVersion(given)
	return value(version(major, minor))
}

func (*Driver) unloadCompiler() error                    { return nil }
func (*Driver) unloadPlatformCompiler(ur.Platform) error { return nil }

// promoted has the core function that does the work of an extension's.
var promoted = map[string]string{
	"clIcdGetPlatformIDsKHR":                "clGetPlatformIDs",
	"clCreateProgramWithILKHR":              "clCreateProgramWithIL",
	"clGetKernelSubGroupInfoKHR":            "clGetKernelSubGroupInfo",
	"clCreateCommandQueueWithPropertiesKHR": "clCreateCommandQueueWithProperties",
}

func (d *Driver) getExtensionFunctionAddress(name uintptr) uintptr {
	wanted := cabi.String(name)
	slot := d.slotOf(cmp.Or(promoted[wanted], wanted))
	isWithheld := slices.Contains(claimsBehind(wanted), commandBuffers) && !d.callerNeedsHostExtensions()
	if promoted[wanted] == "" && slot < coreSlots || isWithheld {
		d.reportIfOffered(misuse.Call(wanted), wanted)
		return 0
	}
	if d.config.Dispatch == 0 {
		return 0
	}
	return cabi.Slice[uintptr](d.config.Dispatch, Slots)[slot]
}

func (d *Driver) getExtensionFunctionAddressForPlatform(_, name uintptr) uintptr {
	return d.getExtensionFunctionAddress(name)
}
