package sim

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/report/misuse"
)

// linked is the executable of SPIR-V modules.
type linked struct {
	program *exec.Program
	modules []*spirv.Module
	// parts is nil unless a dynamic link made it. It then has the executables whose variables it
	// uses, that of its own program first.
	parts []*linked
	// sharers counts the executables that have this one as a part.
	sharers atomic.Int32

	mu sync.Mutex
	// variants are the builds for kernels with constants of their own.
	variants []variant
}

type variant struct {
	constants constants
	*linked
}

// loadSPIRV links the units, each with its own constants.
func (m *Machine) loadSPIRV(d *device, units []unit, s step) (executable, error) {
	var modules []*spirv.Module
	for _, u := range units {
		module, err := u.parse()
		if err == nil && len(u.Constants) > 0 {
			module, err = module.Specialize(u.Constants)
		}
		if err == nil && u.FlushesDenormals {
			module, err = module.FlushingDenormals()
		}
		if err != nil {
			return nil, err
		}
		modules = append(modules, module)
	}
	program, err := exec.BuildUnlinked(&m.core().space, client.KernelRules, modules...)
	if err != nil {
		return nil, err
	}
	l := &linked{program: program, modules: modules}
	if err := l.unresolved(); err != nil && !s.mayLackSymbols() {
		l.unload()
		return nil, err
	}
	if err := d.checkFit(program); err != nil {
		l.unload()
		return nil, err
	}
	// The device has no assembler, so this fails as bad assembly does on a real one. The build
	// still succeeds if any kernel can be run or skipped.
	if program.NeedsAssembler() && (m.config.Skip == nil || !slices.ContainsFunc(l.kernelNames(), m.config.Skip)) {
		l.unload()
		log := strings.TrimSpace(l.log())
		m.config.Report(finding.Finding{
			Kind: finding.Unsupported, Message: log, EntryPoint: s.fn.String(), Kernel: kernelname.Short(l.kernelNames()[0]),
			Notes: misuse.At(nil, "it was built", handles.Stack()),
		})
		return nil, errors.New(log)
	}
	m.count(program)
	return l, nil
}

func (l *linked) kernelNames() (names []string) {
	for _, k := range l.program.Kernels() {
		names = append(names, k.Info().Name)
	}
	return names
}

func (l *linked) kernel(name string) launch.Kernel { return l.program.Kernel(name) }

func (l *linked) global(name string) (memory.View, bool) {
	if l.parts != nil {
		// A library may have a variable of the same name.
		if view, isOwn := l.parts[0].global(name); isOwn {
			return view, true
		}
	}
	return l.program.Global(name)
}

func (l *linked) unresolved() error { return l.program.Unresolved() }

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
	program, err := l.program.Variant(values)
	if err != nil {
		return nil, err
	}
	v := variant{values, &linked{program: program}}
	l.variants = append(l.variants, v)
	return v.linked, nil
}

// unload is called by the executable's program and by each of its sharers. The last frees it.
func (l *linked) unload() {
	if l.sharers.Add(-1) >= 0 {
		return
	}
	for _, part := range l.parts {
		part.unload()
	}
	for _, v := range l.variants {
		v.unload()
	}
	l.program.Release()
}
