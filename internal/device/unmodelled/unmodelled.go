// Package unmodelled knows by which query a device offers each of the entry points
// that the simulator lacks.
package unmodelled

import (
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Claims returns the queries that promise an entry point, the most telling first. It
// returns nil for one that is modelled, or that UR has no query for.
func Claims(fn ur.Function) []info.Key[ur.Device, bool] {
	type claims = []info.Key[ur.Device, bool]
	switch fn {
	case ur.FunctionBindlessImagesImportExternalMemoryExp, ur.FunctionBindlessImagesMapExternalArrayExp,
		ur.FunctionBindlessImagesMapExternalLinearMemoryExp, ur.FunctionBindlessImagesFreeMappedLinearMemoryExp,
		ur.FunctionBindlessImagesReleaseExternalMemoryExp:
		return claims{info.DeviceExternalMemoryImportSupportExp}
	case ur.FunctionBindlessImagesImportExternalSemaphoreExp, ur.FunctionBindlessImagesReleaseExternalSemaphoreExp,
		ur.FunctionBindlessImagesSignalExternalSemaphoreExp, ur.FunctionBindlessImagesWaitExternalSemaphoreExp:
		return claims{info.DeviceExternalSemaphoreImportSupportExp}
	case ur.FunctionEnqueueReadHostPipe, ur.FunctionEnqueueWriteHostPipe:
		return claims{info.DeviceHostPipeReadWriteSupport}
	case ur.FunctionIPCGetMemHandleExp, ur.FunctionIPCPutMemHandleExp, ur.FunctionIPCOpenMemHandleExp, ur.FunctionIPCCloseMemHandleExp:
		return claims{info.DeviceIPCMemorySupportExp}
	case ur.FunctionIPCGetPhysMemHandleExp, ur.FunctionIPCPutPhysMemHandleExp, ur.FunctionIPCOpenPhysMemHandleExp, ur.FunctionIPCClosePhysMemHandleExp:
		return claims{info.DeviceIPCPhysicalMemorySupportExp}
	case ur.FunctionIPCGetEventHandleExp, ur.FunctionIPCPutEventHandleExp, ur.FunctionIPCOpenEventHandleExp:
		return claims{info.DeviceIPCEventSupportExp}
	case ur.FunctionMemoryExportAllocExportableMemoryExp, ur.FunctionMemoryExportExportMemoryHandleExp,
		ur.FunctionMemoryExportFreeExportableMemoryExp:
		return claims{info.DeviceMemoryExportExportableDeviceMemExp}
	}
	return nil
}
