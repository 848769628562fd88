package ze

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

type buildLog struct {
	handles.Object
	text string
}

func (b *backend) ModuleCreate(context Context, device Device, desc *ModuleDesc, wantLog bool) (module Module, log ModuleBuildLog, err error) {
	switch err := valid(b, device); {
	case err != nil:
		return 0, 0, err
	case desc.Format > ModuleFormatNative:
		return 0, 0, ErrInvalidEnumeration
	case desc.Input == nil:
		return 0, 0, ErrInvalidNullPointer
	case len(desc.Input) == 0:
		return 0, 0, ErrInvalidSize
	}
	module, text, err := b.build(context, device, desc)
	if err == nil {
		b.locked(func() { b.modules[module] = device })
	}
	if wantLog && (err == nil || ResultOf(err) == ErrModuleBuildFailure) {
		l := &buildLog{text: text}
		log = ModuleBuildLog(b.add(&l.Object, handles.BuildLog, l, nil))
	}
	return module, log, err
}

// build returns a built program and its log, or else only the log.
func (b *backend) build(context Context, device Device, desc *ModuleDesc) (module Module, log string, err error) {
	if desc.Format == ModuleFormatNative {
		module, err = b.ur.ProgramCreateWithBinary(context, []Device{device}, [][]byte{desc.Input}, nil)
	} else {
		module, err = b.ur.ProgramCreateWithIL(context, desc.Input, nil)
		if errors.Is(err, ur.ErrInvalidBinary) {
			return 0, "the module is not valid SPIR-V: " + err.Error(), ErrModuleBuildFailure
		}
	}
	if err != nil {
		return 0, "", err
	}
	if len(desc.Constants) > 0 && desc.Format == ModuleFormatILSPIRV {
		err = b.ur.ProgramSetSpecializationConstants(module, desc.Constants)
	}
	if err == nil {
		err = b.ur.ProgramBuild(context, module, desc.BuildFlags)
	}
	q := b.inquiry()
	log = front.Ask(q, module, info.ProgramBuildLog.For(device))
	// Input that is not SPIR-V stands for the mock's Go kernels, so it is an error if there
	// are none.
	err = cmp.Or(err, q.Err)
	if err == nil && !spirv.HasMagic(desc.Input) && front.Ask(q, module, info.ProgramNumKernels) == 0 {
		log, err = "the module is not SPIR-V", ErrModuleBuildFailure
		if desc.Format == ModuleFormatNative {
			err = ErrInvalidNativeBinary
		}
	}
	if err != nil {
		return 0, log, errors.Join(err, b.ur.ProgramRelease(module))
	}
	return module, log, nil
}

func (b *backend) ModuleDestroy(module Module) error {
	b.retire("zeModuleDestroy", handles.Handle(module))
	err := b.ur.ProgramRelease(module)
	if err == nil {
		b.locked(func() { delete(b.modules, module) })
	}
	return err
}

func (b *backend) ModuleGetNativeBinary(module Module) ([]byte, error) {
	q := b.inquiry()
	sizes, binaries := front.Ask(q, module, info.ProgramBinarySizes), front.Ask(q, module, info.ProgramBinaries)
	// Each device that the module is built for has the same binary.
	if first := slices.IndexFunc(sizes, func(size int) bool { return size > 0 }); first >= 0 {
		return binaries[:min(sizes[first], len(binaries))], q.Err
	}
	return nil, q.Err
}

// deviceOf returns the device that a module was made for or, if UR made it, its first.
func (b *backend) deviceOf(module Module) (Device, error) {
	devices, err := info.Get(b.ur, module, info.ProgramDevices)
	if err != nil || len(devices) == 0 {
		return 0, cmp.Or[error](err, ErrUnsupportedFeature)
	}
	var home Device
	b.locked(func() { home = b.modules[module] })
	return cmp.Or(home, devices[0]), nil
}

func (b *backend) ModuleGetGlobalPointer(module Module, name string) (int, ur.Ptr, error) {
	device, err := b.deviceOf(module)
	if err != nil {
		return 0, ur.Ptr{}, err
	}
	size, ptr, err := b.ur.ProgramGetGlobalVariablePointer(device, module, name)
	if errors.Is(err, ur.ErrInvalidValue) {
		err = ErrInvalidGlobalName
	}
	return size, ptr, err
}

func (b *backend) ModuleGetKernelNames(module Module) ([]string, error) {
	names, err := info.Get(b.ur, module, info.ProgramKernelNames)
	return strings.FieldsFunc(names, func(r rune) bool { return r == ';' }), err
}

// ModuleGetProperties reports no imports, since a module that has any does not build.
func (b *backend) ModuleGetProperties(module Module) (ModuleProperties, error) {
	return ModuleProperties{}, valid(b, module)
}

func (b *backend) ModuleBuildLogDestroy(log ModuleBuildLog) error {
	return b.ur.Handles.Release(handles.Handle(log), handles.BuildLog)
}

func (b *backend) ModuleBuildLogGetString(h ModuleBuildLog) (string, error) {
	log, err := find[buildLog](b, h, handles.BuildLog)
	if err != nil {
		return "", err
	}
	return log.text, nil
}
