package main

import (
	"fmt"
	"go/ast"
	"path/filepath"
	"strconv"
	"strings"
)

// slot is an entry of OpenCL's dispatch table.
type slot struct {
	Name, Command string
	// Words counts the C arguments, and StatusWord is as in package opencl.
	Words, StatusWord int
	// Statements convert the arguments, call the body and give its results.
	Statements []string
}

// source is what package opencl declares.
type source struct {
	// bodies has the functions and the methods of Driver, by name.
	bodies map[string]*ast.FuncDecl
	// widths has the number of words that each composite parameter reads itself from.
	widths map[string]int
}

func readSource(root string) (source, error) {
	s := source{map[string]*ast.FuncDecl{}, map[string]int{}}
	paths, err := filepath.Glob(filepath.Join(root, "fronts", "opencl", "*.go"))
	for _, path := range paths {
		file, err := parse(path)
		if err != nil {
			return s, err
		}
		for _, declared := range file.Decls {
			if f, ok := declared.(*ast.FuncDecl); ok && !strings.HasSuffix(path, "_test.go") {
				s.add(f)
			}
		}
	}
	return s, err
}

func (s source) add(f *ast.FuncDecl) {
	switch receiver := typesOf(f.Recv); {
	case receiver == nil || receiver[0] == "*Driver":
		s.bodies[f.Name.Name] = f
	case f.Name.Name == "read":
		name, _, _ := strings.Cut(receiver[0][1:], "[")
		s.widths[name] = f.Type.Params.NumFields() - 1
	}
}

func readSlots(root string) (slots []slot, err error) {
	declared, err := readSource(root)
	if err != nil {
		return nil, err
	}
	for fields := range rows("opencl.txt") {
		s := slot{Name: fields[0], Statements: []string{"return c.refuse()"}}
		if len(fields) > 2 {
			s.Command = fields[2]
		}
		if len(fields) > 1 {
			if err := s.call(declared, fields[1]); err != nil {
				return nil, err
			}
		}
		slots = append(slots, s)
	}
	return slots, nil
}

// call has the slot call a body, such as "finish" or "retain[ur.Mem]". A number stands
// for an unsupported entry point that makes an object from so many arguments.
func (s *slot) call(declared source, body string) error {
	if count, err := strconv.Atoi(body); err == nil {
		s.Words, s.StatusWord = count+1, count
		return nil
	}
	name, typeArgument, _ := strings.Cut(strings.TrimSuffix(body, "]"), "[")
	f := declared.bodies[name]
	if f == nil {
		return fmt.Errorf("%s: package opencl has no %s", s.Name, name)
	}
	parameters, arguments := typesOf(f.Type.Params), []string(nil)
	if f.Recv == nil {
		parameters, arguments = parameters[1:], []string{"c.Driver"}
	} else {
		body = "c." + body
	}
	s.Statements = nil
	for _, kind := range parameters {
		if kind == "H" {
			kind = typeArgument
		}
		arguments = append(arguments, s.convert(declared, kind))
	}
	s.finish(body+"("+strings.Join(arguments, ", ")+")", typesOf(f.Type.Results))
	return nil
}

// convert returns the expression for a parameter, after any statements that read it.
func (s *slot) convert(declared source, kind string) string {
	variable := fmt.Sprintf("a%d", s.Words)
	checked := func(call string) string {
		s.Statements = append(s.Statements, "var "+variable+" "+kind, "if err := "+call+"; err != nil {\nreturn err\n}")
		return variable
	}
	switch name, _, _ := strings.Cut(kind, "["); {
	case declared.widths[name] > 0:
		return checked(variable + ".read(c, " + s.take(declared.widths[name]) + ")")
	case strings.HasPrefix(kind, "ur."):
		return checked("readHandle(c, &" + variable + ", " + s.take(1) + ")")
	case kind == "string":
		return checked("readString(&" + variable + ", " + s.take(1) + ")")
	case kind == "bool":
		return "c.flag(" + s.take(1) + ")"
	case kind[0] == '*':
		return "cabi.At[" + kind[1:] + "](" + s.take(1) + ")"
	case kind == "uintptr":
		return s.take(1)
	}
	// The conversion drops the bits that C leaves undefined.
	return kind + "(" + s.take(1) + ")"
}

// finish adds the call, by the way in which C gets the body's results.
func (s *slot) finish(call string, results []string) {
	var last []string
	switch {
	case results[0] == "error":
		last = []string{"return " + call}
	case results[0] == "answer":
		last = []string{"return newReply(" + s.take(3) + ").answer(" + call + ")"}
	case len(results) == 1:
		last, s.StatusWord = []string{"c.result = " + call, "return nil"}, -1
	case results[0] == "uintptr":
		last = []string{"made, err := " + call, "c.result = made", "return err"}
	default:
		last = []string{"made, err := " + call, "return c.give(handles.Handle(made), err)"}
	}
	if len(results) == 2 && results[0] != "answer" {
		s.StatusWord = s.Words
		s.Words++
	}
	s.Statements = append(s.Statements, last...)
}

// take returns the next words, as arguments.
func (s *slot) take(count int) string {
	var words []string
	for range count {
		words = append(words, fmt.Sprintf("w[%d]", s.Words))
		s.Words++
	}
	return strings.Join(words, ", ")
}
