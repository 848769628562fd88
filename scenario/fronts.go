package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/fronts/hsa"
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/internal/support/suggest"
)

// The commands for Level Zero and HSA.

// levelZero is a script's use of that front.
type levelZero struct {
	*ze.Mock
	tracers map[string]*ze.Tracer
	// traced is what the tracers have noted since it was last printed.
	traced strings.Builder
}

func (s *script) levelZero() (*levelZero, error) {
	if _, err := s.sim(); err != nil {
		return nil, err
	}
	if s.ze == nil {
		s.ze = &levelZero{Mock: ze.New(s.mock), tracers: map[string]*ze.Tracer{}}
	}
	return s.ze, nil
}

// method returns the entry point that has a name in C, with or without its "ze".
func (z *levelZero) method(name string) (reflect.Value, error) {
	var known []string
	for method := range reflect.TypeFor[ze.API]().Methods() {
		short := strings.Replace(method.Name, "Sysman", "s", 1)
		if strings.EqualFold(name, short) || strings.EqualFold(name, "ze"+short) {
			return reflect.ValueOf(z.Mock).MethodByName(method.Name), nil
		}
		known = append(known, "ze"+short)
	}
	return reflect.Value{}, suggest.Unknown("entry point", name, known)
}

func (in invocation) callLevelZero() error {
	z, err := in.levelZero()
	if err != nil {
		return err
	}
	method, err := z.method(in.args[0])
	if err != nil {
		return err
	}
	line, err := splitCall(in.args[1:])
	if err != nil {
		return err
	}
	arguments, err := in.argumentsOf(method.Type(), line.arguments)
	if err != nil {
		return err
	}
	last := method.Type().NumOut() - 1
	if wanted := max(len(line.names), len(line.values)); wanted > last {
		return fmt.Errorf("%s has %d outputs, not %d", in.args[0], last, wanted)
	}
	outputs := method.Call(arguments)
	got, _ := reflect.TypeAssert[error](outputs[last])
	if err := checkResult(ze.ResultOf(got), in.negated, line.failure); err != nil {
		return err
	}
	return in.takeOutputs(line, outputs)
}

// argumentsOf parses words in order. What is left out is zero, or points to zero.
func (s *script) argumentsOf(method reflect.Type, words []string) (arguments []reflect.Value, err error) {
	if len(words) > method.NumIn() {
		return nil, fmt.Errorf("%q is one argument too many", words[method.NumIn()])
	}
	for t := range method.Ins() {
		value := reflect.New(t).Elem()
		if i := len(arguments); i < len(words) {
			err = cmp.Or(err, s.set(value, words[i]))
		} else if t.Kind() == reflect.Pointer {
			value = reflect.New(t.Elem())
		}
		arguments = append(arguments, value)
	}
	return arguments, err
}

func checkResult(got ze.Result, mustFail bool, failure []string) error {
	bare := strings.NewReplacer("ZE_RESULT_ERROR_", "", "ZE_RESULT_", "").Replace
	want := "SUCCESS"
	switch {
	case failure != nil:
		want = bare(strings.ToUpper(failure[0]))
	case mustFail && got == 0:
		return errors.New("want an error, got SUCCESS")
	case mustFail:
		return nil
	}
	if name := bare(got.Error()); name != want {
		return fmt.Errorf("want %s, got %s", want, name)
	}
	return nil
}

func (in invocation) tracer() error {
	z, err := in.levelZero()
	if err != nil {
		return err
	}
	name, action := in.args[0], strings.ToLower(in.args[1])
	t := z.tracers[name]
	switch {
	case action == "create" && t != nil:
		return fmt.Errorf("there is a tracer called %q already", name)
	case action == "create":
		err = z.addTracer(name)
	case t == nil:
		return suggest.Unknown("tracer", name, slices.Sorted(maps.Keys(z.tracers)))
	case action == "enable" || action == "disable":
		err = t.SetEnabled(action == "enable")
	case action == "destroy":
		err = t.Destroy()
	default:
		return suggest.Unknown("action", action, []string{"create", "enable", "disable", "destroy"})
	}
	return checkResult(ze.ResultOf(err), in.negated, nil)
}

func (z *levelZero) addTracer(name string) error {
	z.tracers[name] = z.NewTracer()
	return ze.SetCallbacks(z.tracers[name], callbacks.Tracer[ze.Params]{
		Prologue: func(call *callbacks.Traced[ze.Params]) {
			fmt.Fprintf(&z.traced, "%s: before %s\n", name, call.Params.Function())
		},
		Epilogue: func(call *callbacks.Traced[ze.Params]) {
			fmt.Fprintf(&z.traced, "%s: after %s: %v\n", name, call.Params.Function(), ze.ResultOf(call.Err))
		},
	})
}

func (in invocation) printTraced() error {
	z, err := in.levelZero()
	if err != nil {
		return err
	}
	defer z.traced.Reset()
	_, err = fmt.Fprint(in.ts.Stdout(), z.traced.String())
	return err
}

func (in invocation) printAgents() error {
	if _, err := in.sim(); err != nil {
		return err
	}
	h := hsa.New(in.mock)
	var iterator *hsa.Iterator
	if len(in.args) == 0 {
		iterator = hsa.Watch(h)
	} else if forced, err := parseAs[int](in.script, in.args[0]); err == nil {
		iterator = hsa.ForceGPU(h, forced)
	} else {
		return err
	}
	if err := h.Init(); err != nil {
		return err
	}
	return h.IterateAgents(func(agent hsa.Agent) error {
		name, err := hsa.Get(h, agent, hsa.AgentName)
		if err != nil {
			return err
		}
		role := "cpu"
		if index, isGPU := iterator.GPUIndex(agent); isGPU {
			role = fmt.Sprint("gpu", index)
		}
		_, err = fmt.Fprintf(in.ts.Stdout(), "%s: %s\n", role, name)
		return err
	})
}
