package scenario

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync/atomic"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// rule is a hook that a script adds:
//
//	ENTRY [where PATH=VALUE…] [nth N | once] ACTION…
//
// Its values are looked up at each call, so it may use a name that another rule saves.
type rule struct {
	script     *script
	function   ur.Function
	text       string
	conditions []assignment
	// nth is the one matching call that the rule acts on, or zero for all.
	nth     int
	matched atomic.Int64
	acted   atomic.Bool
	// countsMissed makes calls that do not reach the rule count as well.
	countsMissed bool
	actions      []action
	// failure is what the call returns once the actions are done.
	failure error
}

type action func(ur.Params) error

func (s *script) parseRule(words []string) (r *rule, err error) {
	r = &rule{script: s, text: strings.Join(words, " ")}
	r.function, err = ur.ParseFunction(words[0])
	if err != nil {
		return nil, err
	}
	acts := false
	for words = words[1:]; len(words) > 0 && err == nil; {
		keyword := strings.ToLower(words[0])
		acts = acts || keyword != "where" && keyword != "nth" && keyword != "once"
		words, err = r.parseClause(keyword, words[1:])
	}
	if err == nil && !acts {
		err = errors.New("the rule does nothing: end it with fail, set, save, answer or succeed")
	}
	return r, err
}

// parseClause takes the operands of one keyword off words.
func (r *rule) parseClause(keyword string, words []string) (rest []string, err error) {
	switch keyword {
	case "once":
		r.nth = 1
		return words, nil
	case "succeed":
		return words, nil
	case "where", "set", "save":
		return r.parseAssignments(keyword, words)
	case "nth", "fail", "answer":
		if len(words) == 0 {
			return nil, fmt.Errorf("%q needs a value", keyword)
		}
		return words[1:], r.parseOperand(keyword, words[0])
	}
	return nil, suggest.Unknown("word", keyword, []string{"where", "nth", "once", "fail", "set", "save", "answer", "succeed"})
}

func (r *rule) parseAssignments(keyword string, words []string) ([]string, error) {
	list, rest, err := assignments(r.function, words)
	if err == nil && len(list) == 0 {
		err = fmt.Errorf("%q needs at least one PARAMETER=VALUE", keyword)
	}
	for _, a := range list {
		switch keyword {
		case "where":
			r.conditions = append(r.conditions, a)
		case "set":
			r.actions = append(r.actions, func(p ur.Params) error { return r.script.assign(p, a) })
		default:
			r.actions = append(r.actions, func(p ur.Params) error { return r.script.save(p, a) })
		}
	}
	return rest, err
}

func (r *rule) parseOperand(keyword, operand string) (err error) {
	switch keyword {
	case "nth":
		r.countsMissed = true
		r.nth, err = parseAs[int](r.script, operand)
		if err == nil && r.nth < 1 {
			err = errors.New("nth counts calls from 1")
		}
	case "fail":
		r.failure, err = parseFailure(r.script, operand)
		if err != nil {
			return err
		}
	default:
		if _, isQuery := r.function.NewParams().(ur.QueryParams); !isQuery {
			return fmt.Errorf("%v is not a query", r.function)
		}
		r.actions = append(r.actions, func(p ur.Params) error { return r.answer(p.(ur.QueryParams), operand) })
	}
	return err
}

func parseFailure(s *script, text string) (ur.Result, error) {
	result, err := parseAs[ur.Result](s, text)
	if err == nil && result == ur.Success {
		err = errors.New("SUCCESS is not an error")
	}
	return result, err
}

// callError wraps an action's error that should fail the call, not the script.
type callError struct{ error }

func (r *rule) answer(p ur.QueryParams, text string) error {
	value, err := r.script.parse(answerType(p.Query().Property), text)
	if err != nil {
		return err
	}
	if err := p.Answer(info.Encode(value.Interface())); err != nil {
		return callError{err}
	}
	return nil
}

// save gives the part of p at a.path the name a.value.
func (s *script) save(p ur.Params, a assignment) error {
	value, err := field(callbacks.Clone(p), a.path)
	if err != nil {
		return err
	}
	if value.Kind() == reflect.Pointer && !value.IsNil() {
		value = value.Elem()
	}
	return s.bind(a.value, value)
}

// hook returns the rule as a hook. For calls that the rule does not act on, the hook returns
// otherwise.
func (r *rule) hook(otherwise error) func(ur.Params) error {
	return func(p ur.Params) error {
		matches, err := r.script.matches(p, r.conditions)
		if err == nil && (!matches || r.nth != 0 && r.matched.Add(1) != int64(r.nth)) {
			return otherwise
		}
		r.acted.Store(true)
		for i := 0; i < len(r.actions) && err == nil; i++ {
			err = r.actions[i](p)
		}
		if failure, ok := errors.AsType[callError](err); ok {
			return failure.error
		} else if err != nil {
			r.script.noteBroken(fmt.Errorf("in the rule for %s: %w", r.text, err))
			return ur.ErrUnknown
		}
		return r.failure
	}
}

func (r *rule) countMissed(params any) {
	// A condition may use a name that only a later call saves.
	if matches, _ := r.script.matches(params.(ur.Params), r.conditions); matches {
		r.matched.Add(1)
	}
}

func (in invocation) addRule() error {
	r, err := in.parseRule(in.args)
	if err != nil {
		return err
	}
	in.expectCall(r.function, &r.acted)
	point := in.open().On.Function(r.function)
	var hook *callbacks.Hook
	switch in.name {
	case "after":
		hook = point.After(r.hook(nil))
	case "replace":
		hook = point.Replace(r.hook(callbacks.ErrPass))
	default:
		hook = point.Before(r.hook(nil))
	}
	if r.countsMissed {
		hook.OnMiss(r.countMissed)
	}
	return nil
}

// answer handles "answer QUERY PROPERTY VALUE [OBJECT]".
func (in invocation) answer() error {
	s, words := in.script, in.args
	f, err := ur.ParseFunction(words[0])
	if err != nil {
		return err
	}
	p, isQuery := f.NewParams().(ur.QueryParams)
	if !isQuery {
		return fmt.Errorf("%v is not a query", f)
	}
	if err := s.assign(p, assignment{"PropName", words[1]}); err != nil {
		return err
	}
	query := p.Query()
	value, err := s.parse(answerType(query.Property), words[2])
	if err == nil && len(words) > 3 {
		query.Object, err = parseAs[handles.Handle](s, words[3])
	}
	if err != nil {
		return err
	}
	encoded := info.Encode(value.Interface())
	if err := s.memory.addBytes(encoded); err != nil {
		return err
	}
	friend.Of(s.open()).AnswerBytes(query, encoded)
	// The simulator enforces a device's answers, even if nobody asks for them.
	if f != ur.FunctionDeviceGetInfo || s.mock.Sim == nil {
		asked := new(atomic.Bool)
		in.expectCall(f, asked)
		s.mock.On.Function(f).Before(func(p ur.Params) error {
			asked.CompareAndSwap(false, info.Matches(query, p.(ur.QueryParams).Query()))
			return nil
		})
	}
	return nil
}
