package opencl

import (
	"bytes"
	"sync/atomic"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/compute/clc"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// program is what UR does not know of a program.
type program struct {
	// source is the OpenCL C, if fromSource is set.
	source     string
	fromSource bool
	// headers are those of the compilation in progress.
	headers atomic.Pointer[[]clc.Header]
	// attributes has an element for each source that the program was last built or linked from.
	attributes atomic.Pointer[[]attributes]
	// loadedAs has the type of each binary that the program was made from.
	loadedAs map[ur.Device]ur.ProgramBinaryType
	// kernels counts those that the program has made and not released.
	kernels atomic.Int32
}

// attributes returns those of the kernels of one source, by the kernel's name.
type attributes func() (map[string]string, error)

func (p *program) sources() []attributes {
	if sources := p.attributes.Load(); sources != nil {
		return *sources
	}
	return nil
}

func (d *Driver) programOf(h ur.Program) *program { return record(d, &d.programs, h, new(program)) }

// UR gets the source in place of IL, and the simulator a compiler for it.
func (d *Driver) createProgramWithSource(c ur.Context, count uint32, parts, lengths uintptr) (ur.Program, error) {
	if count == 0 || parts == 0 {
		return 0, cl.InvalidValue
	}
	var source []byte
	sizes := cabi.Slice[int](lengths, int(count))
	for i, part := range cabi.Slice[uintptr](parts, int(count)) {
		switch {
		case part == 0:
			return 0, cl.InvalidValue
		case sizes != nil && uint(sizes[i]) > spirv.MaxModuleSize, len(source) > spirv.MaxModuleSize:
			return 0, cl.OutOfHostMemory
		case sizes == nil || sizes[i] == 0:
			source = append(source, cabi.String(part)...)
		default:
			// Many programs include the NUL in the length.
			source = append(source, bytes.TrimRight(cabi.Slice[byte](part, sizes[i]), "\x00")...)
		}
	}
	p := &program{source: string(source), fromSource: true}
	h, err := d.mock.ProgramCreateWithSourceExt(c, source, func(device ur.Device, options string) ([]byte, string, error) {
		return d.compile(p, device, options)
	})
	if err != nil {
		return 0, err
	}
	record(d, &d.programs, h, p)
	return h, nil
}

func (d *Driver) createProgramWithIL(c ur.Context, il uintptr, size int) (ur.Program, error) {
	if size <= 0 || size > spirv.MaxModuleSize || !spirv.HasMagic(cabi.Slice[byte](il, size)) {
		return 0, cl.InvalidValue
	}
	return d.mock.ProgramCreateWithIL(c, cabi.Slice[byte](il, size), nil)
}

// No device has a built-in kernel, so every name is wrong.
func (*Driver) createProgramWithBuiltInKernels(ur.Context, list[ur.Device], string) (ur.Program, error) {
	return 0, cl.InvalidValue
}

func (d *Driver) setProgramSpecializationConstant(h ur.Program, id uint32, size int, data uintptr) error {
	switch {
	case d.programOf(h).fromSource:
		return cl.InvalidProgram
	case data == 0 || size <= 0 || size > largestType:
		return cl.InvalidValue
	}
	return d.mock.ProgramSetSpecializationConstants(h, []ur.SpecializationConstantInfo{{ID: id, Value: cabi.Slice[byte](data, size)}})
}

func (d *Driver) getProgramInfo(h ur.Program, name uint32, r reply) error {
	if name == cl.ProgramBinaries {
		return d.scatterBinaries(h, r)
	}
	return r.answer(d.programInfo(h, name))
}

func (d *Driver) programInfo(h ur.Program, name uint32) (answer, error) {
	switch name {
	case cl.ProgramReferenceCount:
		return references(d, h, info.ProgramReferenceCount)
	case cl.ProgramContext:
		return related(d, h, info.ProgramContext)
	case cl.ProgramNumDevices:
		return forward(d, h, info.ProgramNumDevices)
	case cl.ProgramDevices:
		return convert(d, h, info.ProgramDevices, d.deviceList)
	case cl.ProgramSource:
		return text(d.programOf(h).source)
	case cl.ProgramIL:
		if d.programOf(h).fromSource {
			return nil, nil
		}
		return forward(d, h, info.ProgramIL)
	case cl.ProgramBinarySizes:
		return convert(d, h, info.ProgramBinarySizes, binarySizes)
	case cl.ProgramNumKernels:
		return forward(d, h, info.ProgramNumKernels)
	case cl.ProgramKernelNames:
		return forward(d, h, info.ProgramKernelNames)
	case cl.ProgramScopeGlobalCtorsPresent, cl.ProgramScopeGlobalDtorsPresent:
		// Without an executable, this UR query fails with the error that OpenCL requires here.
		return convert(d, h, info.ProgramNumKernels, func(int) (answer, error) { return truth(false) })
	}
	return nil, cl.InvalidValue
}

func (d *Driver) getProgramBuildInfo(h ur.Program, device ur.Device, name uint32) (answer, error) {
	switch name {
	case cl.ProgramBuildStatus:
		return convert(d, h, info.ProgramBuildStatus.For(device), func(status ur.ProgramBuildStatus) (answer, error) {
			return value([...]int32{cl.BuildNone, cl.BuildError, cl.BuildSuccess, cl.BuildInProgress}[status])
		})
	case cl.ProgramBuildOptions:
		return forward(d, h, info.ProgramBuildOptions.For(device))
	case cl.ProgramBuildLog:
		return forward(d, h, info.ProgramBuildLog.For(device))
	case cl.ProgramBinaryType:
		return convert(d, h, info.ProgramBuildBinaryType.For(device), func(kind ur.ProgramBinaryType) (answer, error) {
			return value([...]uint32{
				cl.ProgramBinaryTypeNone, cl.ProgramBinaryTypeCompiledObject, cl.ProgramBinaryTypeLibrary, cl.ProgramBinaryTypeExecutable,
			}[d.binaryType(h, device, kind)])
		})
	case cl.ProgramBuildGlobalVariableTotalSize:
		size, err := d.mock.ProgramGetGlobalsSizeExt(h, device)
		return ur.BytesOf(size), err
	}
	return nil, cl.InvalidValue
}
