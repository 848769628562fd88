package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// api is a front's entry points.
type api struct {
	Package string
	Entries []entry
}

type entry struct {
	// Name is the method's, and CName the function's in C.
	Name, CName string
	// Out leaves out the error.
	In, Out []variable
}

type variable struct{ Name, Type string }

// Field returns the variable's name in a parameter struct.
func (v variable) Field() string {
	if v.Name == "isa" {
		return "ISA"
	}
	return strings.ToUpper(v.Name[:1]) + v.Name[1:]
}

// Required reports whether a nil value is an error. Only an image's region is optional.
func (v variable) Required() bool { return strings.HasPrefix(v.Type, "*") && v.Type != "*ImageRegion" }

// UsesUR reports whether some entry point has one of package ur's types.
func (a api) UsesUR() bool {
	return slices.ContainsFunc(a.Entries, func(e entry) bool {
		return slices.ContainsFunc(slices.Concat(e.In, e.Out), func(v variable) bool { return strings.Contains(v.Type, "ur.") })
	})
}

func readAPI(root, name string) (api, error) {
	a := api{Package: name}
	err := eachFunction(filepath.Join(root, "fronts", name, "api.go"), func(method string, signature *ast.FuncType) {
		a.Entries = append(a.Entries, entry{method, cName(name, method), variables(signature.Params), variables(signature.Results)})
	})
	return a, err
}

func parse(path string) (*ast.File, error) {
	return parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
}

// eachFunction visits the methods in a file, declared or in an interface.
func eachFunction(path string, visit func(name string, signature *ast.FuncType)) error {
	file, err := parse(path)
	if err != nil {
		return err
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			visit(n.Name.Name, n.Type)
			return false
		case *ast.Field:
			if signature, ok := n.Type.(*ast.FuncType); ok {
				visit(n.Names[0].Name, signature)
			}
			return false
		}
		return true
	})
	return nil
}

func variables(list *ast.FieldList) (all []variable) {
	if list == nil {
		return nil
	}
	for _, field := range list.List {
		for _, name := range field.Names {
			if name.Name != "err" {
				all = append(all, variable{name.Name, types.ExprString(field.Type)})
			}
		}
	}
	return all
}

// typesOf returns the type of each item of a list, named or not.
func typesOf(list *ast.FieldList) (all []string) {
	if list == nil {
		return nil
	}
	for _, field := range list.List {
		all = append(all, slices.Repeat([]string{types.ExprString(field.Type)}, max(len(field.Names), 1))...)
	}
	return all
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
