package sim

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Build describes one step in building a program, for one device.
type Build struct {
	// Step is the entry point: it builds, compiles or links.
	Step    ur.Function
	Program ur.Program
	Device  ur.Device
	// Sources holds the bytes that the program, or each linked one, was made from.
	Sources [][]byte
	Options string
}

// CheckBuilds calls check for each later build, compilation and link. If it returns an error
// the step fails, with the error's text as the build log.
func (m *Machine) CheckBuilds(check func(Build) error) (stop func()) {
	return m.relay(m.buildChecks.add(check), func(c controls) func() { return c.CheckBuilds(check) })
}

// step is one call that builds, compiles or links.
type step struct {
	fn      ur.Function
	options string
	flags   ur.ProgramFlags
	// load asks for an executable, and failure is the error if something is wrong.
	load    bool
	failure ur.Result
}

// mayLackSymbols reports whether the executable may leave imports for a dynamic link.
func (s step) mayLackSymbols() bool { return s.flags&ur.ProgramFlagAllowUnresolvedSymbols != 0 }

func (s step) has(option string) bool { return slices.Contains(strings.Fields(s.options), option) }

// advance takes a program's i-th build from its source as far as the step goes.
func (m *Machine) advance(p *program, i int, s step) error {
	p.mu.Lock()
	before, values := p.builds[i], p.constants
	p.mu.Unlock()
	after := build{source: before.source, objects: slices.Clone(before.source), options: s.options}
	if p.il != nil || p.isDummy() {
		after.objects[0].Constants = values
	}
	err := m.checkBuild(p, p.devices[i], after.objects, s)
	if err == nil && p.compiler != nil {
		before.executable = nil // Other options make another program.
		err = after.translate(p.compiler, p.devices[i])
	}
	if err == nil {
		err = compile(after.objects)
	}
	if s.has("-cl-uniform-work-group-size") {
		after.objects[0].uniform = true
	}
	if spirv.AsksToFlushDenormals(s.options) {
		for j := range after.objects {
			after.objects[j].FlushesDenormals = true
		}
	}
	switch {
	case err != nil || !s.load:
	case s.failure == ur.ErrProgramLinkFailure && s.has("-create-library"):
		after.binaryType = ur.ProgramBinaryTypeLibrary
	case before.executable != nil && before.objects[0].hasSettingsOf(after.objects[0]) && (s.mayLackSymbols() || before.executable.unresolved() == nil):
		after.executable = before.executable
	default:
		after.executable, err = m.load(p, p.devices[i], after.objects, s)
	}
	if err == nil {
		p.install(i, after)
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.builds[i] = build{source: before.source, status: ur.ProgramBuildStatusError, options: s.options, log: after.log + err.Error()}
	p.generation.Add(1)
	return s.failure.Because("%s", strings.TrimSpace(p.builds[i].log))
}

func (m *Machine) checkBuild(p *program, d *device, units []unit, s step) error {
	for _, check := range m.buildChecks.all() {
		described := Build{Step: s.fn, Program: ur.Program(p.Handle()), Device: ur.Device(d.Handle()), Options: s.options}
		for _, u := range units {
			described.Sources = append(described.Sources, bytes.Clone(u.Source))
		}
		if err := (*check)(described); err != nil {
			return err
		}
	}
	return nil
}

// advanceOn takes a step for each of the devices.
func (m *Machine) advanceOn(p *program, devices []*device, s step) error {
	var indices []int
	for _, d := range devices {
		i := p.indexOf(d)
		switch {
		case i < 0:
			return ur.ErrInvalidDevice.Because("%v was not made for %v", p, d)
		case p.context.hasLost(d):
			return ur.ErrDeviceLost
		case !s.load && p.isNativeBinary(d):
			return ur.ErrInvalidOperation.Because("%v is a Level Zero binary, which can be built but not compiled", p)
		case !slices.Contains(indices, i):
			indices = append(indices, i)
		}
	}
	var failure error
	for _, i := range indices {
		if err := m.advance(p, i, s); err != nil {
			failure = err
		}
	}
	return failure
}

// needsUniformGroups reports whether the program, or any that was linked into it, was
// built for work-groups of one size on d.
func (p *program) needsUniformGroups(d *device) bool {
	i := p.indexOf(d)
	p.mu.Lock()
	defer p.mu.Unlock()
	return i >= 0 && slices.ContainsFunc(p.builds[i].objects, func(u unit) bool { return u.uniform })
}

// isNativeBinary reports whether the program can only be built on d, as one made
// from a binary is on Level Zero.
func (p *program) isNativeBinary(d *device) bool {
	return p.fromBinary.Load() && d.limits().backend == ur.BackendLevelZero
}

func (m *Machine) advanceIn(contextHandle ur.Context, h ur.Program, s step) error {
	c, err := m.context(s.fn, contextHandle)
	if err != nil {
		return err
	}
	p, err := m.program(s.fn, h)
	if err != nil {
		return err
	}
	if err := m.admit(s.fn, c, p.Object, p.context); err != nil {
		return err
	}
	return m.advanceOn(p, p.devices, s)
}

// buildTargets looks up the devices that a multi-device entry point builds for.
func (m *Machine) buildTargets(fn ur.Function, c *context, list []ur.Device) ([]*device, error) {
	devices, err := m.devicesOf(fn, c, list)
	if err == nil && !ask(devices[0], info.DeviceMultiDeviceCompileSupportExp) {
		err = ur.ErrUnsupportedFeature.Because("%v cannot build for a list of devices", devices[0])
	}
	return devices, err
}

func (m *Machine) advanceFor(h ur.Program, list []ur.Device, s step) error {
	p, err := m.program(s.fn, h)
	if err != nil {
		return err
	}
	devices, err := m.buildTargets(s.fn, p.context, list)
	if err != nil {
		return err
	}
	return m.advanceOn(p, devices, s)
}

// ProgramBuild implements [ur.API].
func (m *Machine) ProgramBuild(c ur.Context, h ur.Program, options string) error {
	return m.advanceIn(c, h, step{fn: ur.FunctionProgramBuild, options: options, load: true, failure: ur.ErrProgramBuildFailure})
}

// ProgramBuildExp implements [ur.API].
func (m *Machine) ProgramBuildExp(h ur.Program, devices []ur.Device, options string) error {
	return m.advanceFor(h, devices, step{fn: ur.FunctionProgramBuildExp, options: options, load: true, failure: ur.ErrProgramBuildFailure})
}

// ProgramBuildWithFlagsExp implements [ur.API].
func (m *Machine) ProgramBuildWithFlagsExp(h ur.Program, devices []ur.Device, flags ur.ProgramFlags, options string) error {
	return m.advanceFor(h, devices, step{fn: ur.FunctionProgramBuildWithFlagsExp, options: options, flags: flags, load: true, failure: ur.ErrProgramBuildFailure})
}

// ProgramCompile implements [ur.API].
func (m *Machine) ProgramCompile(c ur.Context, h ur.Program, options string) error {
	return m.advanceIn(c, h, step{fn: ur.FunctionProgramCompile, options: options, failure: ur.ErrProgramBuildFailure})
}

// ProgramCompileExp implements [ur.API].
func (m *Machine) ProgramCompileExp(h ur.Program, devices []ur.Device, options string) error {
	return m.advanceFor(h, devices, step{fn: ur.FunctionProgramCompileExp, options: options, failure: ur.ErrProgramBuildFailure})
}

// ProgramCompileWithFlagsExp implements [ur.API].
func (m *Machine) ProgramCompileWithFlagsExp(h ur.Program, devices []ur.Device, flags ur.ProgramFlags, options string) error {
	return m.advanceFor(h, devices, step{fn: ur.FunctionProgramCompileWithFlagsExp, options: options, flags: flags, failure: ur.ErrProgramBuildFailure})
}

// ProgramLink implements [ur.API]. If linking fails, it still returns a program,
// which holds the log and must be released.
func (m *Machine) ProgramLink(h ur.Context, inputs []ur.Program, options string) (ur.Program, error) {
	c, err := m.context(ur.FunctionProgramLink, h)
	if err != nil {
		return 0, err
	}
	return m.link(c, c.devices, inputs, step{fn: ur.FunctionProgramLink, options: options})
}

// ProgramLinkExp implements [ur.API], as [Machine.ProgramLink] does.
func (m *Machine) ProgramLinkExp(h ur.Context, list []ur.Device, inputs []ur.Program, options string) (ur.Program, error) {
	return m.linkFor(h, list, inputs, step{fn: ur.FunctionProgramLinkExp, options: options})
}

// ProgramLinkWithFlagsExp implements [ur.API], as [Machine.ProgramLink] does.
func (m *Machine) ProgramLinkWithFlagsExp(h ur.Context, list []ur.Device, flags ur.ProgramFlags, inputs []ur.Program, options string) (ur.Program, error) {
	return m.linkFor(h, list, inputs, step{fn: ur.FunctionProgramLinkWithFlagsExp, options: options, flags: flags})
}

func (m *Machine) linkFor(h ur.Context, list []ur.Device, inputs []ur.Program, s step) (ur.Program, error) {
	c, err := m.context(s.fn, h)
	if err != nil {
		return 0, err
	}
	devices, err := m.buildTargets(s.fn, c, list)
	if err != nil {
		return 0, err
	}
	return m.link(c, devices, inputs, s)
}

func (m *Machine) link(c *context, devices []*device, inputs []ur.Program, s step) (ur.Program, error) {
	s.load, s.failure = true, ur.ErrProgramLinkFailure
	linked := newProgram(c, devices)
	for _, h := range inputs {
		p, err := m.program(s.fn, h)
		if err != nil {
			return 0, err
		}
		if err := m.admit(s.fn, c, p.Object, p.context); err != nil {
			return 0, err
		}
		for i, d := range devices {
			at := p.indexOf(d)
			if at < 0 || p.build(at).objects == nil || p.isNativeBinary(d) {
				return 0, ur.ErrInvalidOperation.Because("%v is not a compiled object for %v", p, d)
			}
			linked.builds[i].source = append(linked.builds[i].source, p.build(at).objects...)
		}
	}
	h := add[ur.Program](m, linked, c.Object)
	err := m.advanceOn(linked, devices, s)
	if err != nil && !errors.Is(err, ur.ErrProgramLinkFailure) {
		linked.Release()
		return 0, err
	}
	return h, err
}

// translate replaces the build's objects with what a compiler makes.
func (b *build) translate(compile ur.Compiler, d *device) error {
	module, log, err := compile(ur.Device(d.Handle()), b.options)
	b.objects, b.log = []unit{newUnit(module, nil)}, log
	return err
}
