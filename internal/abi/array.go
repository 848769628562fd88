package abi

import (
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/ur"
)

// maxLength is more than any host has memory for.
const maxLength = 1 << 47

// elements returns a C array as it is: nil if it is null, and otherwise never nil.
func elements[T any, N integer](x *codec, c ptr[T], count N) []T {
	switch {
	case c == 0:
		return nil
	case count == 0:
		return []T{}
	case uint64(count) > maxLength:
		x.fail(ur.ErrInvalidSize)
		return nil
	}
	return c.slice(int(count))
}

// lendArray gives C an array. Several arrays may share a count.
func lendArray[T any, N integer](x *codec, c *ptr[T], count *N, s []T) {
	if len(s) == 0 {
		return
	}
	if *count != 0 && *count != N(len(s)) {
		x.fail(ur.ErrInvalidSize)
	}
	*c, *count = lend(x, s), N(len(s))
}

// view shares an array that C and Go lay out alike.
func view[T any, N integer](x *codec, c *ptr[T], count *N, g *[]T) {
	if !x.toGo() {
		lendArray(x, c, count, *g)
		return
	}
	*g = elements(x, *c, *count)
	// A fault is harmless here, but not later, when the back end may hold a lock.
	if !memory.Readable(ur.Bytes(*g)) {
		panic(badPointer(*c))
	}
}

// valueOrLocal is view for a kernel's updated argument. C gives the size of local
// memory with a null pointer, and Go as the length of any bytes.
func valueOrLocal(x *codec, c *ptr[byte], size *int, g *[]byte) {
	const maxLocalMemory = 64 << 20
	switch {
	case !x.toGo() || *c != 0:
		view(x, c, size, g)
	case uint64(*size) > maxLocalMemory:
		x.fail(ur.ErrOutOfResources)
	default:
		*g = make([]byte, *size)
	}
}

// transfer shares the bytes that a command reads or writes when it runs. They may be
// device memory, so it is for the back end to check them.
func transfer(x *codec, c *ptr[byte], count *word, g *[]byte) {
	if x.toGo() {
		*g = elements(x, *c, *count)
		return
	}
	lendArray(x, c, count, *g)
	x.driver.Keep(ur.PtrTo(*g))
}

// array converts an array, element by element.
func array[C, G any, N integer](x *codec, c *ptr[C], count *N, g *[]G, convert converter[C, G]) {
	var cs []C
	if x.toGo() {
		if view(x, c, count, &cs); cs != nil {
			*g = make([]G, len(cs))
		}
	} else {
		cs = make([]C, len(*g))
		lendArray(x, c, count, cs)
	}
	for i := range cs {
		convert(x, &cs[i], &(*g)[i])
	}
}

// binaries converts an array of byte arrays, whose lengths C keeps apart.
func binaries(x *codec, c *ptr[ptr[byte]], lengths *ptr[int], count *word, g *[][]byte) {
	sizes := make([]int, len(*g))
	view(x, lengths, count, &sizes)
	next := 0
	array(x, c, count, g, func(x *codec, c *ptr[byte], g *[]byte) {
		view(x, c, &sizes[next], g)
		next++
	})
}
