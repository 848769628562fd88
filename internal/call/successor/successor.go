// Package successor knows which entry points have taken the place of others in newer revisions
// of UR, and turns a call of the new one into the old calls that it stands for.
//
// A launch with arguments implies a call that sets each argument, and then a launch. Hooks,
// counts and assertions on the old entry points apply to such implied calls, so that a test
// written for one release does not pass on another by seeing nothing.
package successor

import (
	"iter"
	"reflect"
	"slices"

	"github.com/urmock/urmock/ur"
)

// replacement is an entry point that has taken the place of another.
type replacement struct {
	newer, older ur.Function
	// takesArgs is set if the newer one also does the job of those that set arguments.
	takesArgs bool
}

var replacements = [...]replacement{
	{ur.FunctionEnqueueKernelLaunchWithArgsExp, ur.FunctionEnqueueKernelLaunch, true},
	{ur.FunctionCommandBufferAppendKernelLaunchWithArgsExp, ur.FunctionCommandBufferAppendKernelLaunchExp, true},
	{ur.FunctionKernelGetSuggestedLocalWorkSizeWithArgs, ur.FunctionKernelGetSuggestedLocalWorkSize, true},
	{ur.FunctionProgramBuildWithFlagsExp, ur.FunctionProgramBuildExp, false},
	{ur.FunctionProgramCompileWithFlagsExp, ur.FunctionProgramCompileExp, false},
	{ur.FunctionProgramLinkWithFlagsExp, ur.FunctionProgramLinkExp, false},
	{ur.FunctionBindlessImagesImageCopyWithTypesExp, ur.FunctionBindlessImagesImageCopyExp, false},
}

// Replaced returns the entry point whose place f has taken, and whether there is one.
func Replaced(f ur.Function) (ur.Function, bool) {
	for i := range replacements {
		if replacements[i].newer == f {
			return replacements[i].older, true
		}
	}
	return 0, false
}

// Of returns the entry points whose calls may imply one of f.
func Of(f ur.Function) (successors []ur.Function) {
	for _, r := range &replacements {
		if r.older == f || r.takesArgs && slices.Contains(setters[:], f) {
			successors = append(successors, r.newer)
		}
	}
	return successors
}

// Covered reports whether a list has every successor of f, and so has each call that may imply
// one of f. It is false if f has none.
func Covered(f ur.Function, list []ur.Function) bool {
	successors := Of(f)
	return successors != nil && !slices.ContainsFunc(successors, func(s ur.Function) bool { return !slices.Contains(list, s) })
}

// Alternatives returns the variants of f whose calls imply none of f, and so pass its hooks by.
func Alternatives(f ur.Function) []ur.Function {
	return slices.DeleteFunc(f.Variants(), func(variant ur.Function) bool { return slices.Contains(Of(f), variant) })
}

// Functions yields, in order, the entry points of the calls that a call of f with these kernel
// arguments implies.
func Functions(f ur.Function, args []ur.KernelArgProperties) iter.Seq[ur.Function] {
	return func(yield func(ur.Function) bool) {
		for i := range args {
			if kind := args[i].Type; int(kind) < len(setters) && !yield(setters[kind]) {
				return
			}
		}
		if older, ok := Replaced(f); ok {
			yield(older)
		}
	}
}

// Calls returns the calls that a call implies, in order. They share its slices and pointers.
func Calls(call ur.Params) (implied []ur.Params) {
	if _, ok := Replaced(call.Function()); !ok {
		return nil
	}
	for _, arg := range Args(call) {
		if set := setCall(kernelOf(call), arg); set != nil {
			implied = append(implied, set)
		}
	}
	return append(implied, olderCall(call))
}

// Through takes an implied call through its hooks to a back end.
type Through func(implied ur.Params, backend ur.API) error

// Run makes a call of a successor on backend, by way of the calls that it implies. What through
// changes in those reaches backend, as one call of the same entry point as before. An argument
// that through does not hand on is left out, and a failure ends the call.
func Run(call ur.Params, through Through, backend ur.API) error {
	changed := call.Function().NewParams()
	copyFields(changed, call, anyField)
	if args := argsOf(changed); args != nil {
		var err error
		*args, err = argsThrough(kernelOf(call), *args, through)
		if err != nil {
			return err
		}
	}
	older := olderCall(call)
	err := through(older, ur.Handler(func(handedOn ur.Params) error {
		copyFields(changed, handedOn, anyField)
		if launch, ok := handedOn.(*ur.EnqueueKernelLaunchParams); ok {
			setProperties(changed.(*ur.EnqueueKernelLaunchWithArgsExpParams), launch.Properties)
		}
		err := changed.Call(backend)
		copyFields(handedOn, changed, ur.Role.IsOutput)
		return err
	}))
	copyFields(call, older, ur.Role.IsOutput)
	return err
}

// olderCall returns the call of the entry point whose place that of call has taken.
func olderCall(call ur.Params) ur.Params {
	function, _ := Replaced(call.Function())
	older := function.NewParams()
	copyFields(older, call, anyField)
	if launch, ok := call.(*ur.EnqueueKernelLaunchWithArgsExpParams); ok {
		older.(*ur.EnqueueKernelLaunchParams).Properties = ListOf(launch.Properties)
	}
	return older
}

func anyField(ur.Role) bool { return true }

// copyFields copies the wanted fields that have the same name and type in both calls.
func copyFields(to, from ur.Params, wanted func(ur.Role) bool) {
	for field, value := range ur.Fields(to) {
		if !wanted(field.Role) {
			continue
		}
		for other, source := range ur.Fields(from) {
			if other.Name == field.Name && source.Type() == value.Type() {
				value.Set(source)
			}
		}
	}
}

func kernelOf(call ur.Params) ur.Kernel {
	return ur.Kernel(reflect.ValueOf(call).Elem().FieldByName("Kernel").Uint())
}
