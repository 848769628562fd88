package launcher

import (
	"slices"
	"strings"
	"syscall"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// isRuntimes reports whether a run that failed after a fault in fn did so because of
// the SYCL runtime. That of DPC++ 2025.3 leaks its own objects, drops dependencies,
// hangs or crashes after most faults, whatever the program does.
func isRuntimes(v *Verdict, fn ur.Function) bool {
	bySYCL := slices.ContainsFunc(v.Processes, func(p *Process) bool { return p.injectedIntoSYCL })
	uncaught := v.Signal == syscall.SIGABRT.String() && !mayBeUncatchable(fn)
	crashedItself := slices.ContainsFunc(v.Processes, func(p *Process) bool { return p.crashedItself })
	return bySYCL && !isPassedOn(fn) && !uncaught && !crashedItself && !slices.ContainsFunc(v.Failures(), isAboutPointers)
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
func isAboutPointers(f Finding) bool {
	return strings.Contains(f.Message, handles.USM.String()+"#") || strings.Contains(f.Message, handles.VirtualMem.String()+"#")
}
