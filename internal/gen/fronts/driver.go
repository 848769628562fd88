package main

import (
	"fmt"
	"go/ast"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// optionalOutputs may be null in C.
var optionalOutputs = []string{
	"MemGetAllocProperties.device", "MemGetAddressRange.base", "MemGetAddressRange.size",
	"ModuleGetGlobalPointer.size", "ModuleGetGlobalPointer.ptr",
}

// driver is the C side of Level Zero.
type driver struct {
	Stubs  []stub
	Tables []table
}

// stub is an entry point as C calls it, with each parameter in a word.
type stub struct {
	entry
	Words int
	// Custom is set if package zeabi converts the words by hand.
	Custom bool
	// Inputs are expressions for the arguments, and Outputs statements for the results.
	Inputs, Outputs []string
	// Required lists the words that point to outputs and must not be null.
	Required []int
}

// table is one of the loader's. A slot is the name of a stub, or empty.
type table struct {
	Getter string
	Slots  []string
}

func newDriver(root string, ze api) (d driver, err error) {
	custom := map[string]int{}
	err = eachFunction(filepath.Join(root, "internal", "zeabi", "custom.go"), func(name string, signature *ast.FuncType) {
		custom[name] = signature.Params.NumFields()
	})
	if err != nil {
		return d, err
	}
	unplaced := map[string]string{}
	for _, e := range ze.Entries {
		s := stub{entry: e}
		if s.Words, s.Custom = custom[e.Name]; !s.Custom {
			s.convert()
		}
		d.Stubs, unplaced[e.CName] = append(d.Stubs, s), e.Name
	}
	for fields := range rows("tables.txt") {
		d.Tables = append(d.Tables, newTable(fields[0], fields[1], fields[2:], unplaced))
	}
	if len(unplaced) > 0 {
		return d, fmt.Errorf("no table has a slot for %v", unplaced)
	}
	return d, nil
}

// newTable takes the stubs that belong in a table out of unplaced.
func newTable(prefix, name string, slots []string, unplaced map[string]string) table {
	t := table{Getter: prefix + "Get" + name + "ProcAddrTable"}
	for _, slot := range slots {
		function := prefix + strings.TrimPrefix(strings.TrimSuffix(name, "Exp"), "Global") + slot
		t.Slots = append(t.Slots, unplaced[function])
		delete(unplaced, function)
	}
	return t
}

var ownType = regexp.MustCompile(`(^|[^.\w])([A-Z])`)

// convert works out the words from the types. In C the outputs follow the inputs, and
// a count comes before its array.
func (s *stub) convert() {
	for _, v := range s.In {
		kind := ownType.ReplaceAllString(v.Type, "${1}ze.$2")
		switch {
		case kind == "ur.Ptr":
			s.Inputs = append(s.Inputs, s.take("cabi.Pointer(w[%d])"))
		case kind == "string":
			s.Inputs = append(s.Inputs, s.take("c.text(w[%d])"))
		case strings.HasPrefix(kind, "*"):
			s.Inputs = append(s.Inputs, s.take("read["+kind[1:]+"](c, w[%d])"))
		case strings.HasPrefix(kind, "[]"):
			s.Inputs = append(s.Inputs, s.take("array["+kind[2:]+"](c, w[%d], w[%d])"))
		default:
			s.Inputs = append(s.Inputs, s.take(kind+"(w[%d])"))
		}
	}
	for _, v := range s.Out {
		if !slices.Contains(optionalOutputs, s.Name+"."+v.Name) {
			s.Required = append(s.Required, s.Words)
		}
		switch {
		case v.Type == "string":
			s.Outputs = append(s.Outputs, s.take("putText(w[%d], w[%d], "+v.Name+"Out)"))
		case v.Type == "[]byte":
			s.Outputs = append(s.Outputs, s.take("putBytes(w[%d], w[%d], "+v.Name+"Out)"))
		case strings.HasPrefix(v.Type, "[]"):
			s.Outputs = append(s.Outputs, s.take("putList(c, w[%d], w[%d], "+v.Name+"Out)"))
		default:
			s.Outputs = append(s.Outputs, s.take("put(c, w[%d], "+v.Name+"Out)"))
		}
	}
}

// take fills in format with the next words.
func (s *stub) take(format string) string {
	var words []any
	for range strings.Count(format, "%d") {
		words = append(words, s.Words)
		s.Words++
	}
	return fmt.Sprintf(format, words...)
}
