package cabi

import (
	"slices"

	"github.com/urmock/urmock/ur"
)

// The functions here run twice: before the call to find or make room for an output,
// and after it to convert the output.

// Reserve makes room for a driver's output. A C caller's room is checked instead,
// so that a call whose output cannot be written makes nothing.
func Reserve[C any](x *Codec, c *Ptr[C], length int) {
	if x.Calling {
		*c = Lend(x, make([]C, length))
	} else {
		MustBeWritable(ur.Bytes(Elements(x, *c, length)))
	}
}

// Result converts an output that Go returns.
func Result[C, G any](x *Codec, c *Ptr[C], g *G, convert Converter[C, G]) {
	if !x.Returning {
		Reserve(x, c, 1)
	} else if *c != 0 {
		if x.Preview != nil && !x.ToGo() {
			x.Preview.Overwrite(ur.Bytes(c.Slice(1)))
		}
		convert(x, c.At(), g)
	}
}

// Output converts an output that the caller may decline in Go too.
func Output[C, G any](x *Codec, c *Ptr[C], g **G, convert Converter[C, G]) {
	if !x.Returning && !x.Calling && *c != 0 {
		*g = new(G)
	}
	if *g != nil {
		Result(x, c, *g, convert)
	}
}

// Results converts an array of outputs whose length an input gives.
func Results[T any](x *Codec, c *Ptr[T], count *uintptr, g *[]T) {
	switch {
	case !x.Returning:
		Reserve(x, c, int(*count))
	case x.ToGo():
		*g = slices.Clone(Elements(x, *c, *count))
	default:
		cs := Elements(x, *c, *count)
		x.Preview.Overwrite(ur.Bytes(cs))
		copy(cs, *g)
	}
}
