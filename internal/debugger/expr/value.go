package expr

import (
	"fmt"
	"slices"

	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/debugger/debuginfo"
)

// Env is where an expression is evaluated: at a line, for a work-item.
type Env interface {
	// Variable returns the value of a name.
	Variable(name string) (Value, error)
	// Type returns the program's type of that name, or nil.
	Type(name string) *debuginfo.Type
	// Call calls a function or, unless object is nil, a method.
	Call(name string, object *Value, arguments []Value) (Value, error)
	Read(address, size uint64) (debuginfo.Contents, error)
	// Present returns what a value of a library's class stands for, such as the elements of a
	// container. It returns any other value as it is.
	Present(Value) Value
	// Describe names what an address points into, or returns "".
	Describe(address uint64) string
}

// Value is the result of an expression. One in memory is read only as far as it is needed.
type Value struct {
	Type *debuginfo.Type
	debuginfo.Location
	// bits and shift are as in a [debuginfo.Member].
	bits, shift uint64
}

// At returns the value of a type at a location.
func At(t *debuginfo.Type, location debuginfo.Location) Value {
	return Value{Type: t, Location: location}
}

// InMemory returns the value of a type at an address.
func InMemory(t *debuginfo.Type, address uint64) Value {
	return At(t, debuginfo.Location{InMemory: true, Address: address})
}

// Scalar returns the number or the pointer that has some bits.
func Scalar(t *debuginfo.Type, bits uint64) Value {
	return At(t, debuginfo.Location{Contents: debuginfo.ContentsOf(bits, t.Size)})
}

func floating(t *debuginfo.Type, x float64) Value {
	return Scalar(t, clstd.FromFloat(x, 8*int(t.Size)))
}

func boolean(yes bool) Value {
	if yes {
		return Scalar(debuginfo.Boolean(), 1)
	}
	return Scalar(debuginfo.Boolean(), 0)
}

// UnknownError is the use of a value that has none.
type UnknownError struct{ State debuginfo.State }

func (e *UnknownError) Error() string {
	if e.State == debuginfo.Uninitialized {
		return "the value is uninitialised"
	}
	return "the value has been optimised out"
}

// Part returns what lies at an offset in v.
func (v Value) Part(t *debuginfo.Type, offset uint64) Value {
	return At(t, debuginfo.Location{InMemory: v.InMemory, Address: v.Address + offset, Contents: v.Slice(offset, t.Size), Missing: v.Missing})
}

func (v Value) member(m debuginfo.Member) Value {
	if m.Bits == 0 {
		return v.Part(m.Type, m.Offset)
	}
	field := v.Part(&debuginfo.Type{Size: min((m.Shift+m.Bits+7)/8, 8)}, m.Offset)
	field.Type, field.bits, field.shift = m.Type, m.Bits, m.Shift
	return field
}

// maxNesting limits the walk through structs, one of which may hold itself in a damaged module.
const maxNesting = 16

// Member returns the member of a struct that has a name, which may be in a base class or an
// anonymous union.
func (v Value) Member(name string) (Value, bool) {
	for m, value := range v.Members {
		if m == name {
			return value, true
		}
	}
	return Value{}, false
}

// maxMembers limits the members of one struct, with those of its bases.
const maxMembers = 1 << 12

// Members yields the named members of a struct, and then those of its bases and anonymous unions.
func (v Value) Members(yield func(string, Value) bool) {
	for queue, seen := []Value{v}, 0; len(queue) > 0; queue = queue[1:] {
		for _, m := range queue[0].Type.Members() {
			seen++
			switch {
			case seen > maxMembers:
				return
			case m.Name == "":
				queue = append(queue, queue[0].member(m))
			case !yield(m.Name, queue[0].member(m)):
				return
			}
		}
	}
}

// size is the number of bytes that hold v.
func (v Value) size() uint64 {
	if v.bits != 0 {
		return min((v.shift+v.bits+7)/8, 8)
	}
	return v.Type.Size
}

// maxFetched is the size of the largest value that is read as a whole.
const maxFetched = 1 << 20

// Fetch returns v with its bytes as they are now, so that it no longer follows memory.
func (v Value) Fetch(env Env) (_ Value, err error) {
	switch {
	case !v.InMemory || v.Bytes != nil:
	case v.size() > maxFetched:
		err = fmt.Errorf("the value is over the limit of %d bytes", maxFetched)
	default:
		v.Contents, err = env.Read(v.Address, v.size())
	}
	return v, err
}

// Bits returns those of a scalar or a reference, extended by its sign if it is a signed integer.
func (v Value) Bits(env Env) (uint64, error) {
	if !v.Type.IsScalar() && v.Type.Kind != debuginfo.Reference {
		return 0, fmt.Errorf("a value of type %s is not a number", v.Type.Name)
	}
	v, err := v.Fetch(env)
	if err != nil {
		return 0, err
	}
	if uint64(len(v.Bytes)) < v.size() {
		return 0, &UnknownError{max(v.Missing, debuginfo.Uninitialized)}
	}
	word, state := v.Slice(0, v.size()).Word()
	if state != debuginfo.Known {
		return 0, &UnknownError{state}
	}
	width := 8 * v.Type.Size
	if v.bits != 0 {
		word, width = word>>v.shift, v.bits
	}
	word <<= 64 - width
	if v.Type.Signed && v.Type.Kind != debuginfo.Float {
		return uint64(int64(word) >> (64 - width)), nil
	}
	return word >> (64 - width), nil
}

// unknown returns the state that all of v's bytes have, if it is the same and not in memory.
func (v Value) unknown() debuginfo.State {
	switch {
	case len(v.Bytes) == 0 && !v.InMemory:
		return v.Missing
	case len(v.States) > 0 && slices.Min(v.States) == slices.Max(v.States):
		return v.States[0]
	}
	return debuginfo.Known
}

// IsOptimizedOut reports whether nothing is left of v.
func (v Value) IsOptimizedOut() bool { return v.unknown() == debuginfo.OptimizedOut }

// Referent returns what a pointer or a reference leads to. If that is not known, the result is
// unknown for the same reason.
func (v Value) Referent(env Env) (Value, error) {
	address, err := v.Bits(env)
	if unknown, is := err.(*UnknownError); is { //nolint:errorlint // It is never wrapped.
		return At(v.Type.Elem, debuginfo.Location{Missing: unknown.State}), nil
	}
	return InMemory(v.Type.Elem, address), err
}

// resolve follows a reference, since C++ has no way to name one itself.
func (v Value) resolve(env Env) (Value, error) {
	if v.Type.Kind == debuginfo.Reference {
		return v.Referent(env)
	}
	return v, nil
}
