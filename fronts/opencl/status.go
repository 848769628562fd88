package opencl

import (
	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// invalid returns the error for what is not a live object of a kind.
func invalid(kind handles.Kind) cl.Status { return statusOf(ur.InvalidHandle(kind)) }

func statusOf(err error) cl.Status {
	if status, ok := err.(cl.Status); ok || err == nil { //nolint:errorlint // The driver never wraps its own statuses.
		return status
	}
	result := ur.ResultOf(err)
	if int(result) < len(statuses) && statuses[result] != 0 {
		return statuses[result]
	}
	// The results of UR's experimental features are too large for the table.
	switch result {
	case ur.ErrInvalidCommandBufferExp:
		return cl.InvalidCommandBufferKHR
	case ur.ErrInvalidCommandBufferSyncPointExp, ur.ErrInvalidCommandBufferSyncPointWaitListExp:
		return cl.InvalidSyncPointWaitListKHR
	}
	// It is how OpenCL drivers say that the device has failed.
	return cl.OutOfResources
}

var statuses = [...]cl.Status{
	ur.ErrCompilerNotAvailable:         cl.CompilerNotAvailable,
	ur.ErrDeviceNotAvailable:           cl.DeviceNotAvailable,
	ur.ErrDeviceNotFound:               cl.DeviceNotFound,
	ur.ErrDevicePartitionFailed:        cl.DevicePartitionFailed,
	ur.ErrInEventListExecStatus:        cl.ExecStatusErrorForEventsInWaitList,
	ur.ErrInvalidArgument:              cl.InvalidValue,
	ur.ErrInvalidBinary:                cl.InvalidBinary,
	ur.ErrInvalidBufferSize:            cl.InvalidBufferSize,
	ur.ErrInvalidContext:               cl.InvalidContext,
	ur.ErrInvalidDevice:                cl.InvalidDevice,
	ur.ErrInvalidDevicePartitionCount:  cl.InvalidDevicePartitionCount,
	ur.ErrInvalidEnumeration:           cl.InvalidValue,
	ur.ErrInvalidEvent:                 cl.InvalidEvent,
	ur.ErrInvalidEventWaitList:         cl.InvalidEventWaitList,
	ur.ErrInvalidHostPtr:               cl.InvalidHostPtr,
	ur.ErrInvalidImageFormatDescriptor: cl.InvalidImageFormatDescriptor,
	ur.ErrInvalidImageSize:             cl.InvalidImageSize,
	ur.ErrInvalidKernel:                cl.InvalidKernel,
	ur.ErrInvalidKernelArgs:            cl.InvalidKernelArgs,
	ur.ErrInvalidKernelArgumentIndex:   cl.InvalidArgIndex,
	ur.ErrInvalidKernelArgumentSize:    cl.InvalidArgSize,
	ur.ErrInvalidKernelAttributeValue:  cl.InvalidWorkGroupSize,
	ur.ErrInvalidKernelName:            cl.InvalidKernelName,
	ur.ErrInvalidMemObject:             cl.InvalidMemObject,
	ur.ErrInvalidNativeBinary:          cl.InvalidBinary,
	ur.ErrInvalidNullHandle:            cl.InvalidValue,
	ur.ErrInvalidNullPointer:           cl.InvalidValue,
	ur.ErrInvalidOperation:             cl.InvalidOperation,
	ur.ErrInvalidPlatform:              cl.InvalidPlatform,
	ur.ErrInvalidProgram:               cl.InvalidProgram,
	ur.ErrInvalidProgramExecutable:     cl.InvalidProgramExecutable,
	ur.ErrInvalidQueue:                 cl.InvalidCommandQueue,
	ur.ErrInvalidQueueProperties:       cl.InvalidQueueProperties,
	ur.ErrInvalidSampler:               cl.InvalidSampler,
	ur.ErrInvalidSize:                  cl.InvalidValue,
	ur.ErrInvalidSpecID:                cl.InvalidSpecID,
	ur.ErrInvalidUSMSize:               cl.InvalidBufferSize,
	ur.ErrInvalidValue:                 cl.InvalidValue,
	ur.ErrInvalidWorkDimension:         cl.InvalidWorkDimension,
	ur.ErrInvalidWorkGroupSize:         cl.InvalidWorkGroupSize,
	ur.ErrInvalidWorkItemSize:          cl.InvalidWorkItemSize,
	ur.ErrMemObjectAllocationFailure:   cl.MemObjectAllocationFailure,
	ur.ErrMisalignedSubBufferOffset:    cl.MisalignedSubBufferOffset,
	ur.ErrObjectAllocationFailure:      cl.OutOfHostMemory,
	ur.ErrOutOfDeviceMemory:            cl.MemObjectAllocationFailure,
	ur.ErrOutOfHostMemory:              cl.OutOfHostMemory,
	ur.ErrOverlappingRegions:           cl.MemCopyOverlap,
	ur.ErrProfilingInfoNotAvailable:    cl.ProfilingInfoNotAvailable,
	ur.ErrProgramBuildFailure:          cl.BuildProgramFailure,
	ur.ErrProgramLinkFailure:           cl.LinkProgramFailure,
	ur.ErrProgramUnlinked:              cl.InvalidProgramExecutable,
	ur.ErrUnsupportedEnumeration:       cl.InvalidValue,
	ur.ErrUnsupportedFeature:           cl.InvalidOperation,
	ur.ErrUnsupportedImageFormat:       cl.ImageFormatNotSupported,
	ur.ErrUnsupportedSize:              cl.InvalidValue,
}
