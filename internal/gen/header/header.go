// Package header reads the facts of ur_api.h. They are mostly in its comments,
// so this is a strict line reader and not a C front end: it fails on any
// declaration that it does not know.
package header

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/gen/spec"
)

var (
	ignored       = regexp.MustCompile(`^(#(if|else|elif|endif|pragma|include)|#define UR_(API_H|API[CE]|DLL|BIT|MA[KJ]|MINOR|\w+_MASK)|extern "C"|}$)`)
	handleDecl    = regexp.MustCompile(`^typedef struct \w+_ \*(\w+);$`)
	aliasDecl     = regexp.MustCompile(`^typedef (\w+) (\w+);$`)
	stringDecl    = regexp.MustCompile(`^#define (\w+) "([^"]*)"$`)
	enumStart     = regexp.MustCompile(`^typedef enum (\w+) \{$`)
	structStart   = regexp.MustCompile(`^typedef (struct|union) (\w+) \{$`)
	callbackStart = regexp.MustCompile(`^typedef \w+ \(\*(\w+)\)\($`)
	functionStart = regexp.MustCompile(`^UR_APIEXPORT ur_result_t UR_APICALL (\w+)\((void\);)?$`)

	enumerator   = regexp.MustCompile(`^(\w+)(?: \[\[deprecated]])? = (?:UR_BIT\((\d+)\)|UR_MAKE_VERSION\((\d+), (\d+)\)|(\w+)),?$`)
	variable     = regexp.MustCompile(`^(.*[ *])(\w+)(?:\[(\d+)])?(?:,|;|\);)$`)
	functionName = regexp.MustCompile(`::(ur\w+)`)
	sType        = regexp.MustCompile(`must be ::(UR_STRUCTURE_TYPE_\w+)`)
	errorBullet  = regexp.MustCompile(`^- ::(UR_RESULT_ERROR_\w+)`)
	condition    = regexp.MustCompile("^\\+ `([^`]+)`$")
	entryPoint   = regexp.MustCompile(`(?m)^_UR_API\((\w+)\)`)
)

// Parse reads the text of ur_api.h and of ur_api_funcs.def, which lists the
// entry points in table order.
func Parse(header, funcs string) (*spec.API, error) {
	p := parser{items: scan(header), functions: map[string]spec.Function{}, ids: map[string]uint32{}}
	for len(p.items) > 0 {
		if err := p.declaration(p.next()); err != nil {
			return nil, fmt.Errorf("ur_api.h:%d: %w", p.line, err)
		}
	}
	for _, match := range entryPoint.FindAllStringSubmatch(funcs, -1) {
		name := match[1]
		if strings.HasPrefix(name, "urLoader") {
			continue
		}
		function, declared := p.functions[name]
		if function.ID = p.ids[name]; !declared || function.ID == 0 {
			return nil, fmt.Errorf("ur_api_funcs.def: %s has no declaration or no enumerator in ur_api.h", name)
		}
		p.api.Functions = append(p.api.Functions, function)
	}
	return &p.api, nil
}

type parser struct {
	items []item
	// line is where the item last taken starts.
	line      int
	api       spec.API
	functions map[string]spec.Function
	ids       map[string]uint32
}

// next takes an item. At the end it gives an empty one, which no rule accepts.
func (p *parser) next() item {
	if len(p.items) == 0 {
		return item{}
	}
	it := p.items[0]
	p.items, p.line = p.items[1:], it.line
	return it
}

func (p *parser) declaration(it item) error {
	var m []string
	matches := func(pattern *regexp.Regexp) bool {
		m = pattern.FindStringSubmatch(it.code)
		return m != nil
	}
	switch {
	case matches(stringDecl):
		p.api.Strings = append(p.api.Strings, spec.String{Name: m[1], Value: m[2]})
	case matches(ignored):
	case matches(handleDecl):
		p.api.Handles = append(p.api.Handles, m[1])
	case matches(aliasDecl):
		p.api.Aliases = append(p.api.Aliases, spec.Var{Name: m[2], Type: m[1]})
	case matches(enumStart):
		return p.enum(m[1])
	case matches(structStart):
		return p.structure(m[2], m[1] == "union")
	case matches(callbackStart):
		params, err := p.params()
		p.api.Callbacks = append(p.api.Callbacks, spec.Function{Name: m[1], Params: params})
		return err
	case matches(functionStart):
		return p.function(m[1], it, m[2] == "")
	default:
		return fmt.Errorf("unknown declaration %q", it.code)
	}
	return nil
}

func (p *parser) enum(name string) error {
	enum := spec.Enum{Name: name}
	for it := p.next(); !strings.HasPrefix(it.code, "}"); it = p.next() {
		m := enumerator.FindStringSubmatch(it.code)
		if m == nil {
			return fmt.Errorf("%s: unknown enumerator %q", name, it.code)
		}
		if strings.HasSuffix(m[1], "_FORCE_UINT32") {
			continue
		}
		number, err := enumeratorValue(m[2], m[3], m[4], m[5])
		if err != nil {
			return fmt.Errorf("%s: %w", m[1], err)
		}
		enum.Flags = enum.Flags || m[2] != ""
		value := spec.Value{Name: m[1], Value: number}
		if marks := it.marks(); strings.HasSuffix(name, "_info_t") && len(marks) > 0 {
			value.Type, value.Optional = marks[0], slices.Contains(marks, "optional-query")
		}
		if function := functionName.FindStringSubmatch(strings.Join(it.doc, " ")); name == "ur_function_t" && function != nil {
			p.ids[function[1]] = number
		}
		enum.Values = append(enum.Values, value)
	}
	if name != "ur_function_t" {
		p.api.Enums = append(p.api.Enums, enum)
	}
	return nil
}

// enumeratorValue evaluates whichever of the three forms is not empty.
func enumeratorValue(bit, major, minor, literal string) (uint32, error) {
	switch {
	case bit != "":
		n, err := strconv.ParseUint(bit, 10, 5)
		return 1 << n, err
	case major != "":
		high, errHigh := strconv.ParseUint(major, 10, 16)
		low, errLow := strconv.ParseUint(minor, 10, 16)
		return uint32(high<<16 | low), errors.Join(errHigh, errLow)
	}
	n, err := strconv.ParseUint(literal, 0, 32)
	return uint32(n), err
}

func (p *parser) structure(name string, union bool) error {
	s := spec.Struct{Name: name, Union: union}
	for it := p.next(); !strings.HasPrefix(it.code, "}"); it = p.next() {
		field, err := parseVar(it)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if m := sType.FindStringSubmatch(strings.Join(it.doc, " ")); m != nil && field.Name == "stype" {
			s.SType = m[1]
		}
		s.Fields = append(s.Fields, field)
	}
	// The parameter structs only repeat the functions.
	if !strings.HasSuffix(name, "_params_t") {
		p.api.Structs = append(p.api.Structs, s)
	}
	return nil
}

func (p *parser) function(name string, start item, hasParams bool) (err error) {
	f := spec.Function{Name: name}
	if hasParams {
		f.Params, err = p.params()
	}
	bullets := start.bullets()
	for _, bullet := range bullets[slices.Index(bullets, "@returns")+1:] {
		if m := errorBullet.FindStringSubmatch(bullet); m != nil {
			f.Errors = append(f.Errors, spec.Error{Name: m[1]})
		} else if m := condition.FindStringSubmatch(bullet); m != nil && len(f.Errors) > 0 {
			last := &f.Errors[len(f.Errors)-1]
			last.When = append(last.When, strings.ReplaceAll(m[1], "::", ""))
		}
	}
	p.functions[name] = f
	return err
}

func (p *parser) params() ([]spec.Var, error) {
	var params []spec.Var
	for {
		it := p.next()
		param, err := parseVar(it)
		if err != nil {
			return nil, err
		}
		if params = append(params, param); strings.HasSuffix(it.code, ");") {
			return params, nil
		}
	}
}

func parseVar(it item) (spec.Var, error) {
	m := variable.FindStringSubmatch(it.code)
	if m == nil {
		return spec.Var{}, fmt.Errorf("unknown parameter or field %q", it.code)
	}
	v := spec.Var{Name: m[2], Type: strings.TrimSpace(m[1])}
	for _, mark := range it.marks() {
		if mark == "in,out" {
			v.Marks = append(v.Marks, "in", "out")
		} else {
			v.Marks = append(v.Marks, mark)
		}
	}
	var err error
	if m[3] != "" {
		v.Len, err = strconv.Atoi(m[3])
	}
	return v, err
}
