package abi

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/ur"
)

// The functions here run twice: before the call to find or make room for an output,
// and after it to convert the output.

// reserve makes room for a driver's output. A C caller's room is checked instead,
// so that a call whose output cannot be written makes nothing.
func reserve[C any](x *codec, c *ptr[C], length int) {
	if x.driver != nil {
		*c = lend(x, make([]C, length))
	} else if !memory.Writable(ur.Bytes(elements(x, *c, length))) {
		panic(badPointer(*c))
	}
}

// result converts an output that Go returns.
func result[C, G any](x *codec, c *ptr[C], g *G, convert converter[C, G]) {
	if !x.returning {
		reserve(x, c, 1)
	} else if *c != 0 {
		convert(x, c.at(), g)
	}
}

// output converts an output that the caller may decline in Go too.
func output[C, G any](x *codec, c *ptr[C], g **G, convert converter[C, G]) {
	if !x.returning && x.server != nil && *c != 0 {
		*g = new(G)
	}
	if *g != nil {
		result(x, c, *g, convert)
	}
}

// results converts an array of outputs whose length an input gives.
func results[T any](x *codec, c *ptr[T], count *word, g *[]T) {
	switch {
	case !x.returning:
		reserve(x, c, int(*count))
	case x.toGo():
		*g = slices.Clone(elements(x, *c, *count))
	default:
		copy(elements(x, *c, *count), *g)
	}
}

// list converts an enumeration, which C makes in two calls: for the total, and then
// for as many handles as there is room for.
func list[H handles.Typed](x *codec, c *ptr[word], room *word, total *ptr[uint32], g *[]H, countOnly *bool, convert converter[word, H]) {
	if !x.returning {
		if x.driver != nil {
			*room = word(x.listed)
		} else {
			*countOnly = *c == 0
		}
		reserve(x, c, int(*room))
		reserve(x, total, 1)
		return
	}
	cs := elements(x, *c, *room)
	if x.toGo() {
		x.listed = int(*total.at())
		*g = make([]H, min(len(cs), x.listed))
	} else if *total != 0 {
		*total.at() = uint32(len(*g))
	}
	for i := range *g {
		if i < len(cs) {
			convert(x, &cs[i], &(*g)[i])
		} else {
			x.server.Discard(handles.Handle((*g)[i]))
		}
	}
}

// unsized shares the buffer of a query that is not told its size, and so assumes
// that of the answer.
func unsized[P ur.Property](x *codec, c *ptr[byte], g *[]byte, property P) {
	size, _ := property.Width()
	switch {
	case x.toGo():
		*g = elements(x, *c, size)
	case *g != nil && len(*g) < size:
		x.fail(ur.ErrInvalidSize)
	default:
		*c = lend(x, *g)
	}
}

// answer converts the handles in the answer to a query, where they lie.
func answer[P ur.Property](x *codec, property P, value []byte, size int) {
	if !x.returning {
		if x.server != nil && !memory.Writable(value) {
			panic(badPointer(ur.PtrTo(value).Addr()))
		}
		return
	}
	kind := handlesIn(property)
	if kind == 0 {
		return
	}
	const width = int(unsafe.Sizeof(word(0)))
	for cell := range slices.Chunk(value[:min(size, len(value))/width*width], width) {
		if h := binary.NativeEndian.Uint64(cell); x.toGo() {
			binary.NativeEndian.PutUint64(cell, uint64(x.handleToGo(word(h), kind, false)))
		} else {
			binary.NativeEndian.PutUint64(cell, uint64(x.handleToC(handles.Handle(h), kind)))
		}
	}
}
