package ze

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// Result is ze_result_t. Success is a nil error.
type Result uint32 //nolint:errname // It is C's name.

// The results other than success. NotReady is a status, not a failure.
const (
	NotReady Result = 1 //nolint:errname // It is C's name.

	ErrDeviceLost            Result = 0x70000001
	ErrOutOfHostMemory       Result = 0x70000002
	ErrOutOfDeviceMemory     Result = 0x70000003
	ErrModuleBuildFailure    Result = 0x70000004
	ErrModuleLinkFailure     Result = 0x70000005
	ErrDeviceRequiresReset   Result = 0x70000006
	ErrDeviceInLowPowerState Result = 0x70000007

	ErrInsufficientPermissions Result = 0x70010000
	ErrNotAvailable            Result = 0x70010001

	ErrUninitialized                Result = 0x78000001
	ErrUnsupportedVersion           Result = 0x78000002
	ErrUnsupportedFeature           Result = 0x78000003
	ErrInvalidArgument              Result = 0x78000004
	ErrInvalidNullHandle            Result = 0x78000005
	ErrHandleObjectInUse            Result = 0x78000006
	ErrInvalidNullPointer           Result = 0x78000007
	ErrInvalidSize                  Result = 0x78000008
	ErrUnsupportedSize              Result = 0x78000009
	ErrUnsupportedAlignment         Result = 0x7800000a
	ErrInvalidSynchronizationObject Result = 0x7800000b
	ErrInvalidEnumeration           Result = 0x7800000c
	ErrUnsupportedEnumeration       Result = 0x7800000d
	ErrUnsupportedImageFormat       Result = 0x7800000e
	ErrInvalidNativeBinary          Result = 0x7800000f
	ErrInvalidGlobalName            Result = 0x78000010
	ErrInvalidKernelName            Result = 0x78000011
	ErrInvalidGroupSizeDimension    Result = 0x78000013
	ErrInvalidGlobalWidthDimension  Result = 0x78000014
	ErrInvalidKernelArgumentIndex   Result = 0x78000015
	ErrInvalidKernelArgumentSize    Result = 0x78000016
	ErrInvalidModuleUnlinked        Result = 0x78000018
	ErrInvalidCommandListType       Result = 0x78000019
	ErrOverlappingRegions           Result = 0x7800001a

	ErrUnknown Result = 0x7ffffffe
)

// results has each result's name, and the UR errors that become it.
var results = [...]struct {
	result Result
	name   string
	from   []ur.Result
}{
	{ErrDeviceLost, "DEVICE_LOST", []ur.Result{ur.ErrDeviceLost, ur.ErrInEventListExecStatus}},
	{ErrOutOfHostMemory, "OUT_OF_HOST_MEMORY", []ur.Result{ur.ErrOutOfHostMemory}},
	{ErrOutOfDeviceMemory, "OUT_OF_DEVICE_MEMORY", []ur.Result{ur.ErrOutOfDeviceMemory, ur.ErrOutOfResources, ur.ErrMemObjectAllocationFailure}},
	{ErrModuleBuildFailure, "MODULE_BUILD_FAILURE", []ur.Result{ur.ErrProgramBuildFailure}},
	{ErrModuleLinkFailure, "MODULE_LINK_FAILURE", []ur.Result{ur.ErrProgramLinkFailure}},
	{ErrDeviceRequiresReset, "DEVICE_REQUIRES_RESET", []ur.Result{ur.ErrDeviceRequiresReset}},
	{ErrDeviceInLowPowerState, "DEVICE_IN_LOW_POWER_STATE", []ur.Result{ur.ErrDeviceInLowPowerState}},
	{ErrInsufficientPermissions, "INSUFFICIENT_PERMISSIONS", nil},
	{ErrNotAvailable, "NOT_AVAILABLE", []ur.Result{ur.ErrDeviceNotAvailable, ur.ErrProfilingInfoNotAvailable}},
	{ErrUninitialized, "UNINITIALIZED", []ur.Result{ur.ErrUninitialized}},
	{ErrUnsupportedVersion, "UNSUPPORTED_VERSION", []ur.Result{ur.ErrUnsupportedVersion}},
	{ErrUnsupportedFeature, "UNSUPPORTED_FEATURE", []ur.Result{ur.ErrUnsupportedFeature}},
	{ErrInvalidArgument, "INVALID_ARGUMENT", nil},
	{ErrInvalidNullHandle, "INVALID_NULL_HANDLE", []ur.Result{ur.ErrInvalidNullHandle}},
	{ErrHandleObjectInUse, "HANDLE_OBJECT_IN_USE", []ur.Result{ur.ErrHandleObjectInUse}},
	{ErrInvalidNullPointer, "INVALID_NULL_POINTER", []ur.Result{ur.ErrInvalidNullPointer}},
	{ErrInvalidSize, "INVALID_SIZE", []ur.Result{ur.ErrInvalidSize}},
	{ErrUnsupportedSize, "UNSUPPORTED_SIZE", []ur.Result{ur.ErrUnsupportedSize, ur.ErrInvalidUSMSize, ur.ErrInvalidImageSize}},
	{ErrUnsupportedAlignment, "UNSUPPORTED_ALIGNMENT", []ur.Result{ur.ErrUnsupportedAlignment}},
	{ErrInvalidSynchronizationObject, "INVALID_SYNCHRONIZATION_OBJECT", []ur.Result{ur.ErrInvalidSynchronizationObject}},
	{ErrInvalidEnumeration, "INVALID_ENUMERATION", []ur.Result{ur.ErrInvalidEnumeration}},
	{ErrUnsupportedEnumeration, "UNSUPPORTED_ENUMERATION", []ur.Result{ur.ErrUnsupportedEnumeration}},
	{ErrUnsupportedImageFormat, "UNSUPPORTED_IMAGE_FORMAT", []ur.Result{ur.ErrUnsupportedImageFormat}},
	{ErrInvalidNativeBinary, "INVALID_NATIVE_BINARY", []ur.Result{ur.ErrInvalidNativeBinary, ur.ErrInvalidBinary}},
	{ErrInvalidGlobalName, "INVALID_GLOBAL_NAME", []ur.Result{ur.ErrInvalidGlobalName}},
	{ErrInvalidKernelName, "INVALID_KERNEL_NAME", []ur.Result{ur.ErrInvalidKernelName}},
	{ErrInvalidGroupSizeDimension, "INVALID_GROUP_SIZE_DIMENSION", []ur.Result{ur.ErrInvalidGroupSizeDimension, ur.ErrInvalidWorkGroupSize, ur.ErrInvalidWorkItemSize}},
	{ErrInvalidGlobalWidthDimension, "INVALID_GLOBAL_WIDTH_DIMENSION", []ur.Result{ur.ErrInvalidGlobalWidthDimension}},
	{ErrInvalidKernelArgumentIndex, "INVALID_KERNEL_ARGUMENT_INDEX", []ur.Result{ur.ErrInvalidKernelArgumentIndex}},
	{ErrInvalidKernelArgumentSize, "INVALID_KERNEL_ARGUMENT_SIZE", []ur.Result{ur.ErrInvalidKernelArgumentSize}},
	{ErrInvalidModuleUnlinked, "INVALID_MODULE_UNLINKED", []ur.Result{ur.ErrProgramUnlinked, ur.ErrInvalidProgramExecutable}},
	{ErrInvalidCommandListType, "INVALID_COMMAND_LIST_TYPE", nil},
	{ErrOverlappingRegions, "OVERLAPPING_REGIONS", []ur.Result{ur.ErrOverlappingRegions}},
	{ErrUnknown, "UNKNOWN", []ur.Result{ur.ErrUnknown, ur.ErrAdapterSpecific}},
}

// Error returns the result's name in C.
func (r Result) Error() string {
	switch r {
	case 0:
		return "ZE_RESULT_SUCCESS"
	case NotReady:
		return "ZE_RESULT_NOT_READY"
	}
	for _, known := range results {
		if known.result == r {
			return "ZE_RESULT_ERROR_" + known.name
		}
	}
	return fmt.Sprintf("ze_result_t(%#x)", uint32(r))
}

// ResultOf returns the code that a C caller would see for err: zero for nil, the
// Result that it wraps, or else the counterpart of its UR error.
func ResultOf(err error) Result {
	if result, ok := errors.AsType[Result](err); ok || err == nil {
		return result
	}
	cause := ur.ResultOf(err)
	for _, known := range results {
		if slices.Contains(known.from, cause) {
			return known.result
		}
	}
	// The rest of UR's errors each name a kind of argument.
	return ErrInvalidArgument
}

// invocation is a call whose handles may be refused.
type invocation struct{ Params }

func (i invocation) String() string { return i.Function() }

// Releases reports whether the header marks one of the entry point's parameters as released.
func (i invocation) Releases() bool {
	_, releases := i.Params.(interface{ releases() })
	return releases
}

// conclude returns the error of a call to which the back end answered err, and
// reports a handle that it refused.
func (b *backend) conclude(call Params, err error) error {
	if err == nil {
		return nil
	}
	return ResultOf(misuse.Refuse(b.ur.Report, invocation{call}, err))
}
