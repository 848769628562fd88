package sim

import (
	"bytes"

	"github.com/urmock/urmock/internal/launch"
	"github.com/urmock/urmock/internal/spirv"
	"github.com/urmock/urmock/ur"
)

// The methods here do what other APIs need and UR has no entry point for.

// translate replaces the build's objects with what a compiler makes.
func (b *build) translate(compile ur.Compiler, d *device) error {
	module, log, err := compile(ur.Device(d.Handle()), b.options)
	b.objects, b.log = []unit{newUnit(module, nil)}, log
	return err
}

// IsBinary reports whether data starts as the binary of a SPIR-V program does.
func IsBinary(data []byte) bool {
	return spirv.HasMagic(data) || bytes.HasPrefix(data, []byte(binaryMagic))
}

// ParamKind says what a kernel's parameter takes.
type ParamKind uint8

// The kinds of parameter.
const (
	// ParamUnknown is that of a kernel that takes any arguments.
	ParamUnknown ParamKind = 0
	ParamValue             = ParamKind(launch.Value)
	ParamPointer           = ParamKind(launch.Pointer)
	ParamLocal             = ParamKind(launch.Local)
	ParamImage             = ParamKind(launch.Image)
	ParamSampler           = ParamKind(launch.Sampler)
)

// Param describes a kernel's parameter.
type Param struct {
	Kind ParamKind
	// Size is the number of bytes that an argument has.
	Size int
	// These are as OpenCL C spells them, such as "in", "float*" and "constant
	// restrict". Each is empty if the program does not say.
	Name, Type, Qualifiers string
	// Pointee is the size of what a SPIR-V kernel's pointer points at, or of a value that is a struct.
	Pointee int
}

// KernelParam describes one of a kernel's parameters.
func (m *Machine) KernelParam(h ur.Kernel, index uint32) (Param, error) {
	k, err := find(m, h, dummyKernel)
	if err != nil || k.info.AnyArgs {
		return Param{}, err
	}
	if int(index) >= len(k.info.Params) {
		return Param{}, ur.ErrInvalidKernelArgumentIndex
	}
	p := &k.info.Params[index]
	return Param{ParamKind(p.Kind), int(p.Size), p.Name, p.Type, p.Qualifiers, int(p.Pointee)}, nil
}

// ImageFormats returns the formats that a context's images can have.
func (m *Machine) ImageFormats(h ur.Context) (formats []ur.ImageFormat, err error) {
	c, err := find(m, h, dummyContext)
	if err != nil {
		return nil, err
	}
	for order := range ur.ImageChannelOrder(len(channelOrders)) {
		for channel := range ur.ImageChannelTypeFloat + 1 {
			format := ur.ImageFormat{ChannelOrder: order, ChannelType: channel}
			if im, err := describeImage(&format, &ur.ImageDesc{Type: ur.MemTypeImage1D, Width: 1}); err == nil && c.checkImage(im) == nil {
				formats = append(formats, format)
			}
		}
	}
	return formats, nil
}
