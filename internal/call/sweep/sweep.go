// Package sweep chooses the faults of a sweep: given the calls of a clean run,
// which to fail, and with which error.
package sweep

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/ur"
)

// Fault is one failing call.
type Fault struct {
	Function ur.Function
	// Occurrence counts the calls to Function from 1.
	Occurrence int
	Err        ur.Result
}

// String returns the fault as "urUSMDeviceAlloc:2:OUT_OF_RESOURCES".
func (f Fault) String() string {
	name, _ := f.Err.MarshalText() // It cannot fail.
	return fmt.Sprintf("%v:%d:%s", f.Function, f.Occurrence, name)
}

// ParseFault is the inverse of [Fault.String].
func ParseFault(text string) (f Fault, err error) {
	parts := strings.Split(strings.TrimSpace(text), ":")
	if len(parts) != 3 {
		return f, fmt.Errorf("bad fault %q: want ENTRY:N:ERROR, such as urUSMDeviceAlloc:2:OUT_OF_RESOURCES", text)
	}
	f.Function, err = ur.ParseFunction(parts[0])
	if err != nil {
		return f, err
	}
	f.Occurrence, err = strconv.Atoi(parts[1])
	if err != nil || f.Occurrence < 1 {
		return f, fmt.Errorf("bad fault %q: calls are counted from 1", text)
	}
	err = f.Err.UnmarshalText([]byte(parts[2]))
	if err == nil && f.Err == ur.Success {
		err = fmt.Errorf("bad fault %q: success is no error", text)
	}
	return f, err
}

// Call is a call of the clean run.
type Call struct {
	Function ur.Function
	// Failed calls are counted but not swept, as their error path has run already.
	Failed bool
	// ImpliedBy is zero unless the call is one that a call of that entry point stands for.
	ImpliedBy ur.Function
}

// CallsOf returns a call that was made, and then those that it implies.
func CallsOf(p ur.Params) []Call {
	calls := []Call{{Function: p.Function()}}
	for implied := range successor.Functions(p.Function(), successor.Args(p)) {
		calls = append(calls, Call{Function: implied, ImpliedBy: p.Function()})
	}
	return calls
}

// Lists reports whether a list has f, or the entry point whose place f has taken.
func Lists(list []ur.Function, f ur.Function) bool {
	older, isSuccessor := successor.Replaced(f)
	return slices.Contains(list, f) || isSuccessor && slices.Contains(list, older)
}

// Plan says what to sweep. The zero Plan fails each call but releases, once.
type Plan struct {
	// Only, unless empty, lists the entry points to fail, which may be releases.
	Only []ur.Function
	// Except lists entry points to leave alone.
	Except []ur.Function
	// Releases includes the calls that release, free or destroy.
	Releases bool
	// Errors, unless empty, are the errors to inject: each, wherever the
	// specification allows it.
	Errors []ur.Result
}

// Faults returns the faults for calls, which are in the order in which they began.
func (p Plan) Faults(calls []Call) []Fault {
	var faults []Fault
	seen := map[ur.Function]int{}
	for _, call := range calls {
		seen[call.Function]++
		if call.Failed || !p.covers(call) {
			continue
		}
		for _, err := range p.errorsOf(call.Function) {
			faults = append(faults, Fault{call.Function, seen[call.Function], err})
		}
	}
	return faults
}

func (p Plan) covers(call Call) bool {
	f := call.Function
	switch {
	case Lists(p.Except, f):
		return false
	case call.ImpliedBy != 0:
		// Failing it fails the call that implies it, so it is swept only in place of that one.
		return slices.Contains(p.Only, f) && !slices.Contains(p.Only, call.ImpliedBy) && !slices.Contains(p.Except, call.ImpliedBy)
	case len(p.Only) > 0:
		return slices.Contains(p.Only, f)
	}
	// Code that ends a mapping or asks why a call failed is cleaning up too.
	cleansUp := f.Releases() || effects.Of(f).Has(effects.Unmap, effects.Detach) || f == ur.FunctionAdapterGetLastError
	return p.Releases || !cleansUp
}

func (p Plan) errorsOf(f ur.Function) []ur.Result {
	allowed := f.Errors()
	if len(p.Errors) > 0 {
		return slices.DeleteFunc(allowed, func(err ur.Result) bool { return !slices.Contains(p.Errors, err) })
	}
	// These can befall a call whose arguments are right. The most telling comes first.
	for _, err := range []ur.Result{
		ur.ErrProgramLinkFailure, ur.ErrProgramBuildFailure,
		ur.ErrOutOfDeviceMemory, ur.ErrOutOfResources, ur.ErrOutOfHostMemory, ur.ErrDeviceLost,
	} {
		if slices.Contains(allowed, err) {
			return []ur.Result{err}
		}
	}
	return nil // An extension entry point that only keeps books cannot fail.
}
