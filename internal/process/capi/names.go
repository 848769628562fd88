package capi

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/cabi/abi"
	"github.com/urmock/urmock/internal/support/glob"
	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// This file turns the names that C passes into what they stand for.

// selection is the entry points that a name or a pattern stands for.
type selection struct {
	functions []ur.Function
	// oldName is set if the name is one that the entry point had in an older revision of UR.
	oldName string
}

func entryPoints(pattern string) (selection, error) {
	if f := abi.FunctionNamed(pattern); f != 0 && f.String() != pattern {
		return selection{[]ur.Function{f}, pattern}, nil
	}
	if !strings.Contains(pattern, "*") {
		f, err := ur.ParseFunction(pattern)
		return selection{functions: []ur.Function{f}}, err
	}
	whole := "^" + strings.ToLower(pattern) + "$"
	matched := slices.DeleteFunc(ur.AllFunctions(), func(f ur.Function) bool { return !glob.Match(whole, strings.ToLower(f.String())) })
	if len(matched) == 0 {
		_, err := ur.ParseFunction(pattern)
		return selection{}, err
	}
	return selection{functions: matched}, nil
}

// cNames has the address of each entry point's name as a C string.
var cNames = sync.OnceValue(func() []uintptr {
	all := ur.AllFunctions()
	names := make([]uintptr, slices.Max(all)+1)
	for _, f := range all {
		names[f] = cabi.Intern(f.String())
	}
	return names
})

// CName returns the address of an entry point's name, which lasts as long as the process.
func CName(f ur.Function) uintptr { return cNames()[f] }

// Result returns the result with a name such as "OUT_OF_DEVICE_MEMORY".
func Result(name string) (result ur.Result, err error) {
	err = result.UnmarshalText([]byte(name))
	return result, err
}

// bareName returns what a C type's name has in common with the name of its Go counterpart:
// "queuecreate" for both ur_queue_create_params_t, less its suffix, and urQueueCreate.
func bareName(name, suffix string) string {
	name = strings.TrimSuffix(strings.ToLower(name), suffix)
	return strings.TrimPrefix(strings.ReplaceAll(name, "_", ""), "ur")
}

var queries = sync.OnceValue(info.All)

// queryNumbered returns the query that a value of a C enum stands for.
func queryNumbered(enum string, number uint32) (info.Description, error) {
	wanted := strings.TrimPrefix(bareName(enum, "_t"), "exp")
	isKnown := false
	for _, d := range queries() {
		property := reflect.ValueOf(d.Query.Property)
		if strings.EqualFold(property.Type().Name(), wanted) {
			isKnown = true
			if property.Uint() == uint64(number) {
				return d, nil
			}
		}
	}
	if !isKnown {
		return info.Description{}, fmt.Errorf("%.80q is not the type of a query's property, as ur_device_info_t is", enum)
	}
	return info.Description{}, fmt.Errorf("%s has no value %d", enum, number)
}

// queryNamed returns the query with a name such as "DEVICE_INFO_NAME".
func queryNamed(name string) (info.Description, error) {
	wanted := strings.TrimPrefix(strings.ToUpper(name), "UR_")
	var known []string
	for _, d := range queries() {
		short := strings.TrimPrefix(d.Query.Property.String(), "UR_")
		if short == wanted {
			return d, nil
		}
		known = append(known, short)
	}
	return info.Description{}, suggest.Unknown("query", wanted, known)
}

// choose returns the index of a name among choices, in any letter case.
func choose(what, name string, choices ...string) (int, error) {
	index := slices.Index(choices, strings.ToLower(name))
	if index < 0 {
		return 0, suggest.Unknown(what, name, choices)
	}
	return index, nil
}
