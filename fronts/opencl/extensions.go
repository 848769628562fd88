package opencl

import (
	"slices"
	"strings"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/internal/compute/clc"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// isModelled reports whether the driver and the simulator serve an extension.
func isModelled(extension string) bool {
	return slices.Contains(hostExtensions(), extension) || slices.Contains(clc.Extensions(), extension)
}

// served returns those of a profile's extensions that a program can rely on here. Where a
// query reports the same capability as an extension, the query decides, so that the two agree.
func (d *Driver) served(h ur.Device, listed string) []string {
	names := slices.DeleteFunc(strings.Fields(listed), func(name string) bool { return !isModelled(name) })
	implied := []string{"cl_khr_fp16", "cl_khr_fp64"}
	if d.callerNeedsHostExtensions() {
		implied = slices.Concat(implied, hostExtensions(), []string{commandBuffers, "cl_intel_required_subgroup_size"})
	}
	for _, name := range implied {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !d.canServe(h, name) })
}

func (d *Driver) extensions(h ur.Device) []string {
	return d.served(h, ask(d, h, info.DeviceExtensions))
}

// features returns the optional parts of OpenCL C 3.0 that a device has.
func (d *Driver) features(h ur.Device) []string {
	extensions, images := d.extensions(h), ask(d, h, info.DeviceImageSupport)
	able := atomics(ask(d, h, info.DeviceAtomicMemoryOrderCapabilities), ask(d, h, info.DeviceAtomicMemoryScopeCapabilities))
	var names []string
	for _, feature := range []struct {
		name string
		has  bool
	}{
		{"int64", true},
		{"generic_address_space", true},
		{"program_scope_global_variables", true},
		{"work_group_collective_functions", true},
		{"subgroups", ask(d, h, info.DeviceMaxNumSubGroups) > 0},
		{"fp64", slices.Contains(extensions, "cl_khr_fp64")},
		{"images", images},
		{"3d_image_writes", slices.Contains(extensions, "cl_khr_3d_image_writes")},
		{"read_write_images", images && ask(d, h, info.DeviceMaxReadWriteImageArgs) > 0},
		{"atomic_order_acq_rel", able&cl.DeviceAtomicOrderAcqRel != 0},
		{"atomic_order_seq_cst", able&cl.DeviceAtomicOrderSeqCst != 0},
		{"atomic_scope_device", able&cl.DeviceAtomicScopeDevice != 0},
		{"atomic_scope_all_devices", able&cl.DeviceAtomicScopeAllDevices != 0},
	} {
		if feature.has {
			names = append(names, "__opencl_c_"+feature.name)
		}
	}
	single, double := floatAtomics(extensions)
	return slices.Concat(names, when(single, clc.FloatAtomicFeatures("fp32")), when(double, clc.FloatAtomicFeatures("fp64")))
}

// The queries of cl_ext_float_atomics, and their bits for addition, minimum and maximum in
// global and local memory.
const (
	singleFPAtomicCapabilities = 0x4231
	doubleFPAtomicCapabilities = 0x4232
	halfFPAtomicCapabilities   = 0x4233

	fpAtomicArithmetic uint64 = 1<<1 | 1<<2 | 1<<17 | 1<<18
)

// floatAtomics reports which types have the functions of cl_ext_float_atomics.
func floatAtomics(extensions []string) (single, double bool) {
	has := func(name string) bool { return slices.Contains(extensions, name) }
	single = has("cl_ext_float_atomics")
	return single, single && has("cl_khr_fp64") && has("cl_khr_int64_base_atomics") && has("cl_khr_int64_extended_atomics")
}

func (d *Driver) floatAtomicCapabilities(h ur.Device, name uint32) (answer, error) {
	single, double := floatAtomics(d.extensions(h))
	if !single {
		return nil, cl.InvalidValue
	}
	return value(when(name == singleFPAtomicCapabilities || name == doubleFPAtomicCapabilities && double, fpAtomicArithmetic))
}

// target describes a device to the compiler.
func (d *Driver) target(h ur.Device) *clc.Target {
	_, major, minor := parseVersion(ask(d, h, info.DeviceVersion))
	return &clc.Target{
		Version:    int(100*major + 10*minor),
		Embedded:   ask(d, h, info.DeviceProfile) == "EMBEDDED_PROFILE",
		Extensions: d.extensions(h),
		Features:   d.features(h),
		Unmodelled: d.unmodelled(h),
	}
}
