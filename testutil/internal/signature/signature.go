// Package signature converts between a call's parameter struct and the lists of
// arguments and results that mocking libraries work with.
package signature

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/urmock/urmock/ur"
)

type everyMethod interface {
	ur.API
	ur.ExtensionAPI
}

// Of returns the method of [ur.API] or [ur.ExtensionAPI] for f, which must be an entry point.
func Of(f ur.Function) reflect.Method {
	method, _ := reflect.TypeFor[everyMethod]().MethodByName(strings.TrimPrefix(f.String(), "ur"))
	return method
}

// Arguments returns the arguments of a call.
func Arguments(p ur.Params) []any {
	args := make([]any, Of(p.Function()).Type.NumIn())
	for i := range args {
		args[i] = reflect.ValueOf(p).Elem().Field(i).Interface()
	}
	return args
}

// Answer stores what the method is to return in p, and returns the error at its
// end. An error alone stands for zero results. It panics if they do not fit.
func Answer(p ur.Params, results []any) error {
	method := Of(p.Function())
	misfit := func() string {
		return fmt.Sprintf("urmock: %s is a %v, and cannot return %#v", method.Name, method.Type, results)
	}
	last := len(results) - 1
	err, isError := results[last].(error)
	switch {
	case last == 0 && isError:
		return err
	case len(results) != method.Type.NumOut() || !isError && results[last] != nil:
		panic(misfit())
	}
	for i, result := range results[:last] {
		field := reflect.ValueOf(p).Elem().Field(method.Type.NumIn() + i)
		switch value := reflect.ValueOf(result); {
		case result == nil:
			field.SetZero()
		case value.Type().AssignableTo(field.Type()):
			field.Set(value)
		default:
			panic(misfit())
		}
	}
	return err
}
