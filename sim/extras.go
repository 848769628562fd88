package sim

import (
	"bytes"
	"fmt"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/launch"
	"github.com/urmock/urmock/internal/spirv"
	"github.com/urmock/urmock/ur"
)

// The methods here do what other APIs need and UR has no entry point for.

// Compiler returns a program as SPIR-V, and what it has to say about it. If it fails,
// the error's text is the build log.
type Compiler func(device ur.Device, options string) (module []byte, log string, err error)

// SetCompiler has each build or compilation of a program, which was just made from
// source code in place of IL, start with a call of compile.
func (m *Machine) SetCompiler(h ur.Program, compile Compiler) error {
	p, err := find(m, h, dummyProgram)
	switch {
	case err != nil:
		return err
	case p.il == nil:
		return fmt.Errorf("%v was not made from IL: %w", h, ur.ErrInvalidProgram)
	}
	p.compiler = compile
	return nil
}

// translate replaces the build's objects with what a compiler makes.
func (b *build) translate(compile Compiler, d *device) error {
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

// CopyArguments gives a kernel the arguments of another of the same name and program.
func (m *Machine) CopyArguments(dst, src ur.Kernel) error {
	to, err := find(m, dst, dummyKernel)
	if err != nil {
		return err
	}
	from, err := find(m, src, dummyKernel)
	switch {
	case err != nil:
		return err
	case to.program.code != from.program.code || to.info.Name != from.info.Name:
		return ur.ErrInvalidKernel
	}
	from.mu.Lock()
	args := from.args.clone()
	from.mu.Unlock()
	to.mu.Lock()
	defer to.mu.Unlock()
	to.args, to.last = args, nil
	return nil
}

// BufferOver makes a buffer whose bytes are an image's texels, at the image's pitches.
func (m *Machine) BufferOver(image ur.Mem) (ur.Mem, error) {
	under, err := find(m, image, dummyMem)
	if err != nil {
		return 0, err
	}
	over := &mem{context: under.context, flags: under.flags, view: under.view}
	return ur.Mem(m.addAt(m.table.Here(), handles.Mem, over, under.Object)), nil
}

// ImageOver makes an image whose texels are a buffer's bytes.
func (m *Machine) ImageOver(buffer ur.Mem, format *ur.ImageFormat, desc *ur.ImageDesc) (ur.Mem, error) {
	under, err := find(m, buffer, dummyMem)
	if err != nil {
		return 0, err
	}
	im, err := describeImage(format, desc)
	if err != nil {
		return 0, err
	}
	view, fits := under.view.Sub(0, imageLayout(im).span(imageExtent(im)))
	if !fits {
		return 0, ur.ErrInvalidImageSize
	}
	over := &mem{context: under.context, flags: under.flags, view: view, image: im}
	return ur.Mem(m.addAt(m.table.Here(), handles.Mem, over, under.Object)), nil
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
