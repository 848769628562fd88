package main

import (
	"go/doc/comment"
	"regexp"
	"strings"
	"text/template"

	"github.com/urmock/urmock/internal/gen/model"
)

// spelling writes pieces of Go for the templates, inside package ur or outside it.
type spelling struct{ inUR bool }

func (s spelling) funcs() template.FuncMap {
	return template.FuncMap{
		"type":      s.qualify,
		"params":    s.params,
		"signature": s.signature,
		"comment":   s.comment,
		"locals":    func(vars []*model.Var) string { return join(vars, func(v *model.Var) string { return v.Local }) },
		"fields":    func(vars []*model.Var) string { return join(vars, func(v *model.Var) string { return "p." + v.Field }) },
		"zeros": func(vars []*model.Var) string {
			return join(vars, func(v *model.Var) string { return s.qualify(v.Zero()) })
		},
		// "then" ends a list that another item follows.
		"then":       func(list string) string { return strings.TrimPrefix(list+", ", ", ") },
		"unexported": unexported,
	}
}

var exportedName = regexp.MustCompile(`\b[A-Z]\w*`)

func (s spelling) qualify(goType string) string {
	if s.inUR {
		return goType
	}
	return exportedName.ReplaceAllString(goType, "ur.$0")
}

var docLink = regexp.MustCompile(`\[\w+\]`)

// comment returns text as the lines of a comment. Its links are to names in package ur.
func (s spelling) comment(text string) string {
	text = docLink.ReplaceAllStringFunc(text, s.qualify)
	lines := (&comment.Printer{TextPrefix: "// ", TextWidth: 90}).Text(new(comment.Parser).Parse(text))
	return strings.TrimSpace(string(lines))
}

// params declares vars, naming a type once for neighbours that share it.
func (s spelling) params(vars []*model.Var) string {
	parts := make([]string, len(vars))
	for i, v := range vars {
		parts[i] = v.Local
		if i+1 == len(vars) || vars[i+1].Type != v.Type {
			parts[i] += " " + s.qualify(v.Type)
		}
	}
	return strings.Join(parts, ", ")
}

// signature returns the method for f. Results are named if their types do not explain them.
func (s spelling) signature(f *model.Function) string {
	results := "error"
	switch outs := f.Results(); len(outs) {
	case 0:
	case 1:
		results = "(" + s.qualify(outs[0].Type) + ", error)"
	default:
		results = "(" + s.params(outs) + ", err error)"
	}
	return f.Name + "(" + s.params(f.Args()) + ") " + results
}

func join(vars []*model.Var, spell func(*model.Var) string) string {
	parts := make([]string, len(vars))
	for i, v := range vars {
		parts[i] = spell(v)
	}
	return strings.Join(parts, ", ")
}

var leadingCapitals = regexp.MustCompile(`^(USM|API|[A-Z])`)

func unexported(name string) string {
	return leadingCapitals.ReplaceAllStringFunc(name, strings.ToLower)
}
