package urmock

import (
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Answer makes value the answer to a query, for every object and whatever the
// back end would say. It handles the size protocol. A key that binds an argument
// answers only the calls that pass it. The newest answer wins.
//
// On the simulator, an answered limit or capability of a device is also the one
// that is enforced.
func Answer[H handles.Typed, T any](m *Mock, key info.Key[H, T], value T) *callbacks.Hook {
	return AnswerFor(m, 0, key, value)
}

// AnswerFor is [Answer] for one object.
func AnswerFor[H handles.Typed, T any](m *Mock, object H, key info.Key[H, T], value T) *callbacks.Hook {
	query := key.Query()
	query.Object = handles.Handle(object)
	return friend.Of(m).AnswerBytes(query, info.Encode(value))
}

// AnswerBytes is [Answer] for a query that is chosen at run time. The query's zero
// object and arguments stand for any.
func (f friends) AnswerBytes(query ur.Query, value []byte) *callbacks.Hook {
	hook := callbacks.As[ur.QueryParams](f.mock.On.Function(query.Function)).Replace(func(p ur.QueryParams) error {
		if !info.Matches(query, p.Query()) || !f.mock.namesLiveObjects(p) {
			return callbacks.ErrPass
		}
		return p.Answer(value)
	})
	forget, relax := f.mock.answered.add(query), func() {}
	if f.mock.Sim != nil {
		relax = friend.Of(f.mock.Sim).Enforce(query, value)
	}
	hook.OnRemove(func() {
		forget()
		relax()
	})
	return hook
}

// Answered reports whether an [Answer] is in force for a query. An after hook that fills in
// defaults can use it to leave a test's own answers alone.
func (m *Mock) Answered(query ur.Query) bool {
	m.answered.mu.Lock()
	defer m.answered.mu.Unlock()
	for pattern := range m.answered.patterns {
		if info.Matches(*pattern, query) {
			return true
		}
	}
	return false
}

// answeredQueries has the queries of the answers that are in force.
type answeredQueries struct {
	mu       sync.Mutex
	patterns map[*ur.Query]struct{}
}

func (a *answeredQueries) add(pattern ur.Query) (remove func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.patterns == nil {
		a.patterns = map[*ur.Query]struct{}{}
	}
	a.patterns[&pattern] = struct{}{}
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		delete(a.patterns, &pattern)
	}
}

// namesLiveObjects keeps an answer from hiding a bad handle, which the back end should report.
// Values that no table handed out pass, since other hooks may have made them up.
func (m *Mock) namesLiveObjects(p ur.QueryParams) bool {
	for field, h := range ur.Handles(p) {
		if _, err := m.refCount(h, field.Kind); err != nil && !errors.Is(err, handles.ErrMadeUp) {
			return false
		}
	}
	return p.Query().Object != 0
}

// checkAnswer returns the result of a query that hooks may have answered. It refuses an answer
// of the wrong width, which no real adapter would give.
func (m *Mock) checkAnswer(p ur.QueryParams, buffer []byte, size, width int, isArray bool) (int, error) {
	if !isArray && size == 0 {
		// A hook that writes a value of fixed size need not state the size.
		size = width
	}
	switch {
	case size >= 0 && m.trustsAnswers.Load():
	case size != width && (!isArray || size < 0 || size%width != 0):
		return 0, wrongWidth(p, size, width)
	case buffer != nil && size > len(buffer):
		return 0, ur.ErrInvalidSize
	case buffer == nil && isArray:
		m.promised.note(p.Query(), size)
	case buffer != nil && width == handleWidth:
		m.adoptAnswer(p, buffer[:size])
	}
	return size, nil
}

// Verify applies [Mock.checkAnswer] before tracers see a call's result.
func (o owner) Verify(params any) error {
	p, isQuery := params.(ur.QueryParams)
	if !isQuery {
		return nil
	}
	buffer, size := answerOf(p)
	width, isArray := p.Query().Property.Width()
	_, err := o.mock.checkAnswer(p, buffer, int(size.Int()), width, isArray)
	return err
}

// answerOf returns the caller's buffer, and the field that has the answer's size.
func answerOf(p ur.QueryParams) (buffer []byte, size reflect.Value) {
	call := reflect.ValueOf(p).Elem()
	return call.FieldByName("PropValue").Bytes(), call.FieldByName("PropSize")
}

func wrongWidth(p ur.QueryParams, size, width int) error {
	return fmt.Errorf("urmock: %v was answered with %d bytes, but its type is %d wide: %w",
		p.Query().Property, size, width, ur.ErrInvalidSize)
}
