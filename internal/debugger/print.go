package debugger

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/debugger/expr"
	"github.com/urmock/urmock/internal/support/lazy"
)

// cutStyle takes a format such as /x off the start of a text.
func cutStyle(text string) (_ expr.Style, rest string, err error) {
	if !strings.HasPrefix(text, "/") {
		return 0, text, nil
	}
	letters, rest := cutWord(text[1:])
	if len(letters) != 1 || !strings.ContainsAny(strings.ToLower(letters), expr.Styles) {
		return 0, "", fmt.Errorf("unknown format /%s; the letters are %s", letters, expr.Styles)
	}
	return expr.Style(strings.ToLower(letters)[0]), rest, nil
}

// parseInScope reads a format and an expression that is to be evaluated many times, and refuses one
// with a name that is unknown here.
func (s *Session) parseInScope(text string) (*expr.Expr, expr.Style, error) {
	style, text, err := cutStyle(text)
	if err != nil {
		return nil, 0, err
	}
	e, err := expr.Parse(text)
	if err != nil {
		return nil, 0, err
	}
	if _, err := e.Eval(s.here()); isUnknownName(err) {
		return nil, 0, err
	}
	return e, style, nil
}

func (s *Session) evaluate(text string) (expr.Value, error) {
	e, err := expr.Parse(text)
	if err != nil {
		return expr.Value{}, err
	}
	return e.Eval(s.here())
}

func (s *Session) print(text string) error {
	style, text, err := cutStyle(text)
	if err != nil {
		return err
	}
	v, err := s.evaluate(cmp.Or(text, "$"))
	if unknown, is := errors.AsType[*expr.UnknownError](err); is {
		v, err = expr.At(debuginfo.Void(), debuginfo.Location{Missing: unknown.State}), nil
	}
	if err != nil {
		return err
	}
	return s.record("", v, style)
}

// record prints a value, and keeps it as it is now under the next number.
func (s *Session) record(label string, v expr.Value, style expr.Style) error {
	here := s.here()
	text, err := expr.Format(here, v, style)
	if err != nil {
		return err
	}
	v = here.Present(v)
	if fetched, err := v.Fetch(here); err == nil {
		v = fetched
	}
	s.history = append(s.history, v)
	s.sayf("%s$%d = %s", label, len(s.history), text)
	return nil
}

var examineFormat = lazy.Regexp(`^/(\d*)([a-z]*)`)

// examine prints memory as gdb's x does, but as one array.
func (s *Session) examine(text string) error {
	count, size, style := uint64(1), uint64(4), expr.Style('x')
	if parts := examineFormat().FindStringSubmatch(text); parts != nil {
		var err error
		count, err = strconv.ParseUint(cmp.Or(parts[1], "1"), 10, 32)
		if err != nil {
			return fmt.Errorf("x cannot print %s units", parts[1])
		}
		for _, letter := range parts[2] {
			switch i := strings.IndexRune("bhwg", letter); {
			case i >= 0:
				size = 1 << i
			case strings.ContainsRune(expr.Styles, letter):
				style = expr.Style(letter)
			default:
				return fmt.Errorf("unknown letter %c; the formats are %s, and the sizes bhwg", letter, expr.Styles)
			}
		}
		text = text[len(parts[0]):]
	}
	v, err := s.evaluate("(unsigned long)(" + text + ")")
	if err != nil {
		return err
	}
	address, _ := v.Word()
	elem := debuginfo.Integer(size, true)
	if style == 'f' {
		elem = debuginfo.Floating(max(size, 2))
	}
	contents, err := expr.Format(s.here(), expr.InMemory(debuginfo.ArrayOf(elem, max(count, 1)), address), style)
	if err == nil {
		s.sayf("%s: %s", expr.Brief(s.here(), expr.Scalar(debuginfo.PointerTo(elem), address)), contents)
	}
	return err
}

func (s *Session) typeOf(text string) (*debuginfo.Type, error) {
	v, err := s.evaluate(text)
	if err == nil {
		return v.Type, nil
	}
	if t, unknown := expr.TypeNamed(s.here(), text); unknown == nil {
		return t, nil
	}
	return nil, err
}

func (s *Session) whatis(text string) error {
	t, err := s.typeOf(text)
	if err == nil {
		s.sayf("type = %s", t.Name)
	}
	return err
}

func (s *Session) ptype(text string) error {
	t, err := s.typeOf(text)
	if err != nil {
		return err
	}
	var lines []string
	for name, member := range expr.At(t, debuginfo.Location{}).Members {
		lines = append(lines, fmt.Sprintf("    %s %s;\n", member.Type.Name, name))
	}
	for _, e := range t.Enumerators {
		lines = append(lines, fmt.Sprintf("    %s = %s,\n", e.Name, expr.Brief(s.here(), expr.Scalar(debuginfo.Integer(t.Size, t.Signed), e.Value))))
	}
	if len(lines) == 0 {
		s.sayf("type = %s", t.Name)
	} else {
		s.sayf("type = %s {\n%s}", strings.TrimSuffix(t.Name, " {...}"), strings.Join(lines, ""))
	}
	return nil
}

// listVariables returns the command info args or, without params, info locals. A lambda's captures
// count as its arguments.
func listVariables(params bool) func(*Session, string) error {
	return func(s *Session, _ string) error {
		e, none := s.here(), true
		show := func(name string, v expr.Value) {
			none = false
			s.sayf("%s = %s", name, expr.Brief(e, v))
		}
		if !s.source.HasVariables() && !params {
			return errors.New("the module describes no variables: compile it with -O0 -g")
		}
		for i := 0; !s.source.HasVariables() && i < len(s.arguments); i++ {
			show(s.arguments[i].Name, expr.At(s.arguments[i].Type, s.arguments[i].Locate(e)))
		}
		object, hasObject := e.object()
		showsMembers := params && hasObject && (object.Type.IsClosure() || len(e.at.Stack()) == 1)
		for v := range e.variables {
			if v.IsParam == params && (v.Name != "this" || !showsMembers) {
				show(v.Name, e.valueOf(v))
			}
		}
		if showsMembers {
			for name := range object.Members {
				member, _ := e.member(name)
				show(name, member)
			}
		}
		if none {
			s.sayf("There are none.")
		}
		return nil
	}
}

// display is an expression that is printed at each stop.
type display struct {
	number int
	*expr.Expr
	style expr.Style
}

func (s *Session) addDisplay(text string) error {
	if text == "" {
		s.showDisplays()
		return nil
	}
	e, style, err := s.parseInScope(text)
	if err != nil {
		return err
	}
	s.lastDisplay++
	s.displays = append(s.displays, display{s.lastDisplay, e, style})
	s.showDisplay(s.displays[len(s.displays)-1])
	return nil
}

func (s *Session) showDisplays() {
	for _, d := range s.displays {
		s.showDisplay(d)
	}
}

// showDisplay leaves out an expression that is out of scope.
func (s *Session) showDisplay(d display) {
	text, err := s.here().show(d.Expr, d.style)
	if err != nil {
		text = fmt.Sprintf("<%v>", err)
	}
	if !isUnknownName(err) {
		s.sayf("%d: %v = %s", d.number, d.Expr, text)
	}
}

func (s *Session) undisplay(text string) error {
	if text == "" {
		s.displays = nil
	}
	for word := range strings.FieldsSeq(text) {
		i := slices.IndexFunc(s.displays, func(d display) bool { return strconv.Itoa(d.number) == word })
		if i < 0 {
			return fmt.Errorf("there is no display %s", word)
		}
		s.displays = slices.Delete(s.displays, i, i+1)
	}
	return nil
}
