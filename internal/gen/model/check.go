package model

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// Check is a Go condition on a call's arguments, and the error when it holds.
type Check struct{ When, Error string }

// errOnlyInC marks a condition that Go arguments cannot meet, such as a pointer
// that disagrees with its count.
var errOnlyInC = errors.New("only C can express this")

func (api *API) addChecks(f *Function) error {
	for _, e := range f.C.Errors {
		for _, condition := range e.When {
			if firstElement.MatchString(condition) {
				// Drivers accept an empty launch, and SYCL makes them: only the validation layer refuses.
				continue
			}
			when, err := api.translate(f, condition)
			checks := &f.Checks
			if errors.Is(err, errOnlyInC) {
				checks = &f.CChecks
				when, err = onFrame(condition)
			}
			if err != nil {
				return fmt.Errorf("check %q: %w", condition, err)
			}
			if check := (Check{when, constantName(e.Name)}); !slices.Contains(*checks, check) {
				*checks = append(*checks, check)
			}
		}
	}
	// The other checks read through the pointers that these have seen.
	rank := func(c Check) int {
		return -slices.Index([]string{"ErrInvalidNullPointer", "ErrInvalidNullHandle"}, c.Error)
	}
	slices.SortStableFunc(f.Checks, func(a, b Check) int { return cmp.Compare(rank(a), rank(b)) })
	f.Checks = append(f.Checks, lengthChecks(f)...)
	f.CChecks = append(f.CChecks, outputChecks(f)...)
	return nil
}

// lengthChecks make slices agree that share one count in C.
func lengthChecks(f *Function) []Check {
	var checks []Check
	for _, v := range f.Args() {
		if v.Count == nil || counted(f.Params, v.Count) == v {
			continue
		}
		check := Check{fmt.Sprintf("len(%s) != len(%s)", v.Local, counted(f.Params, v.Count).Local), "ErrInvalidSize"}
		if v.Type == "[]int" {
			check = Check{fmt.Sprintf("len(%s) != 0 && %s", v.Local, check.When), "ErrInvalidWorkDimension"}
		}
		checks = append(checks, check)
	}
	return checks
}

// counted returns the argument whose length stands for count, or nil.
func counted(vars []*Var, count *Var) *Var {
	if global := find(vars, "pGlobalWorkSize"); global != nil && global.Count == count {
		return global
	}
	if i := slices.IndexFunc(vars, func(v *Var) bool { return v.Count == count && v.Shape == Slice }); i >= 0 {
		return vars[i]
	}
	return nil
}

var (
	// With these rewritten, every condition in the header parses as Go.
	cOnlySyntax  = strings.NewReplacer("->type", ".type_", "->", ".", "nullptr", "NULL")
	firstElement = regexp.MustCompile(`WorkSize\[0] == 0`)
	orDefault    = regexp.MustCompile(`\((\w+) != 0 \? \w+ : ([\w.]+)\)`)
)

// translate turns a C condition on the parameters of f into Go.
func (api *API) translate(f *Function, condition string) (string, error) {
	if condition == "propSize == 0 && pPropValue != NULL" {
		// An empty buffer is the one disagreement that a slice can hold.
		return "propValue != nil && len(propValue) == 0", nil
	}
	expr, err := parser.ParseExpr(orDefault.ReplaceAllString(cOnlySyntax.Replace(condition), "or($1, $2)"))
	if err != nil {
		return "", err
	}
	t := translator{api: api, params: f.Params}
	when := t.guard(t.truth(expr))
	if slices.ContainsFunc(t.seen, func(v *Var) bool { return v.Shape == Slice && slices.Contains(t.seen, v.Count) }) {
		return "", errOnlyInC
	}
	return when, t.err
}

type translator struct {
	api    *API
	params []*Var
	seen   []*Var
	// indexed is the slice whose first element the condition reads, if any.
	indexed string
	err     error
}

// operand is a translated expression. Var is set if it is a parameter or a field.
type operand struct {
	code   string
	isBool bool
	v      *Var
}

func (t *translator) fail(err error) operand {
	t.err = cmp.Or(t.err, err)
	return operand{}
}

func (t *translator) guard(when string) string {
	if t.indexed != "" {
		return fmt.Sprintf("len(%s) > 0 && %s", t.indexed, when)
	}
	return when
}

// truth translates an expression that C uses as a condition.
func (t *translator) truth(e ast.Expr) string {
	x := t.value(e)
	if x.isBool {
		return x.code
	}
	return t.isZero(x, token.NEQ)
}

// isZero compares x with its zero value; op is == or !=.
func (t *translator) isZero(x operand, op token.Token) string {
	switch {
	case x.v == nil || x.v.Shape == Scalar || x.v.Shape == Count:
		return fmt.Sprintf("%s %v 0", x.code, op)
	case x.v.Shape == String:
		return t.fail(errOnlyInC).code
	case x.v.Shape != Address:
		return fmt.Sprintf("%s %v nil", x.code, op)
	case op == token.NEQ:
		return "!" + x.code + ".IsNil()"
	}
	return x.code + ".IsNil()"
}

func (t *translator) value(e ast.Expr) operand {
	switch e := e.(type) {
	case *ast.BasicLit:
		return operand{code: e.Value}
	case *ast.ParenExpr:
		x := t.value(e.X)
		if inner, ok := e.X.(*ast.BinaryExpr); ok && !x.isBool && inner.Op != token.AND {
			x.code = "(" + x.code + ")"
		}
		return x
	case *ast.CallExpr:
		return operand{code: fmt.Sprintf("cmp.Or(%s, %s)", t.value(e.Args[0]).code, t.value(e.Args[1]).code)}
	case *ast.Ident:
		return t.name(e.Name)
	case *ast.SelectorExpr:
		return t.field(t.value(e.X), strings.TrimSuffix(e.Sel.Name, "_"))
	case *ast.BinaryExpr:
		return t.binary(e)
	}
	return t.fail(fmt.Errorf("unknown syntax %T", e))
}

func (t *translator) binary(e *ast.BinaryExpr) operand {
	isNull := func(e ast.Expr) bool { id, ok := e.(*ast.Ident); return ok && id.Name == "NULL" }
	left, _ := e.X.(*ast.Ident)
	switch {
	case e.Op == token.LAND || e.Op == token.LOR:
		return operand{code: fmt.Sprintf("%s %v %s", t.truth(e.X), e.Op, t.truth(e.Y)), isBool: true}
	case isNull(e.X):
		return operand{code: t.isZero(t.value(e.Y), e.Op), isBool: true}
	case isNull(e.Y):
		return operand{code: t.isZero(t.value(e.X), e.Op), isBool: true}
	case left != nil && strings.HasSuffix(left.Name, "_MASK"):
		return operand{code: fmt.Sprintf("%s&^all%s", t.value(e.Y).code, constantName(strings.TrimSuffix(left.Name, "_MASK")))}
	case left != nil && strings.HasPrefix(left.Name, "UR_") && e.Op == token.LSS:
		return operand{code: t.value(e.Y).code + " > " + t.value(e.X).code, isBool: true}
	}
	return operand{
		code:   fmt.Sprintf("%s %v %s", t.value(e.X).code, e.Op, t.value(e.Y).code),
		isBool: e.Op.Precedence() == token.EQL.Precedence(),
	}
}

func (t *translator) name(name string) operand {
	if strings.HasPrefix(name, "UR_") {
		return operand{code: constantName(name)}
	}
	return t.variable(t.params, name, func(v *Var) string { return v.Local })
}

func (t *translator) field(of operand, name string) operand {
	if of.v == nil {
		return t.fail(fmt.Errorf("%s is a field of no parameter", name))
	}
	if of.v.Shape == Slice {
		t.indexed, of.code = of.code, of.code+"[0]"
	}
	s := t.api.Struct(strings.TrimLeft(of.v.Type, "*[]"))
	return t.variable(s.Fields, name, func(v *Var) string { return of.code + "." + v.Field })
}

func (t *translator) variable(among []*Var, name string, spell func(*Var) string) operand {
	v := find(among, name)
	if v == nil {
		return t.fail(fmt.Errorf("unknown name %s", name))
	}
	t.seen = append(t.seen, v)
	switch {
	case v.Shape == Count && counted(among, v) != nil:
		return operand{code: "len(" + spell(counted(among, v)) + ")", v: v}
	case !v.InGo() || v.IsResult():
		return t.fail(errOnlyInC)
	}
	return operand{code: spell(v), v: v}
}
