package opencl

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/compute/clc"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// compile turns a program's source into SPIR-V.
func (d *Driver) compile(p *program, device ur.Device, given string) (module []byte, log string, err error) {
	// The back end is the caller here, and must not be unwound.
	defer catchFailedQuery(&err)
	compiler, err := d.compiler()
	if err != nil {
		return nil, "", err
	}
	arguments, ok := options(given).forClang()
	if !ok {
		return nil, "", fmt.Errorf("%q are not build options of OpenCL", given)
	}
	if options(given).has(correctlyRounded) && ask(d, device, info.DeviceSingleFPConfig)&ur.DeviceFPCapabilityFlagCorrectlyRoundedDivideSqrt == 0 {
		return nil, "", errors.New(correctlyRounded + " needs a device that has CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT")
	}
	source := clc.Source{Path: "source.cl", Text: []byte(p.source), InMemory: true, Options: arguments, Target: d.target(device)}
	if headers := p.headers.Load(); headers != nil {
		source.Headers = *headers
	}
	compiled, err := compiler.Build(context.Background(), source)
	if refusal, refused := errors.AsType[*clc.BuildError](err); refused && refusal.Unsupported != "" {
		firstLine, _, _ := strings.Cut(refusal.Log, "\n")
		d.reportUnsupported(refusal.Unsupported + ": " + firstLine)
	}
	if err == nil {
		p.attributes.Store(&[]attributes{compiled.Attributes})
	}
	return compiled.Module, compiled.Warnings, err
}

// coversAll reports whether a list of devices names all of them. An empty one does.
func coversAll(given, all []ur.Device) bool {
	return len(given) == 0 || len(given) == len(all) && !slices.ContainsFunc(all, func(h ur.Device) bool { return !slices.Contains(given, h) })
}

// checkBuild returns the error, if any, that stops a build or compilation from starting.
func (d *Driver) checkBuild(h ur.Program, o options, badOptions cl.Status) error {
	p := d.programOf(h)
	// Only a compiler of source reads the options. Runtimes that hand over SPIR-V add those of their vendor's.
	if _, ok := o.forClang(); !ok && p.fromSource {
		return badOptions
	}
	return when[error](p.kernels.Load() > 0, cl.InvalidOperation)
}

// notifyBuildEnded calls the callback of a build that has ended, well or not.
func (d *Driver) notifyBuildEnded(notify callback, h ur.Program) {
	if notify.fn != 0 && h != 0 {
		d.config.Call(notify.fn, d.cells.Address(handles.Handle(h)), notify.data, 0, 0)
	}
}

func (d *Driver) buildProgram(h ur.Program, devices list[ur.Device], o options, notify callback) error {
	if err := d.checkBuild(h, o, cl.InvalidBuildOptions); err != nil {
		return err
	}
	defer d.notifyBuildEnded(notify, h)
	if coversAll(devices, ask(d, h, info.ProgramDevices)) {
		return d.mock.ProgramBuild(ask(d, h, info.ProgramContext), h, string(o))
	}
	return d.mock.ProgramBuildExp(h, devices, string(o))
}

func (d *Driver) compileProgram(h ur.Program, devices list[ur.Device], o options, included list[ur.Program], names uintptr, notify callback) (err error) {
	if (len(included) == 0) != (names == 0) {
		return cl.InvalidValue
	}
	if err := d.checkBuild(h, o, cl.InvalidCompilerOptions); err != nil {
		return err
	}
	if !d.programOf(h).fromSource && len(ask(d, h, info.ProgramIL)) == 0 {
		return cl.InvalidOperation
	}
	if slices.ContainsFunc(included, func(p ur.Program) bool { return !d.shareContext(handles.Handle(p), handles.Handle(h)) }) {
		return cl.InvalidContext
	}
	var headers []clc.Header
	for i, name := range cabi.Slice[uintptr](names, len(included)) {
		headers = append(headers, clc.Header{Name: cabi.String(name), Text: d.programOf(included[i]).source})
	}
	defer d.notifyBuildEnded(notify, h)
	p := d.programOf(h)
	p.headers.Store(when(headers != nil, &headers))
	defer p.headers.Store(nil)
	if coversAll(devices, ask(d, h, info.ProgramDevices)) {
		err = d.mock.ProgramCompile(ask(d, h, info.ProgramContext), h, string(o))
	} else {
		err = d.mock.ProgramCompileExp(h, devices, string(o))
	}
	if errors.Is(err, ur.ErrProgramBuildFailure) {
		return cl.CompileProgramFailure
	}
	return err
}

func (d *Driver) linkProgram(c ur.Context, devices list[ur.Device], o options, inputs list[ur.Program], notify callback) (h ur.Program, err error) {
	if len(inputs) == 0 {
		return 0, cl.InvalidValue
	}
	if slices.ContainsFunc(inputs, func(p ur.Program) bool { return !d.shareContext(handles.Handle(p), handles.Handle(c)) }) {
		return 0, cl.InvalidContext
	}
	if !o.suitLinker() && slices.ContainsFunc(inputs, func(p ur.Program) bool { return d.programOf(p).fromSource }) {
		return 0, cl.InvalidLinkerOptions
	}
	all := ask(d, c, info.ContextDevices)
	if len(devices) == 0 {
		devices = all
	}
	if slices.ContainsFunc(devices, func(h ur.Device) bool { return !slices.Contains(all, h) }) {
		return 0, cl.InvalidDevice
	}
	devices, err = d.linkable(devices, inputs)
	if err != nil {
		return 0, err
	}
	if coversAll(devices, all) {
		h, err = d.mock.ProgramLink(c, inputs, string(o))
	} else {
		h, err = d.mock.ProgramLinkExp(c, devices, inputs, string(o))
	}
	if err == nil {
		var sources []attributes
		for _, input := range inputs {
			sources = append(sources, d.programOf(input).sources()...)
		}
		d.programOf(h).attributes.Store(&sources)
	}
	d.notifyBuildEnded(notify, h)
	return h, err
}

// linkable returns the devices for which every input is an object or a library. A device for
// which no input is one is left out. If only some inputs are, the link is invalid.
func (d *Driver) linkable(devices []ur.Device, inputs []ur.Program) (ready []ur.Device, err error) {
	for _, device := range devices {
		usable := 0
		for _, input := range inputs {
			if kind := d.askBinaryType(input, device); kind == ur.ProgramBinaryTypeCompiledObject || kind == ur.ProgramBinaryTypeLibrary {
				usable++
			}
		}
		switch {
		case usable == 0:
		case usable < len(inputs):
			return nil, cl.InvalidOperation
		case !ask(d, device, info.DeviceLinkerAvailable):
			return nil, cl.LinkerNotAvailable
		default:
			ready = append(ready, device)
		}
	}
	return ready, when[error](ready == nil, cl.InvalidOperation)
}
