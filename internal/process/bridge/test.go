package bridge

import (
	"fmt"
	"reflect"
	"runtime/debug"
	"sync/atomic"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// Owner is told what becomes of a [Test].
type Owner interface {
	// Active says that a process has joined, or begun a call that has hooks.
	Active(*Test)
	// Abort says that a hook has panicked, or ended its goroutine as t.Fatal does.
	Abort()
}

// Test is the test's end of the connection to one process.
type Test struct {
	*peer
	// Machine is set before the owner first hears of the process.
	Machine  Machine
	Identity handles.Identity

	mock   *urmock.Mock
	owner  Owner
	latest atomic.Pointer[crossing]
}

// NewTest returns the end for a process that has just connected.
func NewTest(m *urmock.Mock, owner Owner, send func(message []byte) error) *Test {
	t := &Test{Identity: friend.Of(m.Handles).StandIn(), mock: m, owner: owner}
	t.peer = newPeer(testSide, send, t.guard)
	t.export(reflect.ValueOf(join(t.join)))
	return t
}

func (t *Test) join(machine Machine) (hooks, error) {
	t.Machine = machine
	machine.Assume(t.Identity)
	table := friend.Of(t.mock.Handles)
	offered := hooks{OpenLine: t.openLine, CatchUp: func() {}, Mark: t.mark, Dummies: dummies{table.Describe, table.AddReferences}}
	if t.mock.Sim != nil {
		offered.Skip = friend.Of(t.mock.Sim).Config().Skip
		stop := friend.Of(t.mock.Sim).Lead(machine.Controls)
		go func() {
			<-t.ended
			stop()
		}()
	}
	t.owner.Active(t)
	return offered, nil
}

func (t *Test) mark(name string) {
	t.owner.Active(t)
	t.mock.SetMark(name)
}

// guard runs the test's own code, where no caller would see it panic or exit.
func (t *Test) guard(f func()) {
	returned := false
	defer func() {
		if cause := recover(); cause != nil {
			t.mock.Report(finding.Finding{
				Kind: finding.Panic, Message: fmt.Sprintf("a hook on a native program panicked: %v", cause),
				Notes: []finding.Note{{Text: string(debug.Stack())}},
			})
		}
		if !returned {
			t.owner.Abort()
		}
	}()
	f()
	returned = true
}

// Call makes a call on the process's machine.
func (t *Test) Call(call ur.Params) error {
	inputs, err := t.pack(call, everything)
	if len(pending(call)) > 0 {
		err = ErrLocalMemory
	}
	if err != nil {
		return t.refuse(call, err)
	}
	result, err := t.Machine.Call(call.Function(), inputs)
	if err != nil {
		return err
	}
	t.unpackOutputs(call, result.Outputs)
	return result.Err
}

// refuse reports a call that cannot cross, as its caller may drop the error.
func (t *Test) refuse(call ur.Params, err error) error {
	t.mock.Report(misuse.Phrasef("%v: %v", call.Function(), err).Finding(finding.Unsupported, nil))
	return err
}
