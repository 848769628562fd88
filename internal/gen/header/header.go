// Package header reads the facts of an API's C headers into a description. Those of UR
// and Level Zero are mostly in comments, so they share a strict line reader and not a C
// front end: it fails on any declaration that it does not know.
package header

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/gen/spec"
)

var (
	ignored       = regexp.MustCompile(`^(#(if|else|elif|endif|pragma|include)|#define (_|\w+ \(~|(UR|ZE[ST]?)_(API_H|API[CE]|API_VERSION_|CALLBACK|DLL|BIT|MA[KJ]|MINOR|\w+_MASK))|typedef struct \w+ \w+;|extern "C"|}$)`)
	handleDecl    = regexp.MustCompile(`^typedef struct \w+ \*(\w+);$`)
	aliasDecl     = regexp.MustCompile(`^typedef (\w+) (\w+);$`)
	stringDecl    = regexp.MustCompile(`^#define (\w+) "([^"]*)"$`)
	lengthDecl    = regexp.MustCompile(`^#define (\w+) (\d\w*)$`)
	enumStart     = regexp.MustCompile(`^typedef enum _?(\w+) \{$`)
	structStart   = regexp.MustCompile(`^typedef (struct|union) _?(\w+) \{$`)
	callbackStart = regexp.MustCompile(`^typedef \w+ \((?:ZE_\w+ )?\*(\w+)\)\($`)
	functionStart = regexp.MustCompile(`^\w+_APIEXPORT (?:\w+_result_t|(\w+_handle_t)) \w+_APICALL (\w+)\((void\);)?$`)
	// forTracing matches the types of the loaders' tracing layers, which only repeat the functions.
	forTracing = regexp.MustCompile(`(_params|_callbacks|Cb)_t$`)

	enumerator   = regexp.MustCompile(`^(\w+)(?: \[\[deprecated]])? = (?:\w+_BIT\((\d+)\)|\w+_MAKE_VERSION\( ?(\d+), (\d+) ?\)|(\w+)),?$`)
	variable     = regexp.MustCompile(`^(.*[ *])(\w+)(?:\[(\w+)])? ?(?:,|;|\);)$`)
	closeStar    = regexp.MustCompile(`(\w)\*`)
	functionName = regexp.MustCompile(`::(ur\w+)`)
	sType        = regexp.MustCompile(`must be ::(UR_STRUCTURE_TYPE_\w+)`)
	errorBullet  = regexp.MustCompile(`^- ::(\w+_RESULT_ERROR_\w+)`)
	condition    = regexp.MustCompile("^\\+ `([^`]+)`$")
)

func readFiles(include fs.FS, names ...string) (texts []string, err error) {
	for _, name := range names {
		text, err := fs.ReadFile(include, name)
		if err != nil {
			return nil, err
		}
		texts = append(texts, string(text))
	}
	return texts, nil
}

type parser struct {
	items []item
	// line is where the item last taken starts.
	line      int
	api       spec.API
	functions map[string]spec.Function
	// ids has the number of each of UR's functions.
	ids map[string]uint32
	// lengths has the value of each macro that is a number.
	lengths map[string]string
	// structureTypes has, for each struct of Level Zero, the first enumerator that names it.
	structureTypes map[string]string
}

func newParser() *parser {
	return &parser{
		functions: map[string]spec.Function{}, ids: map[string]uint32{},
		lengths: map[string]string{}, structureTypes: map[string]string{},
	}
}

// parse adds the declarations of a header.
func (p *parser) parse(name, header string) error {
	for p.items = scan(header); len(p.items) > 0; {
		if err := p.declaration(p.next()); err != nil {
			return fmt.Errorf("%s:%d: %w", name, p.line, err)
		}
	}
	return nil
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
	case matches(lengthDecl):
		p.lengths[m[1]] = m[2]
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
		if !forTracing.MatchString(m[1]) {
			p.api.Callbacks = append(p.api.Callbacks, spec.Function{Name: m[1], Params: params})
		}
		return err
	case matches(functionStart):
		return p.function(spec.Function{Name: m[2], Returns: m[1]}, it, m[3] == "")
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
		if link := typeOfLink.FindStringSubmatch(strings.Join(it.doc, " ")); strings.HasSuffix(name, "_structure_type_t") && link != nil {
			p.structureTypes[link[1]] = cmp.Or(p.structureTypes[link[1]], value.Name)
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
		field, err := parseVar(it, p.lengths)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if m := sType.FindStringSubmatch(strings.Join(it.doc, " ")); m != nil && field.Name == "stype" {
			s.SType = m[1]
		}
		s.Fields = append(s.Fields, field)
	}
	if !forTracing.MatchString(name) {
		p.api.Structs = append(p.api.Structs, s)
	}
	return nil
}

func (p *parser) function(f spec.Function, start item, hasParams bool) (err error) {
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
	p.functions[f.Name] = f
	return err
}

func (p *parser) params() ([]spec.Var, error) {
	var params []spec.Var
	for {
		it := p.next()
		if it.code == "void);" {
			return nil, nil
		}
		param, err := parseVar(it, p.lengths)
		if err != nil {
			return nil, err
		}
		params = append(params, param)
		if strings.HasSuffix(it.code, ");") {
			return params, nil
		}
	}
}

// parseVar reads a parameter or field. The length of an array may be one of the macros in lengths.
func parseVar(it item, lengths map[string]string) (spec.Var, error) {
	m := variable.FindStringSubmatch(it.code)
	if m == nil {
		return spec.Var{}, fmt.Errorf("unknown parameter or field %q", it.code)
	}
	v := spec.Var{Name: m[2], Type: closeStar.ReplaceAllString(strings.TrimSpace(m[1]), "$1 *")}
	for _, mark := range it.marks() {
		if mark == "in,out" {
			v.Marks = append(v.Marks, "in", "out")
		} else {
			v.Marks = append(v.Marks, mark)
		}
	}
	var err error
	if m[3] != "" {
		v.Len, err = strconv.Atoi(cmp.Or(lengths[m[3]], m[3]))
	}
	return v, err
}
