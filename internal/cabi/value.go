package cabi

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// Integer is the type of a number, an enum, a flag set or a word.
type Integer interface {
	~uint8 | ~int32 | ~uint32 | ~int | ~int64 | ~uint64 | ~uintptr
}

// Same copies a value that C and Go lay out alike.
func Same[T any](x *Codec, c, g *T) {
	if x.ToGo() {
		*g = *c
	} else {
		*c = *g
	}
}

// Number converts an integer.
func Number[C, G Integer](x *Codec, c *C, g *G) {
	if x.ToGo() {
		*g = G(*c)
	} else {
		*c = C(*g)
	}
}

// Boolean converts a truth value, which in C is anything but zero.
func Boolean[C Integer](x *Codec, c *C, g *bool) {
	switch {
	case x.ToGo():
		*g = *c != 0
	case *g:
		*c = 1
	default:
		*c = 0
	}
}

// Handle converts a handle with the help of the peer.
func Handle[H handles.Typed](x *Codec, c *uintptr, g *H) {
	if x.ToGo() {
		*g = H(x.HandleToGo(*c, (*g).Kind(), false))
	} else {
		*c = x.HandleToC(handles.Handle(*g), (*g).Kind())
	}
}

// NewHandle converts a handle that comes with a reference.
func NewHandle[H handles.Typed](x *Codec, c *uintptr, g *H) {
	if x.ToGo() {
		*g = H(x.HandleToGo(*c, (*g).Kind(), true))
	} else {
		Handle(x, c, g)
	}
}

// Address converts a void pointer, to host or device memory.
func Address(x *Codec, c *uintptr, g *ur.Ptr) {
	switch {
	case !x.ToGo():
		*c = uintptr(g.Addr())
		x.keep(*g)
	case !x.Calling:
		*g = Pointer(*c)
	case uint64(*c) != g.Addr():
		// A pointer that a hook has left as it was keeps its bounds.
		*g = ur.PtrAt(uint64(*c))
	}
}

// Text converts a pointer to a string. A null one is the empty string.
func Text(x *Codec, c *Ptr[byte], g *string) {
	switch {
	case x.ToGo():
		*g = String(uintptr(*c))
	case x.Calling:
		*c = Lend(x, append([]byte(*g), 0))
	default:
		*c = Ptr[byte](Intern(*g))
	}
}

// RequiredText is [Text] for a pointer that must not be null.
func RequiredText(x *Codec, c *Ptr[byte], g *string) {
	if x.ToGo() && *c == 0 {
		x.Fail(ur.ErrInvalidNullPointer)
	}
	Text(x, c, g)
}

// Reference converts a pointer to one value. A null one is nil.
func Reference[C, G any](x *Codec, c *Ptr[C], g **G, convert Converter[C, G]) {
	switch {
	case x.ToGo() && *c != 0:
		*g = new(G)
	case !x.ToGo() && *g != nil:
		*c = Lend(x, make([]C, 1))
	default:
		return
	}
	convert(x, c.At(), *g)
}

// Indirect converts a value that only C holds behind a pointer.
func Indirect[C, G any](x *Codec, c *Ptr[C], g *G, convert Converter[C, G]) {
	if !x.ToGo() {
		*c = Lend(x, make([]C, 1))
	}
	if *c != 0 {
		convert(x, c.At(), g)
	}
}
