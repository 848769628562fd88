package kernelinterop

import (
	"cmp"
	"slices"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/pruned"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// Fixture is the hooks of [Install].
type Fixture struct {
	mock  *urmock.Mock
	hooks []*callbacks.Hook

	mu      sync.Mutex
	origins pruned.Map[*handles.Object, origin]
	// programs has the dummy program of each context that has needed one, and
	// owned has the same in order.
	programs map[*handles.Object]ur.Program
	owned    []ur.Program
}

// origin is what an object was made from.
type origin struct {
	context ur.Context
	program ur.Program
	devices []ur.Device
}

// Install adds five hooks that make every kernel agree with its context:
//
//   - after ContextCreate, remember the context and its devices;
//   - after ContextGetInfo, answer DEVICES and NUM_DEVICES;
//   - after ProgramGetInfo, answer those two and CONTEXT;
//   - after KernelGetInfo, answer CONTEXT, and PROGRAM with a dummy program that
//     the fixture owns and releases when the mock closes;
//   - in place of ProgramGetBuildInfo, answer BINARY_TYPE with EXECUTABLE.
//
// The first also notes what programs and kernels are made from, so each gets the
// answers of its own context, and a kernel that has a program keeps it. A dummy
// handle belongs to its parent's context, or else to the newest live one.
// The after hooks leave a query alone that has an [urmock.Answer].
func Install(m *urmock.Mock) *Fixture {
	f := &Fixture{mock: m, programs: map[*handles.Object]ur.Program{}}
	f.hooks = []*callbacks.Hook{
		m.On.Any(
			ur.FunctionContextCreate, ur.FunctionContextCreateWithNativeHandle,
			ur.FunctionProgramCreateWithIL, ur.FunctionProgramCreateWithBinary, ur.FunctionProgramCreateWithNativeHandle,
			ur.FunctionProgramLink, ur.FunctionProgramLinkExp,
			ur.FunctionKernelCreate, ur.FunctionKernelCreateWithNativeHandle,
		).After(f.remember),
		m.On.ContextGetInfo.After(unlessAnswered(m, f.answerContext)),
		m.On.ProgramGetInfo.After(unlessAnswered(m, f.answerProgram)),
		m.On.KernelGetInfo.After(unlessAnswered(m, f.answerKernel)),
		urmock.Answer(m, info.ProgramBuildBinaryType, ur.ProgramBinaryTypeExecutable),
	}
	m.Cleanup(f.releasePrograms)
	return f
}

// unlessAnswered keeps a hook from overriding what the test has answered itself.
func unlessAnswered[P ur.QueryParams](m *urmock.Mock, hook func(P) error) func(P) error {
	return func(p P) error {
		if m.Answered(p.Query()) {
			return nil
		}
		return hook(p)
	}
}

// Remove takes the hooks away. The dummy programs live until the mock closes.
func (f *Fixture) Remove() {
	for _, hook := range f.hooks {
		hook.Remove()
	}
}

func (f *Fixture) remember(p ur.Params) error {
	var made handles.Handle
	var from origin
	for field, h := range ur.Handles(p) {
		switch {
		case field.Role == ur.RoleNew:
			made = h
		case field.Kind == handles.Context:
			from.context = ur.Context(h)
		case field.Kind == handles.Program:
			from.program = ur.Program(h)
		case field.Kind == handles.Device && !slices.Contains(from.devices, ur.Device(h)):
			from.devices = append(from.devices, ur.Device(h))
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.note(made, from)
	return nil
}

func (f *Fixture) note(made handles.Handle, from origin) {
	if o := f.mock.Handles.Find(made); o != nil {
		f.origins.Put(o, from, func(o *handles.Object, _ origin) bool { return !o.Alive() })
	}
}

func (f *Fixture) answerContext(p *ur.ContextGetInfoParams) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	devices := f.originOf(handles.Handle(p.Context)).devices
	if devices == nil {
		return nil
	}
	return cmp.Or(info.ContextDevices.Reply(p, devices), info.ContextNumDevices.Reply(p, uint32(len(devices))))
}

func (f *Fixture) answerProgram(p *ur.ProgramGetInfoParams) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	context := f.contextOf(handles.Handle(p.Program))
	if context == 0 {
		return nil
	}
	devices := f.originOf(handles.Handle(p.Program)).devices
	if devices == nil {
		devices = f.devicesOf(context)
	}
	return cmp.Or(
		info.ProgramContext.Reply(p, context),
		info.ProgramDevices.Reply(p, devices),
		info.ProgramNumDevices.Reply(p, uint32(len(devices))),
	)
}

func (f *Fixture) answerKernel(p *ur.KernelGetInfoParams) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	context := f.contextOf(handles.Handle(p.Kernel))
	switch {
	case context == 0:
		return nil
	case p.PropName == ur.KernelInfoProgram:
		return info.KernelProgram.Reply(p, f.programOf(p.Kernel, context))
	}
	return info.KernelContext.Reply(p, context)
}

// originOf takes the parents of an object that no hook saw made for its origin.
func (f *Fixture) originOf(h handles.Handle) origin {
	o := f.mock.Handles.Find(h)
	from, known := f.origins.Get(o)
	if o == nil || known {
		return from
	}
	for parent := o.Parent(); parent != nil; parent = parent.Parent() {
		switch parent.Handle().Kind() {
		case handles.Context:
			from.context = ur.Context(parent.Lend())
		case handles.Program:
			from.program = ur.Program(parent.Lend())
		default:
		}
	}
	return from
}

func (f *Fixture) contextOf(h handles.Handle) ur.Context {
	from := f.originOf(h)
	if from.context == 0 && from.program != 0 {
		from = f.originOf(handles.Handle(from.program))
	}
	if from.context != 0 {
		return ur.Context(f.lend(handles.Handle(from.context)))
	}
	for _, o := range slices.Backward(f.mock.Handles.Live()) {
		if o.Handle().Kind() == handles.Context {
			// From now on it stays there, whichever contexts follow.
			f.note(h, origin{context: ur.Context(o.Handle())})
			return ur.Context(o.Handle())
		}
	}
	return 0
}

// lend keeps h valid while its object lives, as for any handle that a query gives.
func (f *Fixture) lend(h handles.Handle) handles.Handle {
	if o := f.mock.Handles.Find(h); o != nil {
		o.Lend()
	}
	return h
}

func (f *Fixture) devicesOf(context ur.Context) []ur.Device {
	if devices := f.originOf(handles.Handle(context)).devices; devices != nil {
		return devices
	}
	// The context is older than the hooks. If the back end cannot say, it has none.
	devices, _ := info.Get(f.mock.Backend(), context, info.ContextDevices)
	return devices
}

func (f *Fixture) programOf(kernel ur.Kernel, context ur.Context) ur.Program {
	own := handles.Handle(f.originOf(handles.Handle(kernel)).program)
	// A kernel that a replace hook made may not keep its program alive.
	if o := f.mock.Handles.Find(own); o != nil && o.Alive() {
		return ur.Program(o.Lend())
	}
	key := f.mock.Handles.Find(handles.Handle(context))
	if f.programs[key] == 0 {
		program := handles.New[ur.Program](f.mock.Handles)
		f.programs[key], f.owned = program, append(f.owned, program)
		f.note(handles.Handle(program), origin{context: context})
	}
	return f.programs[key]
}

func (f *Fixture) releasePrograms() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, program := range f.owned {
		// If the code under test has released it too, the back end reports that.
		_ = f.mock.Backend().ProgramRelease(program)
	}
}
