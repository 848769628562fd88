package model

import "slices"

// What the header leaves unmarked, or marks in a way that does not read as Go.
// A key is "owner.name", or a bare name for every owner.

// counts names the parameter or field that holds the length of an array.
var counts = map[string]string{
	"pBinaries":          "NumBinaries",
	"pIL":                "length",
	"pPattern":           "patternSize",
	"pPropValue":         "propSize",
	"pSpecConstants":     "count",
	"pSyncPointWaitList": "numSyncPointsInWaitList",
	"pGlobalWorkOffset":  "workDim",
	"pGlobalWorkSize":    "workDim",
	"pLocalWorkSize":     "workDim",

	"urKernelGetSuggestedLocalWorkSize.pGlobalWorkOffset":       "numWorkDim",
	"urKernelGetSuggestedLocalWorkSize.pGlobalWorkSize":         "numWorkDim",
	"urKernelGetSuggestedLocalWorkSize.pSuggestedLocalWorkSize": "numWorkDim",

	"urKernelGetSuggestedLocalWorkSizeWithArgs.pGlobalWorkOffset":       "numWorkDim",
	"urKernelGetSuggestedLocalWorkSizeWithArgs.pGlobalWorkSize":         "numWorkDim",
	"urKernelGetSuggestedLocalWorkSizeWithArgs.pSuggestedLocalWorkSize": "numWorkDim",

	"urIPCOpenMemHandleExp.pIPCMemHandleData":         "ipcMemHandleDataSize",
	"urIPCOpenPhysMemHandleExp.pIPCPhysMemHandleData": "ipcPhysMemHandleDataSize",
	"urIPCOpenEventHandleExp.pIPCEventHandleData":     "ipcEventHandleDataSize",

	"urKernelSetArgValue.pArgValue":               "argSize",
	"urEnqueueMemBufferRead.pDst":                 "size",
	"urEnqueueMemBufferWrite.pSrc":                "size",
	"urCommandBufferAppendMemBufferReadExp.pDst":  "size",
	"urCommandBufferAppendMemBufferWriteExp.pSrc": "size",
	"urEnqueueReadHostPipe.pDst":                  "size",
	"urEnqueueWriteHostPipe.pSrc":                 "size",
	"urEnqueueDeviceGlobalVariableRead.pDst":      "count",
	"urEnqueueDeviceGlobalVariableWrite.pSrc":     "count",

	"ur_device_partition_properties_t.pProperties":               "PropCount",
	"ur_specialization_constant_info_t.pValue":                   "size",
	"ur_exp_command_buffer_update_value_arg_desc_t.pNewValueArg": "argSize",
}

// shapes overrides what the C type and marks would give.
var shapes = map[string]Shape{
	"stype":     Implied,
	"pLengths":  Implied,
	"pUserData": Implied,
	"pNext":     Chain,

	"urCommandBufferAppendNativeCommandExp.pData": Implied,
	"urEnqueueNativeCommandExp.data":              Implied,
	"urEnqueueHostTaskExp.data":                   Implied,
	"ur_exp_host_task_function_t.pfnHostTask":     Implied,
	"ur_program_metadata_value_t.pData":           Slice,
	"ur_exp_kernel_arg_value_t.value":             Slice,

	// It may be set with all of its arrays left out.
	"ur_exp_command_buffer_update_kernel_launch_desc_t.newWorkDim": Scalar,

	"urDeviceGetGlobalTimestamps.pDeviceTimestamp": Result,
	"urDeviceGetGlobalTimestamps.pHostTimestamp":   Result,
	"pGlobalVariableSizeRet":                       Result,
	"ppIPCMemHandleData":                           Result,
	"pIPCMemHandleDataSizeRet":                     Result,
	"pPropSizeRet":                                 Result,
	"pSuggestedLocalWorkSize":                      Result,
	"urEnqueueTimestampRecordingExp.phEvent":       Output,
	"pMemHandleRet":                                Address,

	"pNumAdapters":   Implied,
	"pNumPlatforms":  Implied,
	"pNumDevices":    Implied,
	"pNumDevicesRet": Implied,
}

// renames gives C-style names to use in place of the header's.
var renames = map[string]string{
	"phEventWaitList":             "waitList",
	"urEventWait.phEventWaitList": "events",
	"pSyncPointWaitList":          "syncPoints",
	"launchPropList":              "properties",
	"ppRetMap":                    "mapped",
	"ppStart":                     "reserved",
	"pError":                      "code",
	"pUSMDesc":                    "desc",
	"pMetadatas":                  "metadata",

	"pIPCMemHandleData": "data", "ppIPCMemHandleData": "data", "pIPCMemHandleDataSizeRet": "size",
	"pIPCPhysMemHandleData": "data", "ppIPCPhysMemHandleData": "data", "pIPCPhysMemHandleDataSizeRet": "size",
	"pIPCEventHandleData": "data", "ppIPCEventHandleData": "data", "pIPCEventHandleDataSizeRet": "size",

	"urBindlessImagesMipmapGetLevelExp.phImageMem": "level",
}

// unowned lists the handle outputs that carry no reference. All others do,
// whether or not the header marks them [alloc].
var unowned = []string{
	"phPlatforms", "phPlatform", "phCommand",
	"urUSMPoolGetDefaultDevicePoolExp.pPool", "urUSMPoolGetDevicePoolExp.pPool", "urQueueGetGraphExp.phGraph",
}

// released lists the parameters that are released although not marked so.
var released = []string{
	"urUSMFree.pMem", "urVirtualMemFree.pStart", "urEnqueueUSMFreeExp.pMem", "urUSMPoolDestroyExp.hPool",
	"urGraphDestroyExp.hGraph", "urGraphExecutableGraphDestroyExp.hExecutableGraph",
	"urIPCCloseMemHandleExp.pMem", "urIPCClosePhysMemHandleExp.hPhysMem",
}

// indirect lists the void pointers that point to the pointer which they stand for.
var indirect = []string{"pNewPointerArg"}

// classes are the prefixes by which entry points are grouped into interfaces.
// The first that matches counts.
var classes = []string{
	"Adapter", "Platform", "Device", "Context", "Queue", "Event", "Program", "Kernel", "Sampler",
	"MemoryExport", "Mem", "PhysicalMem", "VirtualMem", "USM", "UsmP2P", "Enqueue", "CommandBuffer", "BindlessImages",
	"Graph", "IPC",
}

// Entry points whose names differ only by these are variants of each other: one is
// experimental, extended, put in a queue or a command buffer, takes another form of code, or takes more.
var (
	variantPrefixes = []string{"Enqueue", "CommandBufferAppend"}
	variantSuffixes = []string{"Exp", "Ext", "WithIL", "WithBinary"}
	// The one that takes more is the successor of the other.
	successorSuffixes = []string{"WithArgs", "WithFlags", "WithTypes"}
)

// omitted lists the types that only the loader's own functions, or only C, use.
var omitted = []string{
	"ur_loader_config_handle_t", "ur_code_location_callback_t", "ur_code_location_t",
	"ur_base_properties_t", "ur_base_desc_t",
}

// answerTypes gives the Go types of query answers that C passes as addresses.
var answerTypes = map[string]string{
	"char[]":            "string",
	"uint8_t[]":         "[]byte",
	"unsigned char *[]": "[]byte",
	"void *":            "uint64",
	"void *[]":          "[]uint64",
}

func override[V any](table map[string]V, owner, name string) (V, bool) {
	if v, ok := table[owner+"."+name]; ok {
		return v, true
	}
	v, ok := table[name]
	return v, ok
}

func listed(list []string, owner, name string) bool {
	return slices.Contains(list, owner+"."+name) || slices.Contains(list, name)
}
