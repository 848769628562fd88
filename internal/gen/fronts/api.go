package fronts

import (
	"go/ast"
	"regexp"
	"slices"
	"strings"
)

// API is the entry points of a front that has a Go interface.
type API struct {
	Package string
	Entries []Method
}

// Method is an entry point in Go.
type Method struct {
	// Name is the method's, and CName the function's in C.
	Name, CName string
	// Doc has the lines of the comment that the interface gives it.
	Doc []string
	// Out leaves out the error.
	In, Out []Variable
	// Releases is set if it destroys an object or frees memory.
	Releases bool
}

// Field returns the variable's name in a parameter struct.
func (v Variable) Field() string {
	if v.Name == "isa" {
		return "ISA"
	}
	return strings.ToUpper(v.Name[:1]) + v.Name[1:]
}

// Required reports whether a nil value is an error. Only an image's region is optional.
func (v Variable) Required() bool { return strings.HasPrefix(v.Type, "*") && v.Type != "*ImageRegion" }

// UsesUR reports whether some entry point has one of package ur's types.
func (a API) UsesUR() bool {
	return slices.ContainsFunc(a.Entries, func(e Method) bool {
		return slices.ContainsFunc(slices.Concat(e.In, e.Out), func(v Variable) bool { return strings.Contains(v.Type, "ur.") })
	})
}

// NewHSA reads package hsa, which lies under the module's root.
func NewHSA(root string) (API, error) {
	s, err := readSource(root, "hsa")
	return s.api(), err
}

func (s *source) api() API {
	a := API{Package: s.name}
	for _, method := range s.methods {
		name, signature := method.Names[0].Name, method.Type.(*ast.FuncType)
		results := variables(signature.Results)
		a.Entries = append(a.Entries, Method{
			Name: name, CName: cName(s.name, name), Doc: strings.Split(strings.TrimSpace(method.Doc.Text()), "\n"),
			In: variables(signature.Params), Out: results[:len(results)-1],
		})
	}
	return a
}

var word = regexp.MustCompile(`ISAs?|[A-Z][a-z]+`)

func cName(front, method string) string {
	if front == "ze" {
		return "ze" + strings.Replace(method, "Sysman", "s", 1)
	}
	// Memory pools are AMD's extension.
	prefix := "hsa_"
	if strings.Contains(method, "MemoryPool") {
		prefix = "hsa_amd_"
	}
	return prefix + strings.ToLower(strings.Join(word.FindAllString(method, -1), "_"))
}
