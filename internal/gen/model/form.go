package model

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/gen/binding"
	"github.com/urmock/urmock/internal/gen/spec"
)

// Form is a C function with one list of parameters. Revisions share most of their forms.
type Form struct {
	*binding.Entry
	// CName is the function's name, which other forms may have too.
	CName string
	// Function is the entry point that a call becomes. If there is none, a call gives Result.
	Function *Function
	Result   string
	// IsOther is set unless the form is that of Function itself, and has its number.
	IsOther bool
	// HasRest is set if some parameters are left to be converted by hand.
	HasRest bool
}

// firstOtherForm lies above the number of every entry point that C has.
const firstOtherForm = 512

// Sizes returns a digit for each parameter: its number of bytes, or "r" for a rectangle.
func (f *Form) Sizes() string {
	var sizes strings.Builder
	for _, field := range f.Frame {
		if field.IsRect() {
			sizes.WriteByte('r')
		} else {
			fmt.Fprint(&sizes, field.Size)
		}
	}
	return sizes.String()
}

// formOf returns the form of a revision's function, and adds it if it is new.
func (b *Binding) formOf(r *spec.Revision, f spec.Function) (*Form, error) {
	key := b.api.formKey(r.API, f.Name, f.Params)
	if form := b.forms[key]; form != nil {
		return form, nil
	}
	other, isListed := otherForms[f.Name+"@"+r.Name]
	if !isListed {
		return nil, fmt.Errorf("%s is new or has changed in %s: add it to otherForms or longerForms in overrides_revisions.go", f.Name, r.Name)
	}
	form := &Form{CName: f.Name, Result: other.result, IsOther: true}
	var shared []*Var
	if other.result == "" {
		goName := cmp.Or(other.as, f.Name)
		i := slices.IndexFunc(b.api.Functions, func(f *Function) bool { return f.C.Name == goName })
		if i < 0 {
			return nil, fmt.Errorf("%s cannot become %s, which is no entry point", f.Name, goName)
		}
		form.Function = b.api.Functions[i]
		shared = b.api.sharedParams(form.Function, r.API, f.Params)
		form.HasRest = len(shared) < max(len(f.Params), len(form.Function.Params))
	}
	declared := spec.Function{Name: f.Name, Params: declare(r.API, f.Params, shared)}
	var err error
	form.Entry, err = b.AddEntry(declared, other.name, firstOtherForm+len(b.Forms)-len(b.api.Functions))
	if err != nil {
		return nil, err
	}
	if form.Function != nil {
		b.api.convertParams(form.Entry, form.Function, shared)
	}
	b.add(key, form)
	return form, nil
}

// sharedParams returns those parameters of f that a revision's function has too, with their counts.
func (api *API) sharedParams(f *Function, revision *spec.API, params []spec.Var) []*Var {
	has := func(v *Var) bool {
		return slices.ContainsFunc(params, func(p spec.Var) bool {
			return p.Name == v.C.Name && api.paramKey(revision, p) == api.paramKey(api.C, v.C)
		})
	}
	return f.where(func(v *Var) bool { return has(v) && (v.Count == nil || has(v.Count)) })
}

// declare returns a revision's parameters, with a plain integer in place of each that is not shared.
func declare(revision *spec.API, params []spec.Var, shared []*Var) (declared []spec.Var) {
	for _, p := range params {
		if v := find(shared, p.Name); v != nil {
			declared = append(declared, asUsed([]*Var{v})...)
		} else {
			size, _ := revision.Layout(p.Type)
			declared = append(declared, spec.Var{Name: p.Name, Type: fmt.Sprintf("uint%d_t", 8*size)})
		}
	}
	return declared
}

var frameField = regexp.MustCompile(`\bc\.(\w+)`)

// readsOnly reports whether a condition on a frame reads no other parameters than these.
func readsOnly(condition string, params []*Var) bool {
	return !slices.ContainsFunc(frameField.FindAllStringSubmatch(condition, -1), func(field []string) bool {
		return find(params, strings.TrimSuffix(field[1], "_")) == nil
	})
}

// formKey returns a text that is the same for two functions if one frame serves for both.
func (api *API) formKey(revision *spec.API, name string, params []spec.Var) string {
	for _, p := range params {
		name += ", " + api.paramKey(revision, p)
	}
	return name
}

func (api *API) paramKey(revision *spec.API, p spec.Var) string {
	key := api.typeKey(revision, p.Type)
	if strings.HasSuffix(p.Type, "_handle_t *") && p.Has("in") && p.Has("out") {
		key += " in and out"
	}
	return key
}

// typeKey spells a type out as far as a revision may differ in it: the fields of a struct, and
// the queries of an enum that Go does not know by the same number and width.
func (api *API) typeKey(revision *spec.API, c string) string {
	base, stars := spec.SplitType(c)
	key := base + strings.Repeat("*", stars)
	if s := revision.Struct(base); s != nil {
		var fields []string
		for _, field := range s.Fields {
			fields = append(fields, fmt.Sprintf("{%s %d}", api.typeKey(revision, field.Type), field.Len))
		}
		key += strings.Join(fields, "")
	}
	if e := revision.Enum(base); e != nil && isQueries(e) {
		var foreign []string
		for _, v := range e.Values {
			if !api.knowsQuery(e.Name, revision, v) {
				foreign = append(foreign, fmt.Sprint(v.Name, v.Value))
			}
		}
		slices.Sort(foreign)
		key += strings.Join(foreign, " ")
	}
	return key
}

func isQueries(e *spec.Enum) bool { return strings.HasSuffix(e.Name, "_info_t") }

// knowsQuery reports whether Go has a revision's query, perhaps under a newer name.
func (api *API) knowsQuery(enum string, revision *spec.API, query spec.Value) bool {
	e := api.C.Enum(enum)
	if e == nil {
		return false
	}
	i := slices.IndexFunc(e.Values, func(v spec.Value) bool { return v.Name == query.Name })
	if i < 0 {
		i = slices.IndexFunc(e.Values, func(v spec.Value) bool { return v.Value == query.Value })
	}
	return i >= 0 && e.Values[i].Value == query.Value && answerWidth(api.C, e.Values[i]) == answerWidth(revision, query)
}

// answerWidth returns the size of the answer to a query, or 0 if that is an array of any length.
func answerWidth(c *spec.API, query spec.Value) int {
	element, length := splitAnswer(query.Type)
	if length < 0 {
		return 0
	}
	size, _ := c.Layout(element)
	return size * max(length, 1)
}

// checkConstants refuses a revision that differs from Go where no form can make up for it:
// in the value of an enumerator that is no query, or in a struct that can stand in a chain.
func (api *API) checkConstants(r *spec.Revision) error {
	var differing []string
	for _, e := range r.Enums {
		ours := api.C.Enum(e.Name)
		if ours == nil || isQueries(ours) {
			continue
		}
		for _, v := range e.Values {
			if slices.ContainsFunc(ours.Values, func(our spec.Value) bool { return our.Name == v.Name && our.Value != v.Value }) {
				differing = append(differing, v.Name)
			}
		}
	}
	for _, s := range r.Structs {
		if s.SType != "" && api.C.Struct(s.Name) != nil && api.typeKey(r.API, s.Name) != api.typeKey(api.C, s.Name) {
			differing = append(differing, s.Name)
		}
	}
	for _, name := range differing {
		if !slices.Contains(harmless, name) {
			return fmt.Errorf("%s has changed in %s, and the binding cannot make up for that", name, r.Name)
		}
	}
	return nil
}
