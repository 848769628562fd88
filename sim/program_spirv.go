package sim

import (
	"bytes"
	"maps"
	"sync"

	"github.com/urmock/urmock/internal/launch"
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/internal/spirv"
	"github.com/urmock/urmock/internal/spirv/exec"
)

// linked is the executable of SPIR-V modules.
type linked struct {
	program *exec.Program
	modules []*spirv.Module

	mu sync.Mutex
	// variants are the builds for kernels with constants of their own.
	variants []variant
}

type variant struct {
	constants constants
	*linked
}

// loadSPIRV links the units, each with its own constants.
func (m *Machine) loadSPIRV(units []unit) (executable, error) {
	var modules []*spirv.Module
	for _, u := range units {
		module, err := u.parse()
		if err == nil && len(u.Constants) > 0 {
			module, err = module.Specialize(u.Constants)
		}
		if err != nil {
			return nil, err
		}
		modules = append(modules, module)
	}
	program, err := exec.Build(&m.core().space, nil, modules...)
	if err != nil {
		return nil, err
	}
	return &linked{program: program, modules: modules}, nil
}

func (l *linked) kernelNames() (names []string) {
	for _, k := range l.program.Kernels() {
		names = append(names, k.Info().Name)
	}
	return names
}

func (l *linked) kernel(name string) launch.Kernel { return l.program.Kernel(name) }

func (l *linked) global(name string) (memory.View, bool) { return l.program.Global(name) }

// bind has nothing to add, as constants and globals were built in.
func (*linked) bind(*launch.Launch, *launch.Info) {}

func (l *linked) log() string { return l.program.Log() }

func (l *linked) specialized(values constants) (executable, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, v := range l.variants {
		if maps.EqualFunc(v.constants, values, bytes.Equal) {
			return v.linked, nil
		}
	}
	program, err := l.program.Variant(values, l.modules...)
	if err != nil {
		return nil, err
	}
	v := variant{values, &linked{program: program}}
	l.variants = append(l.variants, v)
	return v.linked, nil
}

func (l *linked) unload() {
	for _, v := range l.variants {
		v.unload()
	}
	l.program.Release()
}
