package sim

import (
	"bytes"
	"maps"

	"github.com/urmock/urmock/itt"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// ProgramSetSpecializationConstants implements [ur.API].
func (m *Machine) ProgramSetSpecializationConstants(h ur.Program, list []ur.SpecializationConstantInfo) error {
	p, err := m.program(ur.FunctionProgramSetSpecializationConstants, h)
	switch {
	case err != nil:
		return err
	case !p.devices[0].limits().programConstants:
		return ur.ErrUnsupportedFeature.Because("%v takes no specialization constants for a program", p.devices[0])
	case p.il == nil && !p.isDummy():
		return ur.ErrInvalidProgram.Because("%v was not made from IL", p)
	}
	if err := checkConstants(p.build(0).source, list); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.constants = p.constants.with(list)
	return nil
}

// constants holds the values of specialization constants, by id.
type constants map[uint32][]byte

func (c constants) with(list []ur.SpecializationConstantInfo) constants {
	changed := make(constants, len(c)+len(list))
	maps.Copy(changed, c)
	for _, constant := range list {
		changed[constant.ID] = bytes.Clone(constant.Value)
	}
	return changed
}

// checkConstants returns the error for a constant that the units cannot take. Go
// kernels declare none, so they take any.
func checkConstants(units []unit, list []ur.SpecializationConstantInfo) error {
	for _, constant := range list {
		if len(constant.Value) == 0 {
			return ur.ErrInvalidValue.Because("the value of constant %d has no bytes", constant.ID)
		}
		// The SYCL runtime sets ITT's on every program, instrumented or not.
		known := constant.ID == itt.SpecConstantID
		for _, u := range units {
			if !u.isSPIRV() {
				known = true
				continue
			}
			module, err := u.parse()
			if err != nil {
				return ur.ErrInvalidProgram.Because("%v", err)
			}
			size, declared := module.SpecSizes[constant.ID]
			if declared && size != len(constant.Value) {
				return ur.ErrInvalidValue.Because("constant %d takes %d bytes, got %d", constant.ID, size, len(constant.Value))
			}
			known = known || declared
		}
		if !known {
			return ur.ErrInvalidSpecID.Because("the program has no constant %d", constant.ID)
		}
	}
	return nil
}

// KernelSetSpecializationConstants implements [ur.API]. The kernel's later launches
// have these constants in place of its program's.
func (m *Machine) KernelSetSpecializationConstants(h ur.Kernel, list []ur.SpecializationConstantInfo) error {
	k, err := m.kernel(ur.FunctionKernelSetSpecializationConstants, h)
	switch {
	case err != nil:
		return err
	case !ask(k.program.devices[0], info.DeviceKernelSetSpecializationConstants):
		return ur.ErrUnsupportedFeature.Because("%v takes no specialization constants for a kernel", k.program.devices[0])
	}
	for i := range k.program.devices {
		if b := k.program.build(i); b.executable != nil {
			if err := checkConstants(b.objects, list); err != nil {
				return err
			}
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.unshare()
	k.args.constants = k.args.constants.with(list)
	return nil
}
