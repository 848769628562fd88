package abi

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// list converts an enumeration, which C makes in two calls: for the total, and then
// for as many handles as there is room for.
func list[H handles.Typed](x *cabi.Codec, c *cabi.Ptr[word], room *word, total *cabi.Ptr[uint32], g *[]H, countOnly *bool, convert cabi.Converter[word, H]) {
	if !x.Returning {
		switch {
		case !x.Calling:
			*countOnly = *c == 0
		case x.Preview != nil && !*countOnly:
			*room = word(max(len(*g), frontRoom))
		default:
			*room = word(x.Listed)
		}
		cabi.Reserve(x, c, int(*room))
		cabi.Reserve(x, total, 1)
		return
	}
	cs := cabi.Elements(x, *c, *room)
	if x.Preview != nil {
		previewList(x, cs, *total, g, convert)
		return
	}
	if x.ToGo() {
		x.Listed = int(*total.At())
		*g = make([]H, min(len(cs), x.Listed))
	} else if *total != 0 {
		*total.At() = uint32(len(*g))
	}
	for i := range *g {
		if i < len(cs) {
			convert(x, &cs[i], &(*g)[i])
		} else {
			x.Peer.(*Server).Discard(handles.Handle((*g)[i]))
		}
	}
}

// unsized shares the buffer of a query that is not told its size, and so assumes
// that of the answer.
func unsized[P ur.Property](x *cabi.Codec, c *cabi.Ptr[byte], g *[]byte, property P) {
	size, _ := property.Width()
	switch {
	case x.ToGo():
		*g = cabi.Elements(x, *c, size)
	case *g != nil && len(*g) < size:
		x.Fail(ur.ErrInvalidSize)
	default:
		*c = cabi.Lend(x, *g)
	}
}

// answer converts the handles in the answer to a query, where they lie.
func answer[P ur.Property](x *cabi.Codec, property P, value []byte, size int) {
	if !x.Returning {
		if !x.Calling {
			cabi.MustBeWritable(value)
		}
		return
	}
	if kind := handlesIn(property); kind != 0 {
		answerHandles(x, property, kind, value, size)
	}
}

func answerHandles(x *cabi.Codec, property ur.Property, kind handles.Kind, value []byte, size int) {
	const width = int(unsafe.Sizeof(word(0)))
	if x.Preview != nil && x.ToGo() && size == 0 {
		size = unstatedSize(property, value)
		x.Unsized = value[:size]
	}
	for cell := range slices.Chunk(value[:min(size, len(value))/width*width], width) {
		if h := binary.NativeEndian.Uint64(cell); x.ToGo() {
			binary.NativeEndian.PutUint64(cell, uint64(x.HandleToGo(word(h), kind, false)))
		} else {
			binary.NativeEndian.PutUint64(cell, uint64(x.HandleToC(handles.Handle(h), kind)))
		}
	}
}

// unstatedSize returns the size of the handles that a hook has answered with, if it gave none.
func unstatedSize(property ur.Property, value []byte) int {
	width, isArray := property.Width()
	if isArray {
		return len(value) / width * width
	}
	return min(width, len(value))
}
