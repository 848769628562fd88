package runtimes

import (
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// Aftermath is how a run ended that failed after a fault was injected.
type Aftermath struct {
	// Failed is the entry point that was made to fail.
	Failed ur.Function
	// CalledBySYCL reports whether the SYCL runtime made that call.
	CalledBySYCL bool
	// Aborted is set if SIGABRT ended the program, as it does after an uncaught exception.
	Aborted bool
	// CrashedInProgram is set if there was a memory fault in the program's own code.
	CrashedInProgram bool
	// Findings are those that fail the run.
	Findings []finding.Finding
}

// IsRuntimesDoing reports whether the run failed because of the SYCL runtime. That of
// DPC++ 2025.3 leaks its own objects, drops dependencies, hangs or crashes after most
// faults, whatever the program does.
func (a Aftermath) IsRuntimesDoing() bool {
	uncaught := a.Aborted && !mayBeUncatchable(a.Failed)
	passedOn := isPassedOn(a.Failed) && !a.leaksOnlyCode()
	return a.CalledBySYCL && !passedOn && !uncaught && !a.CrashedInProgram && !slices.ContainsFunc(a.Findings, isAboutPointers)
}

// leaksOnlyCode reports whether there are findings, and all are leaks of programs and kernels. The
// runtime allocates for itself too, as for a device_global, and if that fails it forgets the
// kernel that it was about to launch.
func (a Aftermath) leaksOnlyCode() bool {
	return len(a.Findings) > 0 && !slices.ContainsFunc(a.Findings, func(f finding.Finding) bool {
		return f.Kind != finding.Leak || !misuse.HasObjectOf(f, handles.Program, handles.Kernel)
	})
}

// isPassedOn reports whether the runtime does nothing about a failure but tell the program.
func isPassedOn(fn ur.Function) bool {
	return slices.Contains([]ur.Function{
		ur.FunctionUSMDeviceAlloc, ur.FunctionUSMHostAlloc, ur.FunctionUSMSharedAlloc,
		ur.FunctionVirtualMemReserve, ur.FunctionVirtualMemMap, ur.FunctionPhysicalMemCreate,
		ur.FunctionContextCreate, ur.FunctionQueueCreate, ur.FunctionQueueFinish,
	}, fn)
}

// mayBeUncatchable reports whether the runtime also calls fn from its destructors or threads.
func mayBeUncatchable(fn ur.Function) bool {
	return slices.Contains([]ur.Function{
		ur.FunctionAdapterGet, ur.FunctionDeviceGetGlobalTimestamps,
		ur.FunctionEventGetInfo, ur.FunctionEventWait, ur.FunctionQueueFlush,
	}, fn)
}

// isAboutPointers reports whether a finding names memory that a SYCL program manages itself.
func isAboutPointers(f finding.Finding) bool {
	return misuse.HasObjectOf(f, handles.USM, handles.VirtualMem)
}
