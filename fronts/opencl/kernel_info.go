package opencl

import (
	"cmp"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func (d *Driver) getKernelInfo(h ur.Kernel, name uint32) (answer, error) {
	switch name {
	case cl.KernelFunctionName:
		return forward(d, h, info.KernelFunctionName)
	case cl.KernelNumArgs:
		return forward(d, h, info.KernelNumArgs)
	case cl.KernelReferenceCount:
		return references(d, h, info.KernelReferenceCount)
	case cl.KernelContext:
		return related(d, h, info.KernelContext)
	case cl.KernelProgram:
		return related(d, h, info.KernelProgram)
	case cl.KernelAttributes:
		return d.kernelAttributes(h)
	}
	return nil, cl.InvalidValue
}

// kernelAttributes answers with an empty text for a kernel that was not built from source.
func (d *Driver) kernelAttributes(h ur.Kernel) (answer, error) {
	for _, source := range d.programOf(ask(d, h, info.KernelProgram)).sources() {
		byKernel, err := source()
		if err != nil {
			return nil, err
		}
		if declared, ok := byKernel[ask(d, h, info.KernelFunctionName)]; ok {
			return text(declared)
		}
	}
	return text("")
}

func (d *Driver) getKernelArgInfo(h ur.Kernel, index, name uint32) (answer, error) {
	param, err := d.mock.KernelGetParamExt(h, index)
	switch {
	case err != nil:
		return nil, err
	case param.Type == "":
		return nil, cl.KernelArgInfoNotAvailable
	}
	having := func(word string, v uint32) uint32 { return when(qualified(param, word), v) }
	switch name {
	case cl.KernelArgName:
		return text(param.Name)
	case cl.KernelArgTypeName:
		return text(param.Type)
	case cl.KernelArgAddressQualifier:
		return value(cmp.Or(having("constant", cl.KernelArgAddressConstant), addressSpace(param.Kind)))
	case cl.KernelArgAccessQualifier:
		return value(cmp.Or(having("read_only", cl.KernelArgAccessReadOnly), having("write_only", cl.KernelArgAccessWriteOnly),
			having("read_write", cl.KernelArgAccessReadWrite), cl.KernelArgAccessNone))
	case cl.KernelArgTypeQualifier:
		return value(uint64(having("const", cl.KernelArgTypeConst) | having("restrict", cl.KernelArgTypeRestrict) | having("volatile", cl.KernelArgTypeVolatile)))
	}
	return nil, cl.InvalidValue
}

func addressSpace(kind ur.KernelParamKind) uint32 {
	switch kind {
	case ur.KernelParamPointer, ur.KernelParamImage:
		return cl.KernelArgAddressGlobal
	case ur.KernelParamLocal:
		return cl.KernelArgAddressLocal
	}
	return cl.KernelArgAddressPrivate
}

func (d *Driver) devicesOfKernel(h ur.Kernel) []ur.Device {
	return ask(d, ask(d, h, info.KernelProgram), info.ProgramDevices)
}

// deviceFor returns the device that was given, or else the kernel's only one.
func (d *Driver) deviceFor(h ur.Kernel, given optional[ur.Device]) (ur.Device, error) {
	if given.handle != 0 {
		return given.handle, nil
	}
	devices := d.devicesOfKernel(h)
	if len(devices) != 1 {
		return 0, cl.InvalidDevice
	}
	return devices[0], nil
}

func (d *Driver) getKernelWorkGroupInfo(h ur.Kernel, given optional[ur.Device], name uint32) (answer, error) {
	device, err := d.deviceFor(h, given)
	if err != nil {
		return nil, err
	}
	switch name {
	case cl.KernelWorkGroupSize:
		return forward(d, h, info.KernelGroupWorkGroupSize.For(device))
	case cl.KernelCompileWorkGroupSize:
		return forward(d, h, info.KernelGroupCompileWorkGroupSize.For(device))
	case cl.KernelLocalMemSize:
		return forward(d, h, info.KernelGroupLocalMemSize.For(device))
	case cl.KernelPreferredWorkGroupSizeMultiple:
		return forward(d, h, info.KernelGroupPreferredWorkGroupSizeMultiple.For(device))
	case cl.KernelPrivateMemSize:
		return forward(d, h, info.KernelGroupPrivateMemSize.For(device))
	case cl.KernelSpillMemSizeIntel:
		return value(uint64(0))
	}
	return nil, cl.InvalidValue
}

func (d *Driver) getKernelSubGroupInfo(h ur.Kernel, given optional[ur.Device], name uint32, inputSize int, input uintptr, r reply) error {
	device, err := d.deviceFor(h, given)
	if err != nil {
		return err
	}
	if ask(d, device, info.DeviceMaxNumSubGroups) == 0 {
		return cl.InvalidOperation
	}
	width, err := info.Get(d.mock, h, info.KernelSubGroupMaxSubGroupSize.For(device))
	if err != nil {
		return err
	}
	size, most := int(max(width, 1)), int(ask(d, h, info.KernelSubGroupMaxNumSubGroups.For(device)))
	// items is the product of the input, or -1 if there is none.
	items := -1
	if input != 0 && inputSize > 0 && inputSize <= 3*wordSize && inputSize%wordSize == 0 {
		items = 1
		for _, extent := range cabi.Slice[int](input, inputSize/wordSize) {
			items *= extent
		}
	}
	var result []int
	switch {
	case name == cl.KernelMaxNumSubGroups:
		result = []int{most}
	case name == cl.KernelCompileNumSubGroups:
		result = []int{0}
	case name == cl.KernelCompileSubGroupSizeIntel:
		result = []int{int(ask(d, h, info.KernelSubGroupSubGroupSizeIntel.For(device)))}
	case items < 0:
		return cl.InvalidValue
	case name == cl.KernelMaxSubGroupSizeForNDRange:
		result = []int{size}
	case name == cl.KernelSubGroupCountForNDRange:
		result = []int{(items + size - 1) / size}
	case name == cl.KernelLocalSizeForSubGroupCount:
		local := when(items > 0 && items <= most, triple{items * size, 1, 1})
		result = local[:min(max(r.size/wordSize, 1), len(local))]
	default:
		return cl.InvalidValue
	}
	return r.give(ur.Bytes(result))
}
