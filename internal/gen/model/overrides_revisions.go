package model

// How UR's revisions relate, where their headers do not say.

// Go has the declarations of the first source, and then those that are new in each revision
// from the second on. What came and went in between is left to the C binding.
const (
	firstSource      = "2025.3.2"
	laterSourcesFrom = "ee4388ff0"
)

// longerForms lists the C functions that gained a parameter which a back end must see. Go keeps
// the method that it had, and gets a second one. The numbers lie below those of the extensions.
var longerForms = []struct {
	cName, name string
	id          uint32
}{
	{"urProgramBuildExp", "urProgramBuildWithFlagsExp", 511},
	{"urProgramCompileExp", "urProgramCompileWithFlagsExp", 510},
	{"urProgramLinkExp", "urProgramLinkWithFlagsExp", 509},
	{"urBindlessImagesImageCopyExp", "urBindlessImagesImageCopyWithTypesExp", 508},
}

// otherForm says what to make of a C function that Go lacks, or has with other parameters.
type otherForm struct {
	// name names the form's frame. Package abi must give that a method convertRest, for the
	// parameters that C and Go do not share by name and type.
	name string
	// as is the entry point that the call becomes, if that has another name.
	as string
	// result, if set, is what each call gives without becoming one in Go.
	result string
}

// otherForms has a key "function@revision" for the first revision to have each such form.
var otherForms = map[string]otherForm{
	"urPlatformGet@2025.1.0":                  {name: "PlatformGetOfAdapters"},
	"urContextGetInfo@2025.1.0":               {name: "ContextGetInfoWithAtomics"},
	"urDeviceGetInfo@2025.1.0":                {name: "DeviceGetInfoWithExtensionNames"},
	"urDeviceGetInfo@2025.2.0":                {name: "DeviceGetInfoWithLaunchQueries"},
	"urDeviceGetInfo@9e386da66":               {name: "DeviceGetInfoWithEarlyXeQueries"},
	"urVirtualMemGranularityGetInfo@2025.1.0": {name: "GranularityGetInfoWithoutSize"},
	"urUSMPoolSetThresholdExp@2025.2.0":       {name: "USMPoolSetThreshold", as: "urUSMPoolSetInfoExp"},
	"urIPCGetMemHandleExp@44ce6169f":          {name: "IPCGetMemHandleIntoBuffer"},
	"urEventCreateExp@d97dd7f91":              {name: "EventCreateWithDeviceInDesc"},

	"urEnqueueEventsWaitWithBarrierExt@d97dd7f91":    {name: "BarrierWithReusableEvent"},
	"urBindlessImagesSampledImageCreateExp@2025.1.0": {name: "SampledImageCreateWithSampler"},

	"urEnqueueKernelLaunch@2025.1.0":               {name: "LaunchWithoutProperties"},
	"urEnqueueKernelLaunch@c4774b682":              {name: "LaunchWithChain"},
	"urEnqueueKernelLaunchCustomExp@2025.1.0":      {name: "LaunchCustom", as: "urEnqueueKernelLaunch"},
	"urEnqueueCooperativeKernelLaunchExp@2025.1.0": {name: "LaunchCooperative", as: "urEnqueueKernelLaunch"},
	"urEnqueueKernelLaunchWithArgsExp@037e343e4":   {name: "LaunchWithArgsAndList"},

	"urKernelSuggestMaxCooperativeGroupCountExp@2025.1.0": {name: "SuggestGroupCountWithoutDevice", as: "urKernelSuggestMaxCooperativeGroupCount"},
	"urKernelSuggestMaxCooperativeGroupCountExp@2025.2.0": {name: "SuggestGroupCount", as: "urKernelSuggestMaxCooperativeGroupCount"},

	"urCommandBufferEnqueueExp@2025.1.0":            {name: "CommandBufferEnqueue", as: "urEnqueueCommandBufferExp"},
	"urCommandBufferUpdateKernelLaunchExp@2025.1.0": {name: "UpdateOneLaunch"},

	// A command lives for as long as its buffer, so its references need no counting.
	"urCommandBufferRetainCommandExp@2025.1.0":  {name: "RetainCommand", result: "Success"},
	"urCommandBufferReleaseCommandExp@2025.1.0": {name: "ReleaseCommand", result: "Success"},

	// Upstream has withdrawn these, and Go has nothing that they could become.
	"urCommandBufferCommandGetInfoExp@2025.1.0": {name: "CommandGetInfo", result: "ErrUnsupportedFeature"},
	"urTensorMapEncodeIm2ColExp@2025.1.0":       {name: "TensorMapEncodeIm2Col", result: "ErrUnsupportedFeature"},
	"urTensorMapEncodeTiledExp@2025.1.0":        {name: "TensorMapEncodeTiled", result: "ErrUnsupportedFeature"},
	"urQueueAppendGraphExp@07c2552a0":           {name: "QueueAppendGraph", result: "ErrUnsupportedFeature"},
}

// harmless lists the enumerators and chained structs that differ between revisions to no
// effect on the binding. The generator refuses any other such difference that no form covers.
var harmless = []string{
	"UR_API_VERSION_CURRENT",
	// Each is only ever a parameter, and the type of one from C is not looked at.
	"UR_STRUCTURE_TYPE_PHYSICAL_MEM_PROPERTIES", "ur_exp_event_desc_t", "ur_exp_command_buffer_update_kernel_launch_desc_t",
}
