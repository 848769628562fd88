package ze

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// moduleOrigin is what a module was made with. One that UR made has the zero value.
type moduleOrigin struct {
	device Device
	// imports names what the module needs of others, and is empty if that is nothing.
	imports string
}

type buildLog struct {
	handles.Object
	text string
}

func (b *backend) newLog(text string) ModuleBuildLog {
	log := &buildLog{text: text}
	return ModuleBuildLog(b.add(&log.Object, handles.BuildLog, log, nil))
}

func (b *backend) ModuleCreate(context Context, device Device, desc *ModuleDesc, wantLog bool) (module Module, log ModuleBuildLog, err error) {
	parts := desc.Parts
	if len(parts) == 0 {
		parts = []ModulePart{{desc.Input, desc.BuildFlags, desc.Constants}}
	}
	switch err := valid(b, device); {
	case err != nil:
		return 0, 0, err
	case desc.Format > ModuleFormatNative:
		return 0, 0, ErrInvalidEnumeration
	case slices.ContainsFunc(parts, func(p ModulePart) bool { return p.Input == nil }):
		return 0, 0, ErrInvalidNullPointer
	case slices.ContainsFunc(parts, func(p ModulePart) bool { return len(p.Input) == 0 }):
		return 0, 0, ErrInvalidSize
	}
	build := &moduleBuild{backend: b, context: context, device: device, format: desc.Format}
	module, err = build.run(parts)
	if err == nil {
		b.locked(func() { b.modules[module] = moduleOrigin{device, build.imports} })
	}
	if wantLog && (err == nil || ResultOf(err) == ErrModuleBuildFailure) {
		log = b.newLog(build.log)
	}
	return module, log, err
}

func (b *backend) ModuleDynamicLink(modules []Module, wantLog bool) (log ModuleBuildLog, err error) {
	if len(modules) == 0 {
		return 0, ErrInvalidNullPointer
	}
	for _, module := range modules {
		if err := valid(b, module); err != nil {
			return 0, err
		}
	}
	// The log has the imports that were missing when each module was built.
	var imports []string
	b.locked(func() {
		for _, module := range modules {
			imports = append(imports, b.modules[module].imports)
		}
	})
	missing := strings.Join(imports, "")
	if missing != "" {
		q := b.inquiry()
		context := front.Ask(q, modules[0], info.ProgramContext)
		if q.Err != nil {
			return 0, q.Err
		}
		err = b.ur.ProgramDynamicLinkExp(context, modules)
	}
	switch {
	case wantLog && err == nil:
		log = b.newLog("")
	case wantLog && ResultOf(err) == ErrModuleLinkFailure:
		log = b.newLog(missing)
	}
	return log, err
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
	b.locked(func() { home = b.modules[module].device })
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

func (b *backend) ModuleGetProperties(module Module) (ModuleProperties, error) {
	var hasImports bool
	b.locked(func() { hasImports = b.modules[module].imports != "" })
	return ModuleProperties{flagIf(hasImports, ModulePropertyFlagImports)}, valid(b, module)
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
