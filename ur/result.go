package ur

import (
	"errors"

	"github.com/urmock/urmock/handles"
)

// Error returns the result's C name. A call that succeeds returns nil, never [Success].
func (v Result) Error() string { return v.String() }

// Succeeded reports whether v is [Success], which a hook may return in place of nil.
func (v Result) Succeeded() bool { return v == Success }

// ResultOf returns the code that a C caller would see for err: [Success] for nil,
// the Result that err wraps, the error of its kind for a refused handle, and
// otherwise [ErrUnknown].
func ResultOf(err error) Result {
	if err == nil {
		return Success
	}
	if result, ok := errors.AsType[Result](err); ok {
		return result
	}
	bad, ok := errors.AsType[*handles.Error](err)
	switch {
	case !ok:
		return ErrUnknown
	case errors.Is(bad, handles.ErrNull):
		return ErrInvalidNullHandle
	}
	return InvalidHandle(bad.Want)
}

// InvalidHandle returns the error for a handle that is not a live one of that kind.
func InvalidHandle(kind handles.Kind) Result {
	switch kind {
	case handles.Platform:
		return ErrInvalidPlatform
	case handles.Device:
		return ErrInvalidDevice
	case handles.Context:
		return ErrInvalidContext
	case handles.Queue:
		return ErrInvalidQueue
	case handles.Event:
		return ErrInvalidEvent
	case handles.Mem, handles.USM, handles.PhysicalMem, handles.ExternalMem, handles.ImageMem:
		return ErrInvalidMemObject
	case handles.Sampler:
		return ErrInvalidSampler
	case handles.Program:
		return ErrInvalidProgram
	case handles.Kernel:
		return ErrInvalidKernel
	case handles.CommandBuffer:
		return ErrInvalidCommandBufferExp
	case handles.CommandBufferCommand:
		return ErrInvalidCommandBufferCommandHandleExp
	default:
		return ErrInvalidValue
	}
}
