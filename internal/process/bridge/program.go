package bridge

import (
	"errors"
	"reflect"
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/device/control"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// Controls are how the test steers the machine of a process.
type Controls = control.Set[sim.Command, sim.Build, sim.Completed]

// Machine is what a process offers the test.
type Machine struct {
	Controls
	Assume    func(handles.Identity)
	Call      func(ur.Function, fields) (outcome, error)
	RefCount  func(handles.Handle, handles.Kind) (int, error)
	Describe  func(address uint64) Place
	ReadUSM   func(ur.Ptr, int) ([]byte, error)
	ReadMem   func(ur.Mem) ([]byte, error)
	DependsOn func(later, earlier ur.Event) (bool, error)
}

// Place is what a process knows of an address.
type Place struct {
	// Location and Allocation are set if it is InMachine.
	Location   sim.Location
	Allocation handles.Handle
	// Mapped reports whether the process has memory of any kind there.
	InMachine, Mapped bool
}

// hooks is what the test offers a process.
type hooks struct {
	OpenLine func() (linePaths, error)
	// CatchUp does nothing. When it returns, the test has had all that was sent before.
	CatchUp func()
	// Skip is nil unless the mock skips kernels.
	Skip    func(kernel string) bool
	Dummies dummies
	// Mark sets a mark on the test's mock.
	Mark func(name string)
}

// join is the test's first function.
type join func(Machine) (hooks, error)

// Program is the end inside a native process.
type Program struct {
	*peer
	mock  *urmock.Mock
	hooks hooks

	linesMu sync.Mutex
	idle    []*line
}

// NewProgram returns the end for a process whose mock has not been used yet.
func NewProgram(m *urmock.Mock, send func(message []byte) error) *Program {
	guard := func(f func()) {
		_ = cabi.Guard(testsCall{}, m.Report, func() error { // The test learns that the call was aborted.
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
		Controls: friend.Of(m.Sim).Controls(), Assume: friend.Of(m.Handles).Assume, Call: p.answer, RefCount: p.refCount, Describe: p.describe,
		ReadUSM: m.Sim.ReadUSM, ReadMem: m.Sim.ReadMem, DependsOn: m.Sim.DependsOn,
	})
	if err != nil {
		return err
	}
	friend.Of(m.Handles).Borrow(lender{m.Handles, p.hooks.Dummies})
	m.On.All().Around(func(call ur.Params, next func() error) error {
		if board.bypass(call) {
			return next()
		}
		return p.cross(call, next)
	})
	return nil
}

// Skips reports whether the test's mock skips a kernel.
func (p *Program) Skips(kernel string) bool { return p.hooks.Skip != nil && p.hooks.Skip(kernel) }

// Mark takes a mark through the test's hooks and gates.
func (p *Program) Mark(name string) { p.hooks.Mark(name) }

// CatchUp waits until the test has had the process's findings, which a line could overtake.
func (p *Program) CatchUp() { p.hooks.CatchUp() }

func (p *Program) takeLine() (*line, error) {
	p.linesMu.Lock()
	defer p.linesMu.Unlock()
	if last := len(p.idle) - 1; last >= 0 {
		l := p.idle[last]
		p.idle = p.idle[:last]
		return l, nil
	}
	paths, err := p.hooks.OpenLine()
	if err != nil {
		return nil, err
	}
	pipe, err := openPipes(p.peer, paths)
	return newLine(p.peer, pipe), err
}

// converse makes a request, and hands the call on as often as the hooks ask.
func (p *Program) converse(r request, handOn func(changes fields) outcome) (outcome, error) {
	l, err := p.takeLine()
	if err != nil {
		if !errors.Is(err, ErrEnded) {
			p.mock.Report(misuse.Phrasef("%v cannot reach its hooks: %v", r.Function, err).Finding(finding.Unsupported, nil))
		}
		return outcome{}, err
	}
	var s step
	for err = send(l, r); err == nil; {
		s, err = receive[step](l)
		if err != nil || s.Kind == stepEnd {
			break
		}
		if s.Kind == stepHandOn {
			err = send(l, handOn(s.Changes))
		} else {
			err = send(l, p.describe(s.Address))
		}
	}
	if err != nil {
		return outcome{}, errors.Join(err, l.pipe.Close())
	}
	p.linesMu.Lock()
	defer p.linesMu.Unlock()
	p.idle = append(p.idle, l)
	return s.End, nil
}

// cross takes a call through the test's hooks.
func (p *Program) cross(call ur.Params, next func() error) error {
	original, params := shallowCopy(call), reflect.ValueOf(call).Elem()
	inputs, err := p.pack(call, everything)
	if err != nil {
		return err
	}
	end, err := p.converse(request{call.Function(), inputs}, func(changes fields) outcome {
		params.Set(original)
		p.unpack(call, changes)
		return p.outcomeOf(call, p.guarded(call, next))
	})
	// The outputs go to the caller's own room, whatever room the hooks gave the machine.
	for i := range params.NumField() {
		if params.Field(i).Type() != ptrType {
			params.Field(i).Set(original.Field(i))
		}
	}
	if err != nil {
		return err
	}
	p.unpackOutputs(call, end.Outputs)
	return end.Err
}

// guarded makes an error of a bad pointer here, or the hooks would never learn the outcome.
func (p *Program) guarded(call ur.Params, run func() error) error {
	return cabi.Guard(call.Function(), p.mock.Report, run)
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

func (p *Program) describe(address uint64) Place {
	location, found := p.mock.Sim.Locate(ur.PtrAt(address))
	return Place{location, p.mock.Sim.Allocation(ur.PtrAt(address)), found, memory.IsMapped(address)}
}

func (p *Program) refCount(h handles.Handle, kind handles.Kind) (int, error) {
	o, err := p.mock.Handles.Lookup(h, kind)
	if err != nil {
		return 0, err
	}
	return o.RefCount(), nil
}
