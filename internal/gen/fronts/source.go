// Package fronts reads the Go side of Level Zero, OpenCL and HSA, which is written by
// hand, and binds the first two to their descriptions.
package fronts

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
)

// source is what a front's package declares by hand.
type source struct {
	name string
	// methods are those of the interfaces in api.go, in order.
	methods []*ast.Field
	structs map[string][]Variable
	// functions is keyed by name, or for a method by "Type.name".
	functions map[string]*ast.FuncDecl
}

// Variable is a parameter, a result or a field.
type Variable struct{ Name, Type string }

func readSource(root, name string) (source, error) {
	s := source{name: name, structs: map[string][]Variable{}, functions: map[string]*ast.FuncDecl{}}
	paths, err := filepath.Glob(filepath.Join(root, "fronts", name, "*.go"))
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") || strings.HasSuffix(path, "_gen.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution|parser.ParseComments)
		if err != nil {
			return s, err
		}
		s.add(file, filepath.Base(path) == "api.go")
	}
	return s, err
}

func (s *source) add(file *ast.File, isAPI bool) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			name := n.Name.Name
			if n.Recv != nil {
				name = baseName(variables(n.Recv)[0].Type) + "." + name
			}
			s.functions[name] = n
			return false
		case *ast.TypeSpec:
			if fields, ok := n.Type.(*ast.StructType); ok {
				s.structs[n.Name.Name] = variables(fields.Fields)
			}
		case *ast.InterfaceType:
			if isAPI {
				s.methods = append(s.methods, slices.DeleteFunc(slices.Clone(n.Methods.List), func(f *ast.Field) bool { return f.Names == nil })...)
			}
		}
		return true
	})
}

// baseName returns a type's name without a star or type arguments.
func baseName(goType string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(goType, "*"), "[")
	return name
}

// variables returns each item of a list, named or not.
func variables(list *ast.FieldList) (all []Variable) {
	if list == nil {
		return nil
	}
	for _, field := range list.List {
		goType := types.ExprString(field.Type)
		if field.Names == nil {
			all = append(all, Variable{Type: goType})
		}
		for _, name := range field.Names {
			all = append(all, Variable{name.Name, goType})
		}
	}
	return all
}
