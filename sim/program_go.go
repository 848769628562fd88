package sim

import (
	"maps"
	"slices"
	"sync"

	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/kernel"
)

// Register adds kernels to every program that is not SPIR-V, built already or not.
// Of two with one name, the later counts.
func (m *Machine) Register(kernels ...kernel.Kernel) {
	m.mu.Lock()
	m.kernels = append(m.kernels, kernels...)
	m.mu.Unlock()
	for _, follower := range m.leader.followers.all() {
		declareTo(*follower, kernels)
	}
}

func (m *Machine) registeredKernels() []kernel.Kernel {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.kernels
}

// registered is the executable whose kernels are those of the machine.
type registered struct {
	machine   *Machine
	program   *program
	constants constants
	open      bool
	names     []string

	mu sync.Mutex
	// globals are made when first needed. The map is replaced, never changed.
	globals map[string]memory.View
}

func newRegistered(m *Machine, p *program, units []unit) *registered {
	r := &registered{machine: m, program: p, constants: constants{}}
	for _, u := range units {
		maps.Copy(r.constants, u.Constants)
		r.open, r.names = r.open || u.open, append(r.names, u.names...)
	}
	return r
}

func (r *registered) kernelNames() []string {
	names := slices.Clone(r.names)
	for _, k := range r.machine.registeredKernels() {
		names = append(names, k.Info().Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (r *registered) kernel(name string) launch.Kernel {
	for _, k := range slices.Backward(r.machine.registeredKernels()) {
		if k.Info().Name == name {
			return k
		}
	}
	if r.open {
		return kernel.Declare(name)
	}
	return nil
}

func (r *registered) global(name string) (memory.View, bool) {
	for _, k := range slices.Backward(r.machine.registeredKernels()) {
		declared := k.Info().Globals
		if slices.ContainsFunc(declared, func(g launch.Global) bool { return g.Name == name }) {
			view, ok := r.globalsWith(declared)[name]
			return view, ok
		}
	}
	return memory.View{}, false
}

// globalsWith returns the program's globals, after making those of the declared
// ones that it lacks.
func (r *registered) globalsWith(declared []launch.Global) map[string]memory.View {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, g := range declared {
		if _, ok := r.globals[g.Name]; ok {
			continue
		}
		block, err := r.machine.core().space.Device(g.Size, partOf{memory.Label("global " + g.Name + " of " + r.program.String()), r.program.Handle()})
		if err == nil && block.View().Fill([]byte{0}) == nil {
			globals := map[string]memory.View{g.Name: block.View()}
			maps.Copy(globals, r.globals)
			r.globals = globals
		}
	}
	return r.globals
}

func (r *registered) bind(l *launch.Launch, info *launch.Info) {
	l.Constants = r.constants
	if len(info.Globals) > 0 {
		l.Globals = r.globalsWith(info.Globals)
	}
}

func (r *registered) specialized(values constants) (executable, error) {
	all := maps.Clone(r.constants)
	maps.Copy(all, values)
	return withConstants{r, all}, nil
}

// withConstants is an executable whose Go kernels see other constants.
type withConstants struct {
	*registered
	constants constants
}

func (w withConstants) bind(l *launch.Launch, info *launch.Info) {
	w.registered.bind(l, info)
	l.Constants = w.constants
}

func (*registered) unresolved() error { return nil }

func (*registered) log() string { return "" }

func (r *registered) unload() {
	for _, name := range slices.Sorted(maps.Keys(r.globals)) {
		r.machine.discard(r.globals[name].Block)
	}
}
