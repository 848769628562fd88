package sim

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// relinked is the executable that a dynamic link gives a program's i-th build.
type relinked struct {
	code       *code
	i          int
	executable *linked
}

// ProgramDynamicLinkExp implements [ur.API]. If it fails, no program changes.
func (m *Machine) ProgramDynamicLinkExp(h ur.Context, list []ur.Program) error {
	const fn = ur.FunctionProgramDynamicLinkExp
	c, err := m.context(fn, h)
	switch {
	case err != nil:
		return err
	case c.devicesWith(info.DeviceDynamicLinkSupportExp) == 0:
		return ur.ErrUnsupportedFeature.Because("no device of %v links dynamically", c)
	}
	programs, err := m.builtPrograms(fn, c, list)
	if err != nil {
		return err
	}
	var made []relinked
	for _, p := range programs {
		for i, d := range p.devices {
			e, err := m.linkDynamically(p, d, programs)
			if err != nil {
				for _, r := range made {
					r.executable.unload()
				}
				return err
			}
			if e != nil {
				made = append(made, relinked{p.code, i, e})
			}
		}
	}
	for _, r := range made {
		b := r.code.build(r.i)
		b.executable, b.log = r.executable, ""
		r.code.install(r.i, b)
	}
	return nil
}

// builtPrograms looks up programs of c that are built for some device, and returns each once.
func (m *Machine) builtPrograms(fn ur.Function, c *context, list []ur.Program) (programs []*program, err error) {
	for _, h := range list {
		p, err := m.program(fn, h)
		if err != nil {
			return nil, err
		}
		if err := m.admit(fn, c, p.Object, p.context); err != nil {
			return nil, err
		}
		if _, err := p.anyExecutable(); err != nil {
			return nil, ur.ErrInvalidProgram.Because("%v is not built", p)
		}
		if !slices.ContainsFunc(programs, func(other *program) bool { return other.code == p.code }) {
			programs = append(programs, p)
		}
	}
	return programs, nil
}

// linkDynamically resolves p's imports on a device by the programs, among which p is. It returns
// nil if p needs nothing there.
func (m *Machine) linkDynamically(p *program, d *device, programs []*program) (*linked, error) {
	own, _ := p.executableOn(d)
	if own == nil {
		return nil, nil
	}
	if p.context.hasLost(d) {
		return nil, ur.ErrDeviceLost
	}
	if err := m.checkBuild(p, d, p.build(p.indexOf(d)).objects, step{fn: ur.FunctionProgramDynamicLinkExp}); err != nil {
		return nil, ur.ErrProgramLinkFailure.Because("%v: %v", p, err)
	}
	if own.unresolved() == nil {
		return nil, nil
	}
	parts := []*linked{own.(*linked)}
	for _, library := range programs {
		e, _ := library.executableOn(d)
		if l, ok := e.(*linked); ok {
			parts = l.appendParts(parts)
		}
	}
	var libraries []*exec.Program
	for _, part := range parts[1:] {
		libraries = append(libraries, part.program)
	}
	program, err := parts[0].program.LinkWith(libraries...)
	if err != nil {
		return nil, ur.ErrProgramLinkFailure.Because("%v: %v", p, err)
	}
	if err := d.checkFit(program); err != nil {
		program.Release()
		return nil, ur.ErrProgramLinkFailure.Because("%v: %v", p, err)
	}
	for _, part := range parts {
		part.sharers.Add(1)
	}
	return &linked{program: program, modules: parts[0].modules, parts: parts}, nil
}

// appendParts adds to a list the executables that were built, and that l is made of, unless it
// has them already.
func (l *linked) appendParts(list []*linked) []*linked {
	parts := l.parts
	if parts == nil {
		parts = []*linked{l}
	}
	for _, part := range parts {
		if !slices.Contains(list, part) {
			list = append(list, part)
		}
	}
	return list
}
