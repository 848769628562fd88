// Package info gives every UR query a key that knows the type of its answer.
//
//	devices, err := info.Get(api, ctx, info.ContextDevices)
//	kind, err := info.Get(api, program, info.ProgramBuildBinaryType.For(device))
//
// A key is named as its enumerator is, without the "Info". The types are C's:
// size_t is int, ur_bool_t is bool, char[] is string, and an address is uint64,
// to be compared with [ur.Ptr.Addr]. [ProgramBinaries] gives the binaries end to
// end; [ProgramBinarySizes] says where to cut them.
package info

import (
	"fmt"
	"reflect"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// Key is a query on an object of type H whose answer has type T.
type Key[H handles.Typed, T any] struct {
	// Go compiles a Key's methods for every type of answer, in each package that uses one. So
	// they pass on a single word, and leave the work to functions that are compiled once.
	query *ur.Query
}

// For binds the device of a query that takes one, or the peer of a peer query.
func (k Key[H, T]) For(device ur.Device) Key[H, T] { return Key[H, T]{withDevice(k.query, device)} }

// At binds the pointer of a query about memory.
func (k Key[H, T]) At(ptr ur.Ptr) Key[H, T] { return Key[H, T]{withPtr(k.query, ptr)} }

// Sized binds the size of a query about virtual memory.
func (k Key[H, T]) Sized(size int) Key[H, T] { return Key[H, T]{withSize(k.query, size)} }

// Query returns the key's question, about no object yet.
func (k Key[H, T]) Query() ur.Query { return *k.query }

// String returns the C name of the property.
func (k Key[H, T]) String() string { return k.query.Property.String() }

// Put answers the query with value, by the size protocol: it is the body of a
// GetInfo method.
func (Key[H, T]) Put(dst []byte, value T) (int, error) { return put(dst, value) }

// Reply is Put for a hook. If p asks this query it answers with value; otherwise
// it does nothing.
func (k Key[H, T]) Reply(p ur.QueryParams, value T) error { return reply(k.query, p, value) }

//go:noinline
func withDevice(query *ur.Query, device ur.Device) *ur.Query {
	bound := *query
	bound.Device = device
	return &bound
}

//go:noinline
func withPtr(query *ur.Query, ptr ur.Ptr) *ur.Query {
	bound := *query
	bound.Ptr = ptr
	return &bound
}

//go:noinline
func withSize(query *ur.Query, size int) *ur.Query {
	bound := *query
	bound.Size = size
	return &bound
}

//go:noinline
func reply[T any](query *ur.Query, p ur.QueryParams, value T) error {
	if !asks(p, query) {
		return nil
	}
	return p.Answer(Encode(value))
}

func asks(p ur.QueryParams, query *ur.Query) bool { return Matches(*query, p.Query()) }

// Matches reports whether asked is the question in pattern, whose zero object
// and arguments stand for any.
func Matches(pattern, asked ur.Query) bool {
	return pattern.Property == asked.Property &&
		(pattern.Object == 0 || pattern.Object == asked.Object) &&
		(pattern.Device == 0 || pattern.Device == asked.Device) &&
		(pattern.Ptr.IsNil() || pattern.Ptr.Addr() == asked.Ptr.Addr()) &&
		(pattern.Size == 0 || pattern.Size == asked.Size)
}

// Get asks api about object. It makes one call for an answer of fixed size, and
// for any other asks the size first. An answer of the wrong size is an error that
// wraps [ur.ErrInvalidSize].
func Get[H handles.Typed, T any](api ur.API, object H, key Key[H, T]) (T, error) {
	query := *key.query
	query.Object = handles.Handle(object)
	data, err := Fetch(api, query)
	if err != nil {
		var none T
		return none, err
	}
	return decode[T](data)
}

// maxAnswer keeps a wrong size, which a hook may give, from taking all memory.
const maxAnswer = 1 << 30

// Fetch returns the bytes of the answer to query.
func Fetch(api ur.API, query ur.Query) (data []byte, err error) {
	size, isArray := query.Property.Width()
	if isArray {
		size, err = query.Ask(api, nil)
		if size == 0 || err != nil {
			return nil, err
		}
	}
	if size > maxAnswer {
		return nil, fmt.Errorf("%v has %d bytes, past the limit of %d GiB: %w", query.Property, size, maxAnswer>>30, ur.ErrInvalidSize)
	}
	data = make([]byte, max(size, 0))
	got, err := query.Ask(api, data)
	switch {
	case err != nil:
		return nil, err
	case got < 0 || got > size || !isArray && got != size:
		return nil, fmt.Errorf("%v was answered with %d bytes, not %d: %w", query.Property, got, size, ur.ErrInvalidSize)
	}
	return data[:got], nil
}

// Description is a key without its type parameters.
type Description struct {
	Query ur.Query
	// Type is the type of the answer.
	Type reflect.Type
	// Optional queries may be refused with [ur.ErrUnsupportedEnumeration].
	Optional bool
}

// listedKey is a Description in a form that needs no code to set it up.
type listedKey struct {
	function ur.Function
	property ur.Property
	// answer is a nil pointer to the type of the answer.
	answer   any
	optional bool
}

// All describes every query, for code that chooses among them at run time.
func All() []Description {
	all := make([]Description, len(keys))
	for i, key := range keys {
		all[i] = Description{ur.Query{Function: key.function, Property: key.property}, reflect.TypeOf(key.answer).Elem(), key.optional}
	}
	return all
}
