package expr

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/debugger/debuginfo"
)

// operand returns what arithmetic takes a value for. An array decays to a pointer, and a class that
// stands for one number is that.
func (e evaluator) operand(v Value) Value {
	presented := e.Present(v)
	switch t := presented.Type; {
	case t.Kind != debuginfo.Array:
	case t.Len == 1 && v.Type.Kind == debuginfo.Struct && t.Elem.IsScalar():
		return presented.Part(t.Elem, 0)
	case presented.InMemory:
		return Scalar(debuginfo.PointerTo(t.Elem), presented.Address)
	}
	return presented
}

// convert casts a value to a scalar type.
func (e evaluator) convert(v Value, to *debuginfo.Type) (Value, error) {
	v = e.operand(v)
	bits, err := v.Bits(e)
	switch {
	case err != nil:
		return Value{}, err
	case !to.IsScalar():
		return Value{}, fmt.Errorf("a number cannot be cast to %s", to.Name)
	}
	x := float64(bits)
	if v.Type.Kind == debuginfo.Float {
		x = clstd.ToFloat(bits, 8*int(v.Type.Size))
		bits = uint64(int64(x))
		if x > math.MaxInt64 {
			bits = uint64(x)
		}
	} else if v.Type.Signed {
		x = float64(int64(bits))
	}
	switch to.Kind {
	case debuginfo.Bool:
		return boolean(x != 0), nil
	case debuginfo.Float:
		return floating(to, x), nil
	}
	return Scalar(to, bits), nil
}

// promoted returns the type that an integer has in arithmetic.
func promoted(t *debuginfo.Type) *debuginfo.Type {
	if t.Size < 4 {
		return debuginfo.Integer(4, true)
	}
	return debuginfo.Integer(t.Size, t.Signed)
}

// common returns the type to which C converts two operands.
func common(x, y *debuginfo.Type) *debuginfo.Type {
	switch {
	case x.Kind == debuginfo.Float && (y.Kind != debuginfo.Float || x.Size >= y.Size):
		return debuginfo.Floating(x.Size)
	case y.Kind == debuginfo.Float:
		return debuginfo.Floating(y.Size)
	}
	x, y = promoted(x), promoted(y)
	if x.Size > y.Size || x.Size == y.Size && !x.Signed {
		return x
	}
	return y
}

func (e evaluator) binary(op string, x, y Value) (Value, error) {
	x, y = e.operand(x), e.operand(y)
	if x.Type.Kind == debuginfo.Vector || y.Type.Kind == debuginfo.Vector {
		return e.componentwise(op, x, y)
	}
	a, errX := x.Bits(e)
	b, errY := y.Bits(e)
	if err := cmp.Or(errX, errY); err != nil {
		return Value{}, err
	}
	if x.Type.Kind == debuginfo.Pointer || y.Type.Kind == debuginfo.Pointer {
		return pointerArithmetic(op, x.Type, y.Type, a, b)
	}
	t := common(x.Type, y.Type)
	if (op == "<<" || op == ">>") && t.Kind != debuginfo.Float {
		t = promoted(x.Type)
		if b >= 8*t.Size {
			return Value{}, fmt.Errorf("a shift of %s by %d is undefined", t.Name, int64(b))
		}
	}
	// Neither step can fail, since both operands are known scalars.
	x, _ = e.convert(x, t)
	y, _ = e.convert(y, t)
	a, _ = x.Bits(e)
	b, _ = y.Bits(e)
	switch {
	case t.Kind == debuginfo.Float:
		return floatArithmetic(op, t, clstd.ToFloat(a, 8*int(t.Size)), clstd.ToFloat(b, 8*int(t.Size)))
	case t.Signed:
		return integerArithmetic(op, t, int64(a), int64(b))
	}
	return integerArithmetic(op, t, a, b)
}

func (e evaluator) componentwise(op string, x, y Value) (Value, error) {
	component := func(v Value, i uint64) Value {
		if v.Type.Kind == debuginfo.Vector {
			return v.Part(v.Type.Elem, i*v.Type.Stride)
		}
		return v
	}
	if x.Type.Kind == y.Type.Kind && x.Type.Len != y.Type.Len {
		return Value{}, fmt.Errorf("%s and %s differ in length", x.Type.Name, y.Type.Name)
	}
	return e.gather(max(x.Type.Len, y.Type.Len), func(i uint64) (Value, error) { return e.binary(op, component(x, i), component(y, i)) })
}

// compare reports false for ok if op is no comparison.
func compare[T cmp.Ordered](op string, x, y T) (_ Value, ok bool) {
	switch op {
	case "==":
		return boolean(x == y), true
	case "!=":
		return boolean(x != y), true
	case "<":
		return boolean(x < y), true
	case "<=":
		return boolean(x <= y), true
	case ">":
		return boolean(x > y), true
	case ">=":
		return boolean(x >= y), true
	}
	return Value{}, false
}

func floatArithmetic(op string, t *debuginfo.Type, x, y float64) (Value, error) {
	if result, compares := compare(op, x, y); compares {
		return result, nil
	}
	switch op {
	case "+":
		return floating(t, x+y), nil
	case "-":
		return floating(t, x-y), nil
	case "*":
		return floating(t, x*y), nil
	case "/":
		return floating(t, x/y), nil
	}
	return Value{}, fmt.Errorf("%s needs integers", op)
}

func integerArithmetic[T int64 | uint64](op string, t *debuginfo.Type, x, y T) (Value, error) {
	if result, compares := compare(op, x, y); compares {
		return result, nil
	}
	if y == 0 && (op == "/" || op == "%") {
		return Value{}, errors.New("division by zero")
	}
	switch op {
	case "+":
		x += y
	case "-":
		x -= y
	case "*":
		x *= y
	case "/":
		x /= y
	case "%":
		x %= y
	case "&":
		x &= y
	case "|":
		x |= y
	case "^":
		x ^= y
	case "<<":
		x <<= uint64(y)
	case ">>":
		x >>= uint64(y)
	}
	return Scalar(t, uint64(x)), nil
}

func pointerArithmetic(op string, s, t *debuginfo.Type, x, y uint64) (Value, error) {
	if s.Kind != debuginfo.Pointer && op == "+" {
		s, t, x, y = t, s, y, x
	}
	result, compares := compare(op, x, y)
	switch {
	case s.Kind == debuginfo.Float || t.Kind == debuginfo.Float:
	case compares:
		return result, nil
	case s.Kind != debuginfo.Pointer:
	case t.Kind == debuginfo.Pointer && op == "-":
		return Scalar(debuginfo.Integer(8, true), uint64(int64(x-y)/int64(max(s.Elem.Size, 1)))), nil
	case t.Kind != debuginfo.Pointer && op == "+":
		return Scalar(s, x+y*max(s.Elem.Size, 1)), nil
	case op == "-":
		return Scalar(s, x-y*max(s.Elem.Size, 1)), nil
	}
	return Value{}, fmt.Errorf("%s does not apply to %s and %s", op, s.Name, t.Name)
}
