package debugger

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/debugger/expr"
	"github.com/urmock/urmock/internal/debugger/sycl"
	"github.com/urmock/urmock/internal/support/suggest"
)

// env is what one work-item sees at a position. It is an [expr.Env] and a [debuginfo.Memory].
type env struct {
	*Session
	laneMemory
	item item
	at   debuginfo.Position
}

func (s *Session) envAt(i item, at debuginfo.Position) *env {
	lane, _ := s.player.laneOf(i)
	return &env{s, laneMemory{s.player, lane}, i, at}
}

// here returns the selected frame of the selected work-item.
func (s *Session) here() *env { return s.envAt(s.focus, s.selected()) }

func (e *env) Describe(address uint64) string {
	name, offset := e.player.batch.Group().Find(address).Locate(address)
	if name == "" || offset == 0 {
		return name
	}
	return fmt.Sprintf("%s%+d", name, int64(offset))
}

func (e *env) Type(name string) *debuginfo.Type { return e.source.Type(name) }

func (e *env) Present(v expr.Value) expr.Value { return sycl.Present(e, v) }

// show returns the value of an expression as text.
func (e *env) show(x *expr.Expr, style expr.Style) (string, error) {
	v, err := x.Eval(e)
	if unknown, is := errors.AsType[*expr.UnknownError](err); is {
		return unknown.State.String(), nil
	}
	if err != nil {
		return "", err
	}
	return expr.Format(e, v, style)
}

// variables yields those of the function that are in scope, from the innermost block outwards.
func (e *env) variables(yield func(*debuginfo.Variable) bool) {
	for scope := e.at.Scope; scope != nil; scope = scope.Parent {
		for _, v := range scope.Variables {
			if v.Name != "" && !yield(v) {
				return
			}
		}
	}
}

func (e *env) valueOf(v *debuginfo.Variable) expr.Value {
	return expr.At(v.Type, e.source.Locate(e.at.Call, v, e))
}

// local returns the variable of the function that a name means, or nil.
func (e *env) local(name string) (found *debuginfo.Variable) {
	for v := range e.variables {
		// One that is declared further down hides nothing yet.
		if v.Name == name && (found == nil || found.Line > e.at.Line && v.Line <= e.at.Line) {
			found = v
		}
	}
	return found
}

// object returns *this, which in a lambda has the captures, and whether there is one.
func (e *env) object() (expr.Value, bool) {
	this := e.local("this")
	if this == nil || this.Type.Kind != debuginfo.Pointer {
		return expr.Value{}, false
	}
	object, err := e.valueOf(this).Referent(e)
	return object, err == nil
}

// member returns a member of *this, and whether there is one of that name.
func (e *env) member(name string) (expr.Value, bool) {
	object, hasObject := e.object()
	if !hasObject {
		return expr.Value{}, false
	}
	member, found := object.Member(name)
	if !found || !member.IsOptimizedOut() {
		return member, found
	}
	stack := e.at.Stack()
	switch {
	case len(stack) == 1:
		if passed, isPassed := sycl.Capture(e, e, e.arguments, object.Type, name); isPassed {
			return passed, true
		}
	case member.Type.Kind == debuginfo.Reference && object.Type.IsClosure():
		// A capture by reference is the variable of the function that has the lambda in its text.
		for _, outer := range stack[1:] {
			if f := outer.Call.Function; f.File == e.at.Call.Function.File && f.Line <= e.at.Call.Function.Line && e.at.Call.Function.Line <= outer.Line {
				if v, err := e.envAt(e.item, outer).Variable(name); err == nil && v.Type.Size == member.Type.Elem.Size {
					return v, true
				}
			}
		}
	}
	return member, true
}

// unknownNameError is the use of a name that is not in scope.
type unknownNameError struct{ error }

func isUnknownName(err error) bool {
	_, is := errors.AsType[unknownNameError](err)
	return is
}

func (e *env) Variable(name string) (expr.Value, error) {
	if number, isHistory := strings.CutPrefix(name, "$"); isHistory {
		return e.recall(number)
	}
	if v := e.local(name); v != nil {
		return e.valueOf(v), nil
	}
	if member, found := e.member(name); found {
		return member, nil
	}
	if !e.source.HasVariables() {
		if i := slices.IndexFunc(e.arguments, func(a debuginfo.Argument) bool { return a.Name == name }); i >= 0 {
			return expr.At(e.arguments[i].Type, e.arguments[i].Locate(e)), nil
		}
	}
	for _, v := range e.source.Globals() {
		if v.Name == name || strings.HasSuffix(name, "::"+v.Name) {
			return e.valueOf(v), nil
		}
	}
	if bits, t := e.source.Enumerator(name); t != nil {
		return expr.Scalar(t, bits), nil
	}
	return expr.Value{}, unknownNameError{e.explainUnknown(name)}
}

func (e *env) explainUnknown(name string) error {
	var known []string
	for v := range e.variables {
		known = append(known, v.Name)
	}
	if object, hasObject := e.object(); hasObject {
		for member := range object.Members {
			known = append(known, member)
		}
	}
	if !e.source.HasVariables() {
		for _, a := range e.arguments {
			known = append(known, a.Name)
		}
		return fmt.Errorf("the module describes no variables, so %q is unknown; the kernel's arguments are %q", name, known)
	}
	for _, stop := range e.source.Stops {
		for _, v := range stop.Scope.Variables {
			if v.Name == name {
				return fmt.Errorf("%s is not in scope here; it is declared at %s", name, place(debuginfo.Position{File: v.File, Line: v.Line}))
			}
		}
	}
	return suggest.Unknown("variable", name, known)
}

// recall returns an earlier result by its number, or the last one.
func (e *env) recall(number string) (expr.Value, error) {
	n, err := strconv.Atoi(number)
	if number == "" {
		n, err = len(e.history), nil
	}
	if err != nil || n < 1 || n > len(e.history) {
		return expr.Value{}, fmt.Errorf("no result is called $%s", number)
	}
	return e.history[n-1], nil
}

// ids returns the answers of OpenCL C's functions that take a dimension.
func (e *env) ids() map[string][3]uint64 {
	l := e.player.launch
	group := l.GroupID(e.item.group)
	return map[string][3]uint64{
		"get_global_id": e.item.globalID(l), "get_local_id": l.LocalID(group, e.item.local), "get_group_id": group,
		"get_global_size": l.GlobalSize, "get_local_size": l.SizeOf(group), "get_num_groups": l.Groups(), "get_global_offset": l.Offset,
	}
}

// counts returns the answers of those that take nothing.
func (e *env) counts() map[string]uint64 {
	l := e.player.launch
	return map[string]uint64{
		"get_work_dim": uint64(l.Dims), "get_global_linear_id": l.GlobalLinearID(e.item.globalID(l)), "get_local_linear_id": e.item.local,
		"get_sub_group_id": e.item.local / l.SubGroupSize, "get_sub_group_local_id": e.item.local % l.SubGroupSize,
	}
}

func (e *env) Call(name string, object *expr.Value, arguments []expr.Value) (expr.Value, error) {
	if object != nil {
		return sycl.Method(e, *object, name, arguments)
	}
	size := debuginfo.Integer(8, false)
	if answers, takesDimension := e.ids()[name]; takesDimension {
		if len(arguments) != 1 {
			return expr.Value{}, fmt.Errorf("%s takes a dimension, as in %[1]s(0)", name)
		}
		d, err := expr.Number(e, arguments[0])
		if err == nil && d >= uint64(len(answers)) {
			err = fmt.Errorf("there is no dimension %d", int64(d))
		}
		return expr.Scalar(size, answers[d%uint64(len(answers))]), err
	}
	if answer, known := e.counts()[name]; known && len(arguments) == 0 {
		return expr.Scalar(size, answer), nil
	}
	if v, known, err := expr.Math(e, name, arguments); known {
		return v, err
	}
	known := slices.Concat(slices.Sorted(maps.Keys(e.ids())), slices.Sorted(maps.Keys(e.counts())), expr.MathFunctions())
	return expr.Value{}, unknownNameError{fmt.Errorf("the debugger runs none of the program's code: %w", suggest.Unknown("function", name, known))}
}
