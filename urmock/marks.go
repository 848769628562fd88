package urmock

import (
	"fmt"
	"slices"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
)

// mark passes through a hook point as a call does, so it can be watched and held. It is not
// an entry point: no count, fault or log of calls sees it.
type mark string

// Call implements [callbacks.Params]. A mark does nothing to the back end.
func (mark) Call(struct{}) error { return nil }

func (name mark) String() string { return fmt.Sprintf("the mark %q", string(name)) }

// marks is the hook point of a mock's marks.
type marks struct {
	point callbacks.Point[any]

	mu sync.Mutex
	// awaited has the marks that a hook or a gate waits for, and that have not been set since.
	awaited []mark
}

// SetMark names what the code under test does from now on, as urmock_mark does in a native
// program. An empty name ends the last mark. It returns when the mark's hooks and gates have.
func (m *Mock) SetMark(name string) {
	m.marks.mu.Lock()
	m.marks.awaited = slices.DeleteFunc(m.marks.awaited, func(awaited mark) bool { return awaited == mark(name) })
	m.marks.mu.Unlock()
	// A mark cannot fail. A gate that is never opened makes a finding.
	_ = callbacks.Run(&m.hub, callbacks.Enter(&m.marks.point), mark(name), struct{}{}, callbacks.Direct)
}

// OnMark has seen called with each mark that is set, ahead of [Mock.AtMark] and [Mock.GateAtMark].
func (m *Mock) OnMark(seen func(name string)) *callbacks.Hook {
	return callbacks.Trace(&m.marks.point, callbacks.Tracer[any]{
		Prologue: func(call *callbacks.Traced[any]) { seen(string(call.Params.(mark))) },
	})
}

// AtMark has hook called each time that the mark is set. The thread that set it waits, so a
// fault that hook adds applies from that thread's next call.
func (m *Mock) AtMark(name string, hook func()) *callbacks.Hook {
	isSet := m.marks.await(mark(name))
	return m.marks.point.Before(func(set any) error {
		if isSet(set) {
			hook()
		}
		return nil
	})
}

// GateAtMark adds a gate that holds each thread which sets the mark.
func (m *Mock) GateAtMark(name string) *callbacks.Gate {
	return m.marks.point.GateWhen(m.marks.await(mark(name)))
}

// await notes that something waits for a mark, and returns the test for that mark.
func (ms *marks) await(name mark) func(set any) bool {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	if !slices.Contains(ms.awaited, name) {
		ms.awaited = append(ms.awaited, name)
	}
	return func(set any) bool { return set == name }
}

// neverSet returns a note for each mark that was waited for in vain.
func (ms *marks) neverSet() (notes []finding.Note) {
	ms.mu.Lock()
	defer ms.mu.Unlock()
	for _, name := range ms.awaited {
		notes = append(notes, finding.Note{Text: fmt.Sprintf("the hook or gate at %v, which was never set", name)})
	}
	return notes
}
