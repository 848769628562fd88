package sim

import "errors"

func (m *Machine) loadSPIRV([]unit) (executable, error) {
	return nil, errors.New("running SPIR-V is not supported")
}
