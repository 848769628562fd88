package ze

import (
	"cmp"
	"errors"
	"slices"

	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// moduleBuild makes one module, in the steps that UR takes to make a program.
type moduleBuild struct {
	*backend
	context Context
	device  Device
	format  ModuleFormat
	// log is what the steps so far have said.
	log string
	// imports is the log of a build that failed only for what the program lacks.
	imports string
}

// run returns the program that the parts build into.
func (m *moduleBuild) run(parts []ModulePart) (program ur.Program, err error) {
	if len(parts) == 1 {
		program, err = m.build(parts[0])
	} else {
		program, err = m.link(parts)
	}
	// Input that is not SPIR-V stands for the mock's Go kernels, so it is an error if there
	// are none.
	if err == nil && !slices.ContainsFunc(parts, func(p ModulePart) bool { return spirv.HasMagic(p.Input) }) {
		err = m.requireKernels(program)
	}
	if err != nil && program != 0 {
		return 0, errors.Join(err, m.ur.ProgramRelease(program))
	}
	return program, err
}

func (m *moduleBuild) build(part ModulePart) (ur.Program, error) {
	program, err := m.prepare(part, m.ur.ProgramBuild)
	if !errors.Is(err, ur.ErrProgramBuildFailure) {
		return program, err
	}
	retried := m.ur.ProgramBuildWithFlagsExp(program, []Device{m.device}, ur.ProgramFlagAllowUnresolvedSymbols, part.BuildFlags)
	if retried == nil && m.acceptImports(program) {
		return program, nil
	}
	return program, err
}

// acceptImports reports whether a program that was built at the second attempt, with its imports
// left open, has any. Level Zero leaves those to a dynamic link. If it has none, the first attempt
// failed for a reason that stands, such as a fault.
func (m *moduleBuild) acceptImports(program ur.Program) bool {
	// No kernel has this name, but a program that lacks symbols says so first.
	kernel, err := m.ur.KernelCreate(program, "")
	if err == nil {
		_ = m.ur.KernelRelease(kernel) // A back end that takes any name knows nothing of imports.
	}
	if !errors.Is(err, ur.ErrInvalidProgramExecutable) {
		return false
	}
	m.imports, m.log = m.log, ""
	return true
}

func (m *moduleBuild) requireKernels(program ur.Program) error {
	kernels, err := info.Get(m.ur, program, info.ProgramNumKernels)
	switch {
	case err != nil || kernels > 0:
		return err
	case m.format == ModuleFormatNative:
		return ErrInvalidNativeBinary
	}
	m.log = "the module is not SPIR-V"
	return ErrModuleBuildFailure
}

// prepare makes a program of one part, and builds or compiles it. Even if that fails, the
// caller must release a program that is not null.
func (m *moduleBuild) prepare(part ModulePart, step func(ur.Context, ur.Program, string) error) (program ur.Program, err error) {
	if m.format == ModuleFormatNative {
		program, err = m.ur.ProgramCreateWithBinary(m.context, []Device{m.device}, [][]byte{part.Input}, nil)
	} else {
		program, err = m.ur.ProgramCreateWithIL(m.context, part.Input, nil)
		if errors.Is(err, ur.ErrInvalidBinary) {
			m.log = "the module is not valid SPIR-V: " + err.Error()
			return 0, ErrModuleBuildFailure
		}
		if err == nil && len(part.Constants) > 0 {
			err = m.ur.ProgramSetSpecializationConstants(program, part.Constants)
		}
	}
	if err != nil {
		return program, err
	}
	err = step(m.context, program, part.BuildFlags)
	return program, cmp.Or(err, m.readLog(program))
}

func (m *moduleBuild) compile(context ur.Context, program ur.Program, flags string) error {
	if m.format == ModuleFormatNative {
		if err := m.ur.ProgramAllowLinkingExt(program); err != nil {
			return err
		}
	}
	return m.ur.ProgramCompile(context, program, flags)
}

// link is prepare for several parts.
func (m *moduleBuild) link(parts []ModulePart) (linked ur.Program, err error) {
	var objects []ur.Program
	defer func() {
		for _, object := range objects {
			err = cmp.Or(err, m.ur.ProgramRelease(object))
		}
	}()
	for _, part := range parts {
		object, err := m.prepare(part, m.compile)
		if object != 0 {
			objects = append(objects, object)
		}
		if err != nil {
			return 0, err
		}
	}
	linked, err = m.ur.ProgramLink(m.context, objects, "")
	if linked != 0 {
		err = cmp.Or(err, m.readLog(linked))
	}
	if !errors.Is(err, ur.ErrProgramLinkFailure) {
		return linked, err
	}
	if linked != 0 {
		objects = append(objects, linked)
	}
	linked, err = m.ur.ProgramLinkWithFlagsExp(m.context, []Device{m.device}, ur.ProgramFlagAllowUnresolvedSymbols, objects[:len(parts)], "")
	if err != nil || !m.acceptImports(linked) {
		return linked, ErrModuleBuildFailure
	}
	return linked, nil
}

func (m *moduleBuild) readLog(program ur.Program) error {
	q := m.inquiry()
	m.log += front.Ask(q, program, info.ProgramBuildLog.For(m.device))
	return q.Err
}
