package hsa

import (
	"errors"
	"fmt"

	"github.com/urmock/urmock/ur"
)

// Status is hsa_status_t. Success is a nil error.
type Status uint32 //nolint:errname // It is C's name.

// The statuses that this package returns. InfoBreak ends a walk and is no failure.
const (
	InfoBreak          Status = 0x1 //nolint:errname // It is C's name.
	Err                Status = 0x1000
	ErrInvalidArgument Status = 0x1001
	ErrInvalidAgent    Status = 0x1004
	ErrOutOfResources  Status = 0x1008
	ErrNotInitialized  Status = 0x100B
	ErrInvalidISA      Status = 0x100F
	ErrInvalidISAName  Status = 0x1017

	ErrInvalidMemoryPool Status = 40
)

var statuses = [...]struct {
	status        Status
	name, meaning string
}{
	{0, "SUCCESS", "The call succeeded."},
	{InfoBreak, "INFO_BREAK", "A callback ended the walk early."},
	{Err, "ERROR", "The call failed, or the simulator does not cover it."},
	{ErrInvalidArgument, "ERROR_INVALID_ARGUMENT", "An argument is wrong."},
	{0x1002, "ERROR_INVALID_QUEUE_CREATION", "No such queue can be made."},
	{0x1003, "ERROR_INVALID_ALLOCATION", "No such allocation can be made."},
	{ErrInvalidAgent, "ERROR_INVALID_AGENT", "There is no such agent."},
	{0x1005, "ERROR_INVALID_REGION", "There is no such region."},
	{0x1006, "ERROR_INVALID_SIGNAL", "There is no such signal."},
	{0x1007, "ERROR_INVALID_QUEUE", "There is no such queue."},
	{ErrOutOfResources, "ERROR_OUT_OF_RESOURCES", "Memory or another resource ran out."},
	{0x1009, "ERROR_INVALID_PACKET_FORMAT", "A packet is malformed."},
	{0x100A, "ERROR_RESOURCE_FREE", "A resource could not be freed."},
	{ErrNotInitialized, "ERROR_NOT_INITIALIZED", "hsa_init has not been called, or has been undone."},
	{0x100C, "ERROR_REFCOUNT_OVERFLOW", "An object has too many references."},
	{0x100D, "ERROR_INCOMPATIBLE_ARGUMENTS", "The arguments do not go together."},
	{0x100E, "ERROR_INVALID_INDEX", "An index is out of range."},
	{ErrInvalidISA, "ERROR_INVALID_ISA", "There is no such ISA."},
	{0x1010, "ERROR_INVALID_CODE_OBJECT", "There is no such code object."},
	{0x1011, "ERROR_INVALID_EXECUTABLE", "There is no such executable."},
	{0x1012, "ERROR_FROZEN_EXECUTABLE", "The executable can no longer change."},
	{0x1013, "ERROR_INVALID_SYMBOL_NAME", "No symbol has that name."},
	{0x1014, "ERROR_VARIABLE_ALREADY_DEFINED", "The variable has a definition already."},
	{0x1015, "ERROR_VARIABLE_UNDEFINED", "The variable has no definition."},
	{0x1016, "ERROR_EXCEPTION", "A kernel raised a hardware exception."},
	{ErrInvalidISAName, "ERROR_INVALID_ISA_NAME", "No ISA has that name."},
	{0x1018, "ERROR_INVALID_CODE_SYMBOL", "The code object has no such symbol."},
	{0x1019, "ERROR_INVALID_EXECUTABLE_SYMBOL", "The executable has no such symbol."},
	{0x1020, "ERROR_INVALID_FILE", "The file cannot be used."},
	{0x1021, "ERROR_INVALID_CODE_OBJECT_READER", "There is no such reader."},
	{0x1022, "ERROR_INVALID_CACHE", "There is no such cache."},
	{0x1023, "ERROR_INVALID_WAVEFRONT", "There is no such wavefront."},
	{0x1024, "ERROR_INVALID_SIGNAL_GROUP", "There is no such signal group."},
	{0x1025, "ERROR_INVALID_RUNTIME_STATE", "The runtime can no longer be configured."},
	{0x1026, "ERROR_FATAL", "The process cannot go on."},
	{ErrInvalidMemoryPool, "ERROR_INVALID_MEMORY_POOL", "There is no such memory pool."},
	{41, "ERROR_MEMORY_APERTURE_VIOLATION", "An agent reached outside the addresses that it may use."},
	{42, "ERROR_ILLEGAL_INSTRUCTION", "An agent met an instruction that it lacks."},
	{43, "ERROR_MEMORY_FAULT", "An agent touched memory that it may not."},
}

func (s Status) describe() (name, meaning string, known bool) {
	for _, entry := range statuses {
		if entry.status == s {
			return "HSA_STATUS_" + entry.name, entry.meaning, true
		}
	}
	return fmt.Sprintf("hsa_status_t(%#x)", uint32(s)), "", false
}

// Error returns the status's name in C.
func (s Status) Error() string {
	name, _, _ := s.describe()
	return name
}

// StatusOf returns the code that a C caller would see for err: zero for nil, the Status
// that it wraps, or else the nearest to its UR error.
func StatusOf(err error) Status {
	if status, ok := errors.AsType[Status](err); ok || err == nil {
		return status
	}
	switch ur.ResultOf(err) {
	case ur.ErrOutOfHostMemory, ur.ErrOutOfDeviceMemory, ur.ErrOutOfResources:
		return ErrOutOfResources
	case ur.ErrUninitialized:
		return ErrNotInitialized
	case ur.ErrInvalidHostPtr:
		return ErrInvalidArgument
	}
	return Err
}

// StatusString works without Init, so that a failure of Init can be described.
func (*backend) StatusString(status Status) (string, error) {
	name, meaning, known := status.describe()
	if !known {
		return "", ErrInvalidArgument
	}
	return name + ": " + meaning, nil
}
