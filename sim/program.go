package sim

import (
	"bytes"
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

type program struct {
	object
	context *context
	*code
}

// code is what a program shares with those made from its native handle.
type code struct {
	devices []*device
	// il is nil unless the program was made from IL.
	il []byte
	// fromBinary is set if the program was made from a binary that may be native code.
	fromBinary atomic.Bool
	// compiler is nil unless il is source code.
	compiler ur.Compiler
	// generation counts the builds, so that what was worked out from one can be dropped.
	generation atomic.Uint32

	// mu guards the fields below. It is not held while user code runs.
	mu sync.Mutex
	// constants apply to later builds. The map is replaced, never changed.
	constants constants
	// builds has an entry for each of the devices.
	builds []build
	// loaded holds every executable so far, as kernels may still use old ones.
	loaded []executable
}

// build is how far a program has come on one device.
type build struct {
	// source is what the program was made from, and objects what that became.
	source, objects []unit
	// executable is nil unless binaryType says that there is one.
	executable   executable
	binaryType   ur.ProgramBinaryType
	status       ur.ProgramBuildStatus
	options, log string
}

func (m *Machine) program(fn ur.Function, h ur.Program) (*program, error) {
	return lookup(m, fn, h, dummyProgram)
}

// dummyProgram is built, and has a kernel of every name.
func dummyProgram(m *Machine, o *handles.Object) *program {
	c := parentOr(m, o, handles.Context, dummyContext)
	p := newProgram(c, c.devices)
	p.assumeBuilt(m, nil)
	return p
}

// assumeBuilt gives the program a kernel of every name. It lists these ones.
func (p *program) assumeBuilt(m *Machine, names []string) {
	units := []unit{{Source: []byte("dummy"), open: true, names: names}}
	for i := range p.builds {
		p.install(i, build{source: units, objects: units, executable: newRegistered(m, p, units)})
	}
}

func newProgram(c *context, devices []*device) *program {
	return &program{context: c, code: &code{devices: slices.Clone(devices), builds: make([]build, len(devices))}}
}

// install records a successful build or, if it has no executable, compilation.
func (c *code) install(i int, b build) {
	b.status, b.binaryType = ur.ProgramBuildStatusSuccess, cmp.Or(b.binaryType, ur.ProgramBinaryTypeCompiledObject)
	c.mu.Lock()
	defer c.mu.Unlock()
	if b.executable != nil {
		b.binaryType, b.log = ur.ProgramBinaryTypeExecutable, b.log+b.executable.log()
	}
	if b.executable != nil && b.executable != c.builds[i].executable {
		c.loaded = append(c.loaded, b.executable)
	}
	c.builds[i] = b
	c.generation.Add(1)
}

func (p *program) Finalize() {
	if p.wraps == nil {
		for _, e := range p.loaded {
			e.unload()
		}
	}
	p.object.Finalize()
}

// indexOf returns the index of the device, or of the nearest one that it is a part
// of, among the program's. It returns -1 if there is none.
func (p *program) indexOf(d *device) int {
	for part := d.Object; part != nil; part = part.Parent() {
		if i := slices.IndexFunc(p.devices, func(own *device) bool { return own.Object == part }); i >= 0 {
			return i
		}
	}
	if p.isDummy() || p.context.isDummy() || d.isDummy() {
		return 0
	}
	return -1
}

func (c *code) build(i int) build {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.builds[i]
}

// executableOn returns what the program was built to for a device.
func (p *program) executableOn(d *device) (executable, error) {
	if i := p.indexOf(d); i >= 0 {
		if e := p.build(i).executable; e != nil {
			return e, nil
		}
	}
	return nil, ur.ErrInvalidProgramExecutable.Because("%v is not built for %v", p, d)
}

// anyExecutable returns what the program was built to for some device.
func (p *program) anyExecutable() (executable, error) {
	for i := range p.devices {
		if e := p.build(i).executable; e != nil {
			return e, nil
		}
	}
	return nil, ur.ErrInvalidProgramExecutable.Because("%v is not built", p)
}

// ProgramCreateWithIL implements [ur.API]. Any bytes that are not SPIR-V make a
// program whose kernels are those given to [Machine.Register].
func (m *Machine) ProgramCreateWithIL(h ur.Context, il []byte, _ *ur.ProgramProperties) (ur.Program, error) {
	return m.createProgram(ur.FunctionProgramCreateWithIL, h, il, nil)
}

// ProgramCreateWithSourceExt implements [ur.ExtensionAPI].
func (m *Machine) ProgramCreateWithSourceExt(h ur.Context, source []byte, compiler ur.Compiler) (ur.Program, error) {
	// The source is kept as a C string, so even an empty one is something to build.
	return m.createProgram(ur.FunctionProgramCreateWithSourceExt, h, append(slices.Clip(source), 0), compiler)
}

// createProgram makes a program from IL or, if there is a compiler, from source.
func (m *Machine) createProgram(fn ur.Function, h ur.Context, il []byte, compiler ur.Compiler) (ur.Program, error) {
	c, err := m.context(fn, h)
	if err != nil {
		return 0, err
	}
	if !slices.ContainsFunc(c.devices, func(d *device) bool { return d.limits().compiler }) {
		return 0, ur.ErrCompilerNotAvailable
	}
	p := newProgram(c, c.devices)
	p.il, p.compiler = bytes.Clone(il), compiler
	source := []unit{newUnit(p.il, nil)}
	for i := range p.builds {
		p.builds[i].source = source
	}
	return add[ur.Program](m, p, c.Object), nil
}

// ProgramCreateWithBinary implements [ur.API].
func (m *Machine) ProgramCreateWithBinary(h ur.Context, list []ur.Device, binaries [][]byte, _ *ur.ProgramProperties) (ur.Program, error) {
	const fn = ur.FunctionProgramCreateWithBinary
	c, err := m.context(fn, h)
	if err != nil {
		return 0, err
	}
	devices, err := m.devicesOf(fn, c, list)
	if err != nil {
		return 0, err
	}
	p := newProgram(c, devices)
	p.fromBinary.Store(true)
	for i, binary := range binaries {
		units, err := decodeBinary(binary)
		if err != nil {
			return 0, err
		}
		p.builds[i] = build{source: units, objects: units, binaryType: ur.ProgramBinaryTypeCompiledObject}
	}
	return add[ur.Program](m, p, c.Object), nil
}

// ProgramAllowLinkingExt implements [ur.ExtensionAPI].
func (m *Machine) ProgramAllowLinkingExt(h ur.Program) error {
	p, err := m.program(ur.FunctionProgramAllowLinkingExt, h)
	if err == nil {
		p.fromBinary.Store(false)
	}
	return err
}

// devicesOf looks up a list, which is not empty, of a context's devices.
func (m *Machine) devicesOf(fn ur.Function, c *context, list []ur.Device) ([]*device, error) {
	devices, err := m.devices(fn, nil, list)
	switch {
	case err != nil:
		return nil, err
	case len(devices) == 0:
		return nil, ur.ErrInvalidSize.Because("the list of devices is empty")
	case slices.ContainsFunc(devices, func(d *device) bool { return !c.has(d) }):
		return nil, ur.ErrInvalidDevice.Because("%v are not all devices of %v", list, c)
	}
	return devices, nil
}

// ProgramRetain implements [ur.API].
func (m *Machine) ProgramRetain(h ur.Program) error { return retain(m, ur.FunctionProgramRetain, h) }

// ProgramRelease implements [ur.API].
func (m *Machine) ProgramRelease(h ur.Program) error { return release(m, ur.FunctionProgramRelease, h) }

// programDevice looks up a program and a device.
func (m *Machine) programDevice(fn ur.Function, programHandle ur.Program, deviceHandle ur.Device) (*program, *device, error) {
	p, err := m.program(fn, programHandle)
	if err != nil {
		return nil, nil, err
	}
	d, err := m.device(fn, deviceHandle)
	if err == nil && !p.context.has(d) && p.indexOf(d) < 0 {
		err = ur.ErrInvalidDevice.Because("%v is not a device of %v", d, p.context)
	}
	return p, d, err
}

// ProgramGetNativeHandle implements [ur.API].
func (m *Machine) ProgramGetNativeHandle(h ur.Program) (ur.NativeHandle, error) {
	return m.getNativeHandle(m.program(ur.FunctionProgramGetNativeHandle, h))
}

// ProgramCreateWithNativeHandle implements [ur.API].
func (m *Machine) ProgramCreateWithNativeHandle(h ur.NativeHandle, contextHandle ur.Context, properties *ur.ProgramNativeProperties) (ur.Program, error) {
	const fn = ur.FunctionProgramCreateWithNativeHandle
	c, err := m.context(fn, contextHandle)
	if err != nil {
		return 0, err
	}
	origin, wraps, err := wrap(m, fn, h, handles.Program, properties != nil && properties.IsNativeHandleOwned, dummyProgram)
	if err != nil {
		return 0, err
	}
	return add[ur.Program](m, &program{object{wraps: wraps}, c.or(origin.context), origin.code}, c.Object), nil
}

// or returns c if it is the same context as home, and otherwise home. A driver does not check
// the context that it is given for a native program or kernel, and its queries return the real
// one.
func (c *context) or(home *context) *context {
	if c.is(home) {
		return c
	}
	return home
}
