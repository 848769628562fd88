package model

// What the header does not say about the effects of a call. Keys are as in overrides.go.

// uses says what a call does with the memory behind a parameter, as the name of a constant
// of type effects.Use. Pointers that are released need no entry, and nor does a command's
// only buffer or image.
var uses = map[string]string{
	"pSrc": "Read", "hBufferSrc": "Read", "hImageSrc": "Read", "hSrcMem": "Read",
	"pDst": "Write", "hBufferDst": "Write", "hImageDst": "Write", "hDstMem": "Write",

	"urEnqueueMemImageCopyToBufferExt.hImage":    "Read",
	"urEnqueueMemImageCopyToBufferExt.hBuffer":   "Write",
	"urEnqueueMemImageCopyFromBufferExt.hImage":  "Write",
	"urEnqueueMemImageCopyFromBufferExt.hBuffer": "Read",

	"urMemBufferCreate.pProperties": "Read",
	"urMemImageCreate.pHost":        "Read",
	// The last release may copy the contents back to the host pointer.
	"urMemRelease.hMem": "Read",

	"urMemoryExportExportMemoryHandleExp.pMem":          "Name",
	"urMemoryExportExportMemoryHandleExp.pMemHandleRet": "Write",

	"urEnqueueUSMFill.pMem":                   "Fill",
	"urEnqueueUSMFillBytesExt.pMem":           "Fill",
	"urEnqueueUSMFillTimesExt.pMem":           "Fill",
	"urEnqueueMemImageFillExt.hImage":         "Fill",
	"urEnqueueUSMFill2D.pMem":                 "Fill",
	"urCommandBufferAppendUSMFillExp.pMemory": "Fill",

	"urEnqueueUSMPrefetch.pMem":                   "Hint",
	"urEnqueueUSMMapExt.pMem":                     "Hint",
	"urEnqueueUSMAdvise.pMem":                     "Hint",
	"urCommandBufferAppendUSMPrefetchExp.pMemory": "Hint",
	"urCommandBufferAppendUSMAdviseExp.pMemory":   "Hint",

	"urKernelSetArgPointer.pArgValue":                          "Bind",
	"urKernelSetArgMemObj.hArgValue":                           "Bind",
	"urCommandBufferUpdateKernelLaunchExp.pUpdateKernelLaunch": "Bind",

	"urKernelGetSuggestedLocalWorkSizeWithArgs.pArgs":    "Bind",
	"urEnqueueKernelLaunchWithArgsExp.pArgs":             "Bind",
	"urCommandBufferAppendKernelLaunchWithArgsExp.pArgs": "Bind",

	"urUSMHostAllocRegisterExp.pHostMem":   "Pin",
	"urUSMHostAllocUnregisterExp.pHostMem": "Detach",

	"urIPCGetMemHandleExp.pMem":                      "Name",
	"urIPCPutMemHandleExp.pIPCMemHandleData":         "Name",
	"urIPCPutPhysMemHandleExp.pIPCPhysMemHandleData": "Name",
	"urIPCPutEventHandleExp.pIPCEventHandleData":     "Name",

	"urEnqueueMemUnmap.pMappedPtr": "Unmap",
	"urUSMImportExp.pMem":          "Pin",
	"urEnqueueUSMUnmapExt.pMem":    "Detach",
	"urUSMReleaseExp.pMem":         "Detach",
	"urVirtualMemUnmap.pStart":     "Detach",

	"urUSMGetMemAllocInfo.pMem":     "Name",
	"urUSMGetAllocationExt.pMem":    "Name",
	"urUSMEndUseExt.pMem":           "Name",
	"urUSMRequireMapsExt.pMem":      "Name",
	"urUSMSetResidentExt.pMem":      "Name",
	"urUSMMarkAllocatedExt.pMem":    "Name",
	"urUSMMarkFreedExt.pMem":        "Name",
	"urUSMMarkFreedOnQueueExt.pMem": "Name",
	"urUSMMarkFreshExt.pMem":        "Name",
	"urUSMSetNameExt.pMem":          "Name",
	"urVirtualMemReserve.pStart":    "Name",
	"urVirtualMemMap.pStart":        "Name",
	"urVirtualMemSetAccess.pStart":  "Name",
	"urVirtualMemGetInfo.pStart":    "Name",
}

// allocations describes the pointer that an entry point returns.
var allocations = map[string]struct {
	// kind is the name of a constant of type effects.Kind.
	kind   string
	onHost bool
	// factors are the parameters whose product is the size, if that is not "size".
	factors string
	freedBy string
}{
	"urUSMDeviceAlloc":           {kind: "USM", freedBy: "urUSMFree"},
	"urUSMHostAlloc":             {kind: "USM", freedBy: "urUSMFree", onHost: true},
	"urUSMSharedAlloc":           {kind: "USM", freedBy: "urUSMFree", onHost: true},
	"urUSMPitchedAllocExp":       {kind: "USM", freedBy: "urUSMFree", factors: "pResultPitch height"},
	"urEnqueueUSMDeviceAllocExp": {kind: "USM", freedBy: "urEnqueueUSMFreeExp"},
	"urEnqueueUSMHostAllocExp":   {kind: "USM", freedBy: "urEnqueueUSMFreeExp", onHost: true},
	"urEnqueueUSMSharedAllocExp": {kind: "USM", freedBy: "urEnqueueUSMFreeExp", onHost: true},

	"urMemoryExportAllocExportableMemoryExp":     {kind: "USM", freedBy: "urMemoryExportFreeExportableMemoryExp"},
	"urBindlessImagesMapExternalLinearMemoryExp": {kind: "USM", freedBy: "urBindlessImagesFreeMappedLinearMemoryExp"},

	"urIPCOpenMemHandleExp":    {kind: "USM", freedBy: "urIPCCloseMemHandleExp"},
	"urIPCGetMemHandleExp":     {kind: "Token", onHost: true, factors: "pIPCMemHandleDataSizeRet"},
	"urIPCGetPhysMemHandleExp": {kind: "Token", onHost: true, factors: "pIPCPhysMemHandleDataSizeRet"},
	"urIPCGetEventHandleExp":   {kind: "Token", onHost: true, factors: "pIPCEventHandleDataSizeRet"},

	"urVirtualMemReserve":               {kind: "Reservation", freedBy: "urVirtualMemFree"},
	"urEnqueueMemBufferMap":             {kind: "Mapping", onHost: true},
	"urEnqueueMemImageMapExt":           {kind: "Mapping", onHost: true, factors: "pSize"},
	"urProgramGetGlobalVariablePointer": {kind: "Global", factors: "pGlobalVariableSizeRet"},
	"urProgramGetFunctionPointer":       {kind: "Code"},
}

// blocking lists the parameters that ask a call to return only once its command has run.
var blocking = []string{"blocking", "blockingRead", "blockingWrite", "blockingMap"}

// hostPointerFlags lists the flags in which USE_HOST_POINTER makes a new object keep host memory.
var hostPointerFlags = []string{"urMemBufferCreate.flags", "urMemImageCreate.flags"}

// waits lists the entry points that do nothing but wait for commands.
var waits = []string{"urQueueFinish", "urEventWait", "urDeviceWaitExp"}

// runsKernels lists the commands that run the program's own code, which may follow any pointer.
var runsKernels = []string{
	"urEnqueueKernelLaunch", "urEnqueueKernelLaunchWithArgsExp", "urEnqueueCommandBufferExp", "urEnqueueGraphExp",
	"urEnqueueNativeCommandExp", "urEnqueueHostTaskExp",
}
