package opencl

import (
	"slices"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// The extensions that add to the host's API.
const (
	unifiedSharedMemory = "cl_intel_unified_shared_memory"
	deviceAttributes    = "cl_intel_device_attribute_query"
	globalVariables     = "cl_intel_global_variable_access"
	nativeAssert        = "cl_intel_devicelib_assert"
	deviceUUID          = "cl_khr_device_uuid"
	pciBusInfo          = "cl_khr_pci_bus_info"
	commandBuffers      = "cl_khr_command_buffer"
)

// hostExtensions returns those that the driver serves for a device that can.
func hostExtensions() []string {
	return []string{
		"cl_khr_icd", "cl_khr_il_program", "cl_khr_create_command_queue", "cl_khr_suggested_local_work_size",
		"cl_intel_create_buffer_with_properties",
		unifiedSharedMemory, deviceAttributes, globalVariables, nativeAssert, deviceUUID, pciBusInfo,
	}
}

func (d *Driver) callerNeedsHostExtensions() bool {
	return d.config.Caller != nil && d.config.Caller.NeedsHostExtensions()
}

// canServe reports whether a device has what a modelled extension stands on.
func (d *Driver) canServe(h ur.Device, extension string) bool {
	switch extension {
	case unifiedSharedMemory:
		return d.reaches(info.DeviceUSMDeviceSupport)(h)
	case deviceAttributes:
		return ask(d, h, info.DeviceGPUEUSlices) > 0
	case globalVariables:
		return ask(d, h, info.DeviceGlobalVariableSupport)
	case nativeAssert:
		return ask(d, h, info.DeviceUseNativeAssert)
	case commandBuffers:
		return ask(d, h, info.DeviceCommandBufferSupportExp)
	case deviceUUID:
		return len(ask(d, h, info.DeviceUUID)) == cl.UUIDSizeKHR
	case pciBusInfo:
		_, ok := front.ParsePCIAddress(ask(d, h, info.DevicePCIAddress))
		return ok
	case "cl_khr_fp16":
		return ask(d, h, info.DeviceHalfFPConfig) != 0
	case "cl_khr_fp64":
		return ask(d, h, info.DeviceDoubleFPConfig) != 0
	case "cl_khr_3d_image_writes":
		return ask(d, h, info.DeviceImageSupport)
	}
	return true
}

// extensionBehind returns the extension that defines a query of devices, or "" for any other query.
func extensionBehind(name uint32) string {
	switch {
	case name >= cl.DeviceHostMemCapabilitiesIntel && name <= cl.DeviceSharedSystemMemCapabilitiesIntel:
		return unifiedSharedMemory
	case name >= cl.DeviceIPVersionIntel && name <= cl.DeviceFeatureCapabilitiesIntel:
		return deviceAttributes
	case name >= cl.DeviceUUIDKHR && name <= cl.DeviceNodeMaskKHR:
		return deviceUUID
	case name == cl.DevicePCIBusInfoKHR:
		return pciBusInfo
	case name == cl.DeviceCommandBufferCapabilitiesKHR:
		return commandBuffers
	}
	return ""
}

// lacksExtensionFor reports whether a query belongs to an extension that a device does not list.
func (d *Driver) lacksExtensionFor(h ur.Device, name uint32) bool {
	extension := extensionBehind(name)
	return extension != "" && !slices.Contains(d.extensions(h), extension)
}

func busInfo(text string) (answer, error) {
	address, _ := front.ParsePCIAddress(text) // The extension is listed only if the address is well formed.
	return value(address)
}
