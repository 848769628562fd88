package kernelinterop

import (
	"cmp"
	"slices"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/internal/support/pruned"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// Fixture is the hooks of [Install].
type Fixture struct {
	friendAccess
	mock  *urmock.Mock
	hooks []*callbacks.Hook

	mu      sync.Mutex
	origins pruned.Map[identity, origin]
	// contexts are those that the hooks saw made, oldest first.
	contexts []ur.Context
	// programs has the dummy program of each context that has needed one, and
	// owned has the same in order.
	programs map[identity]ur.Program
	owned    []ur.Program
}

// friends has the methods of a fixture that are for urmock's own packages.
type friends struct{ fixture *Fixture }

type friendAccess = friend.Access[friends]

// End removes the hooks and releases the dummy programs, for a mock that outlives the test.
func (f friends) End() {
	f.fixture.Remove()
	f.fixture.releasePrograms()
}

// Install adds hooks that make every kernel agree with its context:
//
//   - after ContextCreate, remember the context and its devices;
//   - after ContextGetInfo, answer DEVICES and NUM_DEVICES;
//   - after ProgramGetInfo, answer those two and CONTEXT;
//   - after KernelGetInfo, answer CONTEXT, and PROGRAM with a dummy program that
//     the fixture owns and releases when the mock closes;
//   - in place of ProgramGetBuildInfo, answer BINARY_TYPE with EXECUTABLE;
//   - in place of making a kernel or program from a native handle that the simulator
//     never handed out, make a dummy.
//
// The first also notes what programs and kernels are made from, so each gets the
// answers of its own context, and a kernel that has a program keeps it. A dummy
// handle belongs to its parent's context, or else to the newest live one.
// The after hooks leave a query alone that has an [urmock.Answer].
func Install(m *urmock.Mock) *Fixture {
	f := &Fixture{mock: m, programs: map[identity]ur.Program{}}
	f.friendAccess = friend.Grant(friends{f})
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
		m.On.KernelCreateWithNativeHandle.Replace(f.adoptKernel),
		m.On.ProgramCreateWithNativeHandle.Replace(f.adoptProgram),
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
	var made identity
	var from origin
	for field, h := range ur.Handles(p) {
		switch {
		case field.Role == ur.RoleNew:
			made = identity{h, field.Kind, f.mock.Handles.Find(h)}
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
	if made.kind == handles.Context {
		f.contexts = append(f.contexts, ur.Context(made.handle))
	}
	return nil
}

// adoptKernel makes a dummy kernel for a native handle that the simulator would refuse.
func (f *Fixture) adoptKernel(p *ur.KernelCreateWithNativeHandleParams) error {
	if !f.isUnknown(p.NativeKernel, p.Context) {
		return callbacks.ErrPass
	}
	parent := handles.Handle(p.Context)
	if friend.Of(f.mock).IsValid(handles.Handle(p.Program), handles.Program) {
		parent = handles.Handle(p.Program)
	}
	p.Kernel = handles.New[ur.Kernel](f.mock.Handles, handles.WithParent(parent))
	return nil
}

// adoptProgram is adoptKernel for a program.
func (f *Fixture) adoptProgram(p *ur.ProgramCreateWithNativeHandleParams) error {
	if !f.isUnknown(p.NativeProgram, p.Context) {
		return callbacks.ErrPass
	}
	p.Program = handles.New[ur.Program](f.mock.Handles, handles.WithParent(p.Context))
	return nil
}

// isUnknown reports whether all that the simulator could object to is that native is not its own.
func (f *Fixture) isUnknown(native ur.NativeHandle, context ur.Context) bool {
	mock := friend.Of(f.mock)
	return f.mock.Sim != nil && !mock.IsDummy() && native != 0 && !friend.Of(f.mock.Sim).IsNative(native) &&
		mock.IsValid(handles.Handle(context), handles.Context)
}

func (f *Fixture) answerContext(p *ur.ContextGetInfoParams) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	devices := f.originOf(identify(f, p.Context)).devices
	if devices == nil {
		return nil
	}
	return cmp.Or(info.ContextDevices.Reply(p, devices), info.ContextNumDevices.Reply(p, uint32(len(devices))))
}

func (f *Fixture) answerProgram(p *ur.ProgramGetInfoParams) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	context := f.contextOf(identify(f, p.Program))
	if context == 0 {
		return nil
	}
	devices := f.originOf(identify(f, p.Program)).devices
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
	context := f.contextOf(identify(f, p.Kernel))
	switch {
	case context == 0:
		return nil
	case p.PropName == ur.KernelInfoProgram:
		return info.KernelProgram.Reply(p, f.programOf(p.Kernel, context))
	}
	return info.KernelContext.Reply(p, context)
}
