package expr

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/support/suggest"
)

// Eval returns the value of the expression.
func (e *Expr) Eval(env Env) (Value, error) { return evaluator{env}.eval(e.root) }

// Holds reports whether the expression is true.
func (e *Expr) Holds(env Env) (bool, error) { return evaluator{env}.test(e.root) }

// Number returns the value of an integer, or of a class that stands for one.
func Number(env Env, v Value) (uint64, error) {
	v = evaluator{env}.operand(v)
	if v.Type.Kind == debuginfo.Float || v.Type.Kind == debuginfo.Pointer {
		return 0, fmt.Errorf("a value of type %s is not an integer", v.Type.Name)
	}
	return v.Bits(env)
}

type evaluator struct{ Env }

func (e evaluator) eval(n *node) (Value, error) {
	v, err := e.compute(n)
	if err != nil {
		return Value{}, err
	}
	return v.resolve(e)
}

func (e evaluator) test(n *node) (bool, error) {
	v, err := e.eval(n)
	if err != nil {
		return false, err
	}
	v, err = e.convert(v, debuginfo.Boolean())
	return err == nil && v.Bytes[0] != 0, err
}

func (e evaluator) compute(n *node) (Value, error) {
	switch {
	case n.form == constant:
		return n.value, nil
	case n.form == name:
		if v, builtIn := builtInConstant(n.text); builtIn {
			return v, nil
		}
		return e.Variable(n.text)
	case n.form == conditional:
		yes, err := e.test(n.operands[0])
		if err != nil {
			return Value{}, err
		}
		if yes {
			return e.eval(n.operands[1])
		}
		return e.eval(n.operands[2])
	case n.form == binary && (n.text == "&&" || n.text == "||"):
		result, err := e.test(n.operands[0])
		if err == nil && result == (n.text == "&&") {
			result, err = e.test(n.operands[1])
		}
		return boolean(result), err
	case n.form == unary && n.text == "sizeof" && n.operands[0].form == name && e.Type(n.operands[0].text) != nil:
		return size(e.Type(n.operands[0].text)), nil
	}
	operands := make([]Value, len(n.operands))
	for i, operand := range n.operands {
		var err error
		operands[i], err = e.eval(operand)
		if err != nil {
			return Value{}, err
		}
	}
	return e.apply(n, operands)
}

func size(t *debuginfo.Type) Value { return Scalar(debuginfo.Integer(8, false), t.Size) }

func (e evaluator) apply(n *node, operands []Value) (Value, error) {
	switch n.form {
	case unary:
		return e.unary(n.text, operands[0])
	case binary:
		if n.text == "@" {
			return e.repeat(operands[0], operands[1])
		}
		return e.binary(n.text, operands[0], operands[1])
	case index:
		return e.index(operands[0], operands[1])
	case member:
		return e.member(operands[0], n.text)
	case call:
		return e.Call(n.text, nil, operands)
	case method:
		object, err := e.object(operands[0])
		if err != nil {
			return Value{}, err
		}
		if e.Present(object).Type.Kind == debuginfo.Vector && len(operands) == 1 {
			return e.member(object, n.text) // C++ spells v.x as v.x().
		}
		return e.Call(n.text, &object, operands[1:])
	}
	t, err := TypeNamed(e, n.text)
	switch {
	case err != nil:
		return Value{}, err
	case n.form == sizeOfType:
		return size(t), nil
	}
	return e.convert(operands[0], t)
}

func (e evaluator) unary(op string, x Value) (Value, error) {
	switch op {
	case "sizeof":
		return size(x.Type), nil
	case "&":
		if x.IsOptimizedOut() {
			return Value{}, &UnknownError{debuginfo.OptimizedOut}
		}
		if !x.InMemory || x.bits != 0 {
			return Value{}, errors.New("the value is not in memory, so it has no address")
		}
		return Scalar(debuginfo.PointerTo(x.Type), x.Address), nil
	case "*":
		return e.index(x, Scalar(debuginfo.Integer(4, true), 0))
	case "!":
		return e.binary("==", x, Scalar(debuginfo.Integer(4, true), 0))
	case "~":
		return e.binary("^", x, Scalar(debuginfo.Integer(4, true), ^uint64(0)))
	case "-":
		return e.binary("*", x, Scalar(debuginfo.Integer(4, true), ^uint64(0)))
	}
	return e.binary("*", x, Scalar(debuginfo.Integer(4, true), 1))
}

func (e evaluator) repeat(first, count Value) (Value, error) {
	const maxLen = 1 << 40
	n, err := Number(e, count)
	switch {
	case err != nil:
		return Value{}, err
	case !first.InMemory:
		return Value{}, errors.New("what is left of @ must be in memory, as in *p@8 or a[0]@8")
	case n == 0 || n > maxLen:
		return Value{}, fmt.Errorf("an array cannot have %d elements", int64(n))
	}
	return InMemory(debuginfo.ArrayOf(first.Type, n), first.Address), nil
}

func (e evaluator) index(array, subscript Value) (Value, error) {
	// An index of several dimensions takes one of the array's for each.
	if several := e.Present(subscript); several.Type.Kind == debuginfo.Array && subscript.Type.Kind == debuginfo.Struct && several.Type.Len <= maxNesting {
		var err error
		for i := uint64(0); i < several.Type.Len && err == nil; i++ {
			array, err = e.index(array, several.Part(several.Type.Elem, i*several.Type.Stride))
		}
		return array, err
	}
	i, err := Number(e, subscript)
	if err != nil {
		return Value{}, err
	}
	array = e.Present(array)
	switch t := array.Type; {
	case t.Kind == debuginfo.Pointer && t.Elem.Size == 0:
		return Value{}, fmt.Errorf("a %s points at nothing with a size; cast it, as in *(int *)p", t.Name)
	case t.Kind == debuginfo.Pointer:
		first, err := array.Referent(e)
		return first.Part(t.Elem, i*t.Elem.Size), err
	case array.IsOptimizedOut() && t.Elem == nil:
		return Value{}, &UnknownError{debuginfo.OptimizedOut}
	case t.Kind != debuginfo.Array && t.Kind != debuginfo.Vector:
		return Value{}, fmt.Errorf("a value of type %s has no elements", t.Name)
	case i >= t.Len && t.Len > 0 && (t.Kind == debuginfo.Vector || !array.InMemory):
		return Value{}, fmt.Errorf("index %d is outside %s", int64(i), t.Name)
	default:
		return array.Part(t.Elem, i*t.Stride), nil
	}
}

// object follows a pointer, so that . and -> are alike, as they are in gdb.
func (e evaluator) object(v Value) (Value, error) {
	if v.Type.Kind == debuginfo.Pointer {
		return v.Referent(e)
	}
	return v, nil
}

func (e evaluator) member(of Value, name string) (Value, error) {
	of, err := e.object(of)
	if err != nil {
		return Value{}, err
	}
	if m, found := of.Member(name); found {
		return m, nil
	}
	switch presented := e.Present(of); {
	case presented.Type.Kind == debuginfo.Vector:
		return e.swizzle(presented, name)
	case presented.Type.Kind == debuginfo.Pointer && presented.Type.Elem.Kind == debuginfo.Struct && presented.Type.Elem.Tag != of.Type.Tag:
		return e.member(presented, name)
	case of.Type.Kind != debuginfo.Struct:
		return Value{}, fmt.Errorf("a value of type %s has no members", of.Type.Name)
	}
	var known []string
	for other := range of.Members {
		known = append(known, other)
	}
	return Value{}, suggest.Unknown("member", name, known)
}

// components returns those of a vector of n that OpenCL C picks by a name, or nil.
func components(name string, n uint64) (picked []uint64) {
	half := (n + 1) / 2
	if way, isHalf := map[string][2]uint64{"lo": {0, 1}, "hi": {half, 1}, "even": {0, 2}, "odd": {1, 2}}[name]; isHalf {
		for i := range min(half, maxNesting) {
			picked = append(picked, way[0]+i*way[1])
		}
		return picked
	}
	digits, numbered := strings.CutPrefix(strings.ToLower(name), "s")
	for _, letter := range digits {
		i, err := strconv.ParseUint(string(letter), 16, 8)
		if !numbered {
			i, err = uint64(max(strings.IndexRune("xyzw", letter), strings.IndexRune("rgba", letter))), nil
		}
		if err != nil || i >= n {
			return nil
		}
		picked = append(picked, i)
	}
	return picked
}

func (e evaluator) swizzle(v Value, name string) (Value, error) {
	t, picked := v.Type, components(name, v.Type.Len)
	switch len(picked) {
	case 0:
		return Value{}, fmt.Errorf("%s has no component %s", t.Name, name)
	case 1:
		return v.Part(t.Elem, picked[0]*t.Stride), nil
	}
	return e.gather(uint64(len(picked)), func(i uint64) (Value, error) { return v.Part(t.Elem, picked[i]*t.Stride), nil })
}

// gather makes a vector of n scalars of one type.
func (e evaluator) gather(n uint64, component func(i uint64) (Value, error)) (vector Value, err error) {
	if n == 0 || n > maxNesting {
		return Value{}, fmt.Errorf("a vector cannot have %d components", n)
	}
	for i := range n {
		x, err := component(i)
		if err == nil {
			x, err = x.Fetch(e)
		}
		switch {
		case err != nil:
			return Value{}, err
		case uint64(len(x.Bytes)) < x.Type.Size:
			return Value{}, &UnknownError{max(x.Missing, debuginfo.Uninitialized)}
		}
		vector.Type, vector.Bytes, vector.States = debuginfo.VectorOf(x.Type, n), append(vector.Bytes, x.Bytes...), append(vector.States, x.States...)
	}
	return vector, nil
}
