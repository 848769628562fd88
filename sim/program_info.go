package sim

import (
	"strings"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// ProgramGetInfo implements [ur.API].
func (m *Machine) ProgramGetInfo(h ur.Program, name ur.ProgramInfo, dst []byte) (int, error) {
	p, err := m.program(ur.FunctionProgramGetInfo, h)
	if err != nil {
		return 0, err
	}
	switch name {
	case ur.ProgramInfoReferenceCount:
		return info.ProgramReferenceCount.Put(dst, p.refCount())
	case ur.ProgramInfoContext:
		return info.ProgramContext.Put(dst, p.context.lend())
	case ur.ProgramInfoNumDevices:
		return info.ProgramNumDevices.Put(dst, uint32(len(p.devices)))
	case ur.ProgramInfoDevices:
		return putDevices(dst, p.devices)
	case ur.ProgramInfoIL:
		return ur.PutAnswer(dst, p.il)
	case ur.ProgramInfoBinarySizes, ur.ProgramInfoBinaries:
		var sizes []int
		var binaries []byte
		for i := range p.devices {
			binary := encodeBinary(p.build(i).objects)
			sizes, binaries = append(sizes, len(binary)), append(binaries, binary...)
		}
		if name == ur.ProgramInfoBinarySizes {
			return info.ProgramBinarySizes.Put(dst, sizes)
		}
		return ur.PutAnswer(dst, binaries)
	case ur.ProgramInfoNumKernels, ur.ProgramInfoKernelNames:
		e, err := p.anyExecutable()
		if err != nil {
			return 0, err
		}
		if name == ur.ProgramInfoNumKernels {
			return info.ProgramNumKernels.Put(dst, len(e.kernelNames()))
		}
		return info.ProgramKernelNames.Put(dst, strings.Join(e.kernelNames(), ";"))
	}
	return 0, ur.ErrUnsupportedEnumeration
}

// ProgramGetBuildInfo implements [ur.API].
func (m *Machine) ProgramGetBuildInfo(h ur.Program, deviceHandle ur.Device, name ur.ProgramBuildInfo, dst []byte) (int, error) {
	p, d, err := m.programDevice(ur.FunctionProgramGetBuildInfo, h, deviceHandle)
	if err != nil {
		return 0, err
	}
	var b build
	if i := p.indexOf(d); i >= 0 {
		b = p.build(i)
	}
	switch name {
	case ur.ProgramBuildInfoStatus:
		return info.ProgramBuildStatus.Put(dst, b.status)
	case ur.ProgramBuildInfoOptions:
		return info.ProgramBuildOptions.Put(dst, b.options)
	case ur.ProgramBuildInfoLog:
		return info.ProgramBuildLog.Put(dst, b.log)
	case ur.ProgramBuildInfoBinaryType:
		return info.ProgramBuildBinaryType.Put(dst, b.binaryType)
	}
	return 0, ur.ErrUnsupportedEnumeration
}
