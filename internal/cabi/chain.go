package cabi

import "github.com/urmock/urmock/ur"

// Link is how each struct starts that can stand in a chain: with stype and pNext.
type Link struct {
	SType uint32
	Next  Ptr[Link]
}

// maxLinks is far more than there are extensions: a longer chain is a loop.
const maxLinks = 1 << 10

// Stamp gives a struct that Go has made for C its type. The type of one from C is not
// looked at, because callers leave some unset.
func Stamp[T ~uint32](x *Codec, c *T, stype T) {
	if !x.ToGo() {
		*c = stype
	}
}

// Chain converts a linked list of extension structs. The converter is given one link at
// a time. To skip a link from C it leaves g zero, and to refuse one it fails the call.
func Chain[G comparable](x *Codec, c *Ptr[Link], g *[]G, convert Converter[Ptr[Link], G]) {
	var none G
	if !x.ToGo() {
		for i := range *g {
			if (*g)[i] != none {
				convert(x, c, &(*g)[i])
			}
			for *c != 0 {
				c = &c.At().Next
			}
		}
		return
	}
	for links := 0; *c != 0; links, c = links+1, &c.At().Next {
		if links == maxLinks {
			x.Fail(ur.ErrInvalidValue)
			return
		}
		var extension G
		convert(x, c, &extension)
		if extension != none {
			*g = append(*g, extension)
		}
	}
}
