package cabi

import (
	"github.com/urmock/urmock/ur"
)

// maxLength is more than any host has memory for.
const maxLength = 1 << 47

// shortArray is the longest array that Go makes room for without first checking that C's
// can be read. A count that is wrong then costs little.
const shortArray = 64

// Elements returns a C array as it is: nil if it is null, and otherwise never nil.
func Elements[T any, N Integer](x *Codec, c Ptr[T], count N) []T {
	switch {
	case c == 0:
		return nil
	case count == 0:
		return []T{}
	case uint64(count) > maxLength:
		x.Fail(ur.ErrInvalidSize)
		return nil
	}
	return c.Slice(int(count))
}

// lendArray gives C an array. Several arrays may share a count.
func lendArray[T any, N Integer](x *Codec, c *Ptr[T], count *N, s []T) {
	if len(s) == 0 {
		return
	}
	if *count != 0 && *count != N(len(s)) {
		x.Fail(ur.ErrInvalidSize)
	}
	*c, *count = Lend(x, s), N(len(s))
}

// View shares an array that C and Go lay out alike.
func View[T any, N Integer](x *Codec, c *Ptr[T], count *N, g *[]T) {
	if !x.ToGo() {
		lendArray(x, c, count, *g)
		return
	}
	*g = Elements(x, *c, *count)
	// A fault is harmless here, but not later, when the back end may hold a lock.
	mustReach(ur.Bytes(*g), false)
}

// Transfer shares the bytes that a command reads or writes when it runs. They may be
// device memory, so it is for the back end to check them.
func Transfer(x *Codec, c *Ptr[byte], count *uintptr, g *[]byte) {
	if x.ToGo() {
		*g = Elements(x, *c, *count)
		return
	}
	lendArray(x, c, count, *g)
	x.keep(ur.PtrTo(*g))
}

// Array converts an array, element by element.
func Array[C, G any, N Integer](x *Codec, c *Ptr[C], count *N, g *[]G, convert Converter[C, G]) {
	var cs []C
	switch {
	case !x.ToGo():
		cs = make([]C, len(*g))
		lendArray(x, c, count, cs)
	case uint64(*count) <= shortArray:
		cs = Slice[C](uintptr(*c), int(*count))
	default:
		View(x, c, count, &cs)
	}
	if x.ToGo() && cs != nil {
		*g = make([]G, len(cs))
	}
	for i := range cs {
		convert(x, &cs[i], &(*g)[i])
	}
}
