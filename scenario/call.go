package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/calljson"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// callLine is the words after an entry point's name:
//
//	ARGUMENT… [-> NAME…] [== VALUE…] [fails ERROR]
type callLine struct{ arguments, names, values, failure []string }

func splitCall(words []string) (callLine, error) {
	var line callLine
	part, parts := &line.arguments, map[string]*[]string{"->": &line.names, "==": &line.values, "fails": &line.failure}
	for i, word := range words {
		switch next := parts[word]; {
		case next == nil:
			*part = append(*part, word)
		case *next != nil || i == len(words)-1:
			return line, fmt.Errorf("%q must come once, with something after it", word)
		default:
			part, *next = next, []string{}
		}
	}
	if len(line.failure) > 1 || line.failure != nil && line.values != nil {
		return line, errors.New(`"fails" takes one error, and does not go with "=="`)
	}
	return line, nil
}

// call makes a UR call. If mustFail, any error is expected.
func (s *script) call(f ur.Function, mustFail bool, words []string) error {
	line, err := splitCall(words)
	if err != nil {
		return err
	}
	p := f.NewParams()
	if err := s.setArguments(p, line.arguments); err != nil {
		return err
	}
	if create, ok := p.(*ur.KernelCreateParams); ok {
		create.KernelName = s.symbolOf(create.Program, create.KernelName)
	}
	if err := s.countUse(p); err != nil {
		return err
	}
	outputs, callErr, err := s.perform(p, line)
	if err == nil && callErr == nil {
		err = s.countMade(p)
	}
	if err == nil {
		err = checkOutcome(s.explained(f, callErr), mustFail, line.failure)
	}
	if err != nil {
		return err
	}
	return s.takeOutputs(line, outputs)
}

// symbolOf returns the symbol of the program's kernel that reports show as name, or else name.
func (s *script) symbolOf(program ur.Program, name string) string {
	if s.open().Sim == nil || s.mock.Handles.Peek(handles.Handle(program), handles.Program) == nil {
		return name
	}
	list, _ := info.Get(s.mock.Sim, program, info.ProgramKernelNames) // The call itself refuses a program that is not built.
	symbols := strings.Split(list, ";")
	match := kernelname.Find(name, symbols)
	if match < 0 {
		return name
	}
	return symbols[match]
}

// explained adds the simulator's reason, if it has one, to the error of a call to f.
func (s *script) explained(f ur.Function, err error) error {
	if machine := s.open().Sim; machine != nil && err != nil {
		if reason := friend.Of(machine).TakeReason(f, err); reason != "" {
			return ur.ResultOf(err).Because("%s", reason)
		}
	}
	return err
}

// takeOutputs names and checks a call's outputs, as its line says.
func (s *script) takeOutputs(line callLine, outputs []reflect.Value) error {
	for i, name := range line.names {
		if err := s.bind(name, reflect.Indirect(outputs[i])); err != nil {
			return err
		}
	}
	for i, text := range line.values {
		if err := s.expect(reflect.Indirect(outputs[i]), text); err != nil {
			return err
		}
	}
	return nil
}

// setArguments fills the inputs of p. A bare value goes to the next parameter that
// is not a struct of options.
func (s *script) setArguments(p ur.Params, words []string) error {
	var positions []string
	for f, v := range ur.Fields(p) {
		isOptions := strings.HasSuffix(f.Name, "Properties") || f.Name == "Desc" && v.Type() == reflect.TypeFor[*ur.USMDesc]()
		if !f.Role.IsOutput() && f.Role != ur.RoleCount && !isOptions {
			positions = append(positions, f.Name)
		}
	}
	unset := positions
	for _, word := range words {
		a, isNamed := cutAssignment(word)
		if !isNamed {
			if len(unset) == 0 {
				return fmt.Errorf("%q is one argument too many: %v takes %s", word, p.Function(), strings.Join(positions, " "))
			}
			a = assignment{unset[0], word}
		}
		unset = slices.DeleteFunc(slices.Clone(unset), func(name string) bool { return strings.EqualFold(name, a.path) })
		if err := s.assign(p, a); err != nil {
			return err
		}
	}
	return nil
}

// perform makes the call, asking for the optional outputs that the line names. A
// query has one output, its typed answer, unless the script gave it a buffer.
func (s *script) perform(p ur.Params, line callLine) (outputs []reflect.Value, callErr, err error) {
	wanted := max(len(line.names), len(line.values))
	if query, ok := p.(ur.QueryParams); ok && wanted <= 1 && !hasBuffer(p) {
		answer := reflect.New(answerType(query.Query().Property))
		content, callErr := info.Fetch(s.open(), query.Query())
		if callErr == nil {
			callErr = info.Decode(content, answer.Interface())
		}
		return []reflect.Value{answer}, callErr, nil
	}
	for f, v := range ur.Fields(p) {
		if !f.Role.IsOutput() || f.Name == "PropValue" {
			continue
		}
		if i := len(outputs); v.Kind() == reflect.Pointer && i < len(line.names) && line.names[i] != "_" {
			v.Set(reflect.New(v.Type().Elem()))
		} else if v.Kind() == reflect.Pointer {
			v = reflect.New(v.Type().Elem())
		}
		outputs = append(outputs, v)
	}
	if wanted > len(outputs) {
		return nil, nil, fmt.Errorf("%v has %d outputs, not %d", p.Function(), len(outputs), wanted)
	}
	return outputs, p.Call(s.open()), nil
}

func hasBuffer(query ur.Params) bool {
	return !reflect.ValueOf(query).Elem().FieldByName("PropValue").IsNil()
}

// answerType returns the type of a property's value, or bytes if it has none.
func answerType(property ur.Property) reflect.Type {
	return cmp.Or(calljson.AnswerType(property), bytesType)
}

func checkOutcome(got error, mustFail bool, failure []string) error {
	switch {
	case failure != nil:
		var want ur.Result
		if err := want.UnmarshalText([]byte(failure[0])); err != nil {
			return err
		}
		if ur.ResultOf(got) != want {
			return fmt.Errorf("want %w, got %w", want, cmp.Or[error](got, ur.Success))
		}
	case mustFail && got == nil:
		return fmt.Errorf("want an error, got %s", ur.Success.String())
	case !mustFail && got != nil:
		return fmt.Errorf("want %s, got %w", ur.Success.String(), got)
	}
	return nil
}

func (s *script) expect(got reflect.Value, text string) error {
	if text == "_" {
		return nil
	}
	want, err := s.parse(got.Type(), text)
	if err == nil && !equal(got, want) {
		err = fmt.Errorf("want %s, got %s", s.describe(want), s.describe(got))
	}
	return err
}
