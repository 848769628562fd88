package bridge

import (
	"reflect"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/abi"
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// Machine is what a process offers the test.
type Machine struct {
	sim.Controls
	Assume     func(handles.Identity)
	Call       func(ur.Function, fields) (outcome, error)
	RefCount   func(handles.Handle, handles.Kind) (int, error)
	Locate     func(ur.Ptr) (sim.Location, bool)
	IsMapped   func(addr uint64) bool
	Allocation func(ur.Ptr) handles.Handle
	ReadUSM    func(ur.Ptr, int) ([]byte, error)
	ReadMem    func(ur.Mem) ([]byte, error)
	DependsOn  func(later, earlier ur.Event) (bool, error)
}

// hooks is what the test offers a process. A call goes to and fro, so that the machine
// answers it on the program's own thread, which findings and callbacks depend on.
type hooks struct {
	Begin  func(ur.Function, fields) (step, error)
	Resume func(call uint64, result outcome) (step, error)
	// Skip is nil unless the mock skips kernels.
	Skip func(kernel string) bool
}

// join is the test's first function.
type join func(Machine) (hooks, error)

// outcome is how a call ended.
type outcome struct {
	Outputs fields
	Err     error
}

// step is what the hooks want next: the call handed on with changed inputs or, if
// HandOn is zero, ended.
type step struct {
	HandOn  uint64
	Changes fields
	End     outcome
}

// Program is the end inside a native process.
type Program struct {
	*peer
	mock  *urmock.Mock
	hooks hooks
}

// NewProgram returns the end for a process whose mock has not been used yet.
func NewProgram(m *urmock.Mock, send func(message []byte) error) *Program {
	guard := func(f func()) {
		_ = abi.Guard(testsCall{}, m.Report, func() error { // The test learns that the call was aborted.
			f()
			return nil
		})
	}
	return &Program{peer: newPeer(programSide, send, guard), mock: m}
}

type testsCall struct{}

func (testsCall) String() string { return "a call of the test's" }

// Join hands the machine to the test, whose hooks then see the calls that the board
// at path asks for. Messages must be being received.
func (p *Program) Join(path string) error {
	board, err := openBoard(path)
	if err != nil {
		return err
	}
	m := p.mock
	p.hooks, err = p.resolve(firstFunction, reflect.TypeFor[join]()).Interface().(join)(Machine{
		Controls: m.Sim.Controls(), Assume: m.Handles.Assume, Call: p.answer, RefCount: p.refCount, IsMapped: memory.IsMapped,
		Locate: m.Sim.Locate, Allocation: m.Sim.Allocation, ReadUSM: m.Sim.ReadUSM, ReadMem: m.Sim.ReadMem, DependsOn: m.Sim.DependsOn,
	})
	if err != nil {
		return err
	}
	for _, f := range ur.Functions() {
		mirror := board.Mirror(f)
		m.On.Function(f).Around(func(call ur.Params, next func() error) error {
			if mirror.Bypass() {
				return next()
			}
			return p.cross(call, next)
		})
	}
	return nil
}

// Skips reports whether the test's mock skips a kernel.
func (p *Program) Skips(kernel string) bool { return p.hooks.Skip != nil && p.hooks.Skip(kernel) }

// cross takes a call through the test's hooks.
func (p *Program) cross(call ur.Params, next func() error) error {
	original, params := shallowCopy(call), reflect.ValueOf(call).Elem()
	inputs, err := p.pack(call, everything)
	if err != nil {
		return err
	}
	s, err := p.hooks.Begin(call.Function(), inputs)
	for err == nil && s.HandOn != 0 {
		params.Set(original)
		p.unpack(call, s.Changes)
		s, err = p.hooks.Resume(s.HandOn, p.outcomeOf(call, p.guarded(call, next)))
	}
	// The outputs go to the caller's own room, whatever room the hooks gave the machine.
	for i := range params.NumField() {
		if params.Field(i).Type() != ptrType {
			params.Field(i).Set(original.Field(i))
		}
	}
	if err != nil {
		return err
	}
	p.unpackOutputs(call, s.End.Outputs)
	return s.End.Err
}

// guarded makes an error of a bad pointer here, or the hooks would never learn the outcome.
func (p *Program) guarded(call ur.Params, run func() error) error {
	return abi.Guard(call.Function(), p.mock.Report, run)
}

func (p *Program) outcomeOf(call ur.Params, err error) outcome {
	outputs, _ := p.packOutputs(call, pending(call) == nil) // Only the test has values that cannot cross.
	return outcome{outputs, err}
}

// answer makes a call of the test's on the machine.
func (p *Program) answer(f ur.Function, inputs fields) (outcome, error) {
	call := f.NewParams()
	p.unpack(call, inputs)
	return p.outcomeOf(call, p.guarded(call, func() error { return call.Call(p.mock.Backend()) })), nil
}

func (p *Program) refCount(h handles.Handle, kind handles.Kind) (int, error) {
	o, err := p.mock.Handles.Lookup(h, kind)
	if err != nil {
		return 0, err
	}
	return o.RefCount(), nil
}
