package capi

import (
	"errors"
	"sync"

	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/kernelinterop"
	"github.com/urmock/urmock/ur"
)

// This file has what a test needs that scripts its device rather than simulates it.

// UseDummy puts the dummy back end in the simulator's place until the mock ends.
func (m *Mock) UseDummy() { m.add(&Item{undo: sync.OnceFunc(m.api.process.UseDummy())}) }

// DeclareKernel gives every program that is not SPIR-V a kernel with no body, for good.
func (m *Mock) DeclareKernel(name string) error {
	if name == "" {
		return errors.New("a kernel needs a name")
	}
	m.api.process.Mock.Sim.Register(kernel.Declare(name))
	return nil
}

// InstallKernelInterop adds the hooks of [kernelinterop.Install].
func (m *Mock) InstallKernelInterop() (ID, error) {
	return m.add(&Item{undo: sync.OnceFunc(friend.Of(kernelinterop.Install(m.api.process.Mock)).End)}), nil
}

// IsQuery reports whether name is that of an entry point which follows the size protocol.
func IsQuery(name string) bool {
	for _, f := range ur.Functions() {
		if f.String() == name {
			_, isQuery := f.NewParams().(ur.QueryParams)
			return isQuery
		}
	}
	return false
}
