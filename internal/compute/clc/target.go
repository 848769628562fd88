package clc

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
)

// Target is what a device offers a program in OpenCL C. Macros and built-in functions
// exist for that, and for nothing else.
type Target struct {
	// Version is the value of __OPENCL_VERSION__, such as 300.
	Version int
	// Embedded is set for a device of OpenCL's embedded profile.
	Embedded bool
	// Extensions are those that the device lists, and Features the optional parts of
	// OpenCL C 3.0 that it has, such as "__opencl_c_images".
	Extensions, Features []string
	// Unmodelled are the extensions that the real device has and the simulated one lacks.
	Unmodelled []string
}

// Extensions returns the extensions of OpenCL C that the simulator can run.
func Extensions() []string {
	return []string{
		"cl_khr_byte_addressable_store", "cl_khr_fp16", "cl_khr_fp64", "cl_khr_3d_image_writes", "cl_khr_extended_bit_ops",
		"cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
		"cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics",
		"cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics", "cl_ext_float_atomics",
		"cl_khr_subgroups", "cl_khr_subgroup_extended_types", "cl_khr_subgroup_non_uniform_vote", "cl_khr_subgroup_ballot",
		"cl_khr_subgroup_non_uniform_arithmetic", "cl_khr_subgroup_shuffle", "cl_khr_subgroup_shuffle_relative",
		"cl_khr_subgroup_clustered_reduce", "cl_intel_subgroups", "cl_intel_required_subgroup_size",
	}
}

// FloatAtomicFeatures returns the features that cl_ext_float_atomics brings for a type
// such as "fp32".
func FloatAtomicFeatures(kind string) (features []string) {
	for _, operation := range []string{"global_atomic_add", "local_atomic_add", "global_atomic_min_max", "local_atomic_min_max"} {
		features = append(features, "__opencl_c_ext_"+kind+"_"+operation)
	}
	return features
}

// simulator returns the target that has all that the simulator can run.
func simulator() *Target {
	return &Target{Version: 300, Extensions: Extensions(), Features: slices.Concat([]string{
		"__opencl_c_int64", "__opencl_c_fp64", "__opencl_c_generic_address_space", "__opencl_c_program_scope_global_variables",
		"__opencl_c_work_group_collective_functions", "__opencl_c_subgroups",
		"__opencl_c_images", "__opencl_c_3d_image_writes", "__opencl_c_read_write_images",
		"__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst",
		"__opencl_c_atomic_scope_device", "__opencl_c_atomic_scope_all_devices",
	}, FloatAtomicFeatures("fp32"), FloatAtomicFeatures("fp64"))}
}

const standardOption = "-cl-std="

// dialect is a version of the language on a target.
type dialect struct {
	*Target
	// standard is the value of -cl-std.
	standard string
}

// dialects returns those that the source may be written in.
func (s Source) dialects() []dialect {
	target := s.Target
	if target == nil {
		target = simulator()
	}
	switch standard, chosen := s.option(standardOption); {
	case chosen:
		return []dialect{{target, standard}}
	case s.Target == nil:
		return []dialect{{target, "CL1.2"}, {target, "CL3.0"}}
	}
	return []dialect{{target, "CL1.2"}}
}

// arguments returns the options that make clang take the dialect. Left alone, it
// assumes that a SPIR device has every extension that it knows of.
func (d dialect) arguments() []string {
	// These are switched on by a pragma, and ask nothing of the device.
	const clangsOwn = "+__cl_clang_bitfields,+__cl_clang_function_pointers,+__cl_clang_non_portable_kernel_param_types,+__cl_clang_variadic_functions"
	names := d.Extensions
	if !strings.HasPrefix(strings.ToUpper(d.standard), "CL1") {
		names = slices.Concat(names, d.Features)
	}
	arguments := []string{
		standardOption + d.standard, fmt.Sprintf("-D__OPENCL_VERSION__=%d", d.Version),
		"-Xclang", "-cl-ext=" + strings.Join(append([]string{"-all," + clangsOwn}, names...), ",+"),
		// Clang's header defines more macros where it sees this one, which the prelude restores.
		"-U__SPIR__",
	}
	for _, name := range names {
		arguments = append(arguments, "-D"+name+"=1")
	}
	// Drivers give an inline function a definition of its own, as C++ does anyway.
	if !strings.Contains(d.standard, "++") {
		arguments = append(arguments, "-fgnu89-inline")
	}
	if d.Embedded {
		arguments = append(arguments, "-D__EMBEDDED_PROFILE__=1")
	}
	return arguments
}

// intelSubGroups declares the functions of cl_intel_subgroups, which clang's table lacks.
//
//go:embed intel_subgroups.cl
var intelSubGroups string

// prelude returns the text between clang's header and the source.
func (d dialect) prelude() string {
	var text strings.Builder
	text.WriteString("#line 1 \"<built-in>\"\n#define __SPIR__ 1\n")
	// In OpenCL C 2.0 the header defines these whatever the device.
	for _, feature := range []string{
		"__opencl_c_pipes", "__opencl_c_device_enqueue", "__opencl_c_images", "__opencl_c_read_write_images",
		"__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst", "__opencl_c_atomic_scope_device", "__opencl_c_atomic_scope_all_devices",
	} {
		if !slices.Contains(d.Features, feature) {
			fmt.Fprintf(&text, "#undef %s\n", feature)
		}
	}
	if !slices.Contains(d.Features, "__opencl_c_images") {
		text.WriteString("#undef __IMAGE_SUPPORT__\n")
	}
	// This makes an extension known to clang, which otherwise warns when the source enables it.
	for _, name := range d.Extensions {
		fmt.Fprintf(&text, "#pragma OPENCL EXTENSION %[1]s : begin\n#pragma OPENCL EXTENSION %[1]s : end\n", name)
	}
	// Before 2.0 it still warns of cl_khr_subgroups, which -Werror must not make a refusal.
	text.WriteString("#pragma clang diagnostic warning \"-Wignored-pragmas\"\n")
	if slices.Contains(d.Extensions, "cl_intel_subgroups") {
		text.WriteString(intelSubGroups)
	}
	return text.String()
}
