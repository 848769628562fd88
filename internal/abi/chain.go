package abi

import (
	"unsafe"

	"github.com/urmock/urmock/ur"
)

// link is how each struct starts that can stand in a chain.
type link struct {
	stype ur.StructureType
	pNext ptr[link]
}

// maxLinks is far more than there are extensions: a longer chain is a loop.
const maxLinks = 1 << 10

// stamp gives a struct for C its type. The type of one from C is not looked at,
// because the SYCL runtime leaves some unset.
func stamp(x *codec, c *ur.StructureType, stype ur.StructureType) {
	if !x.toGo() {
		*c = stype
	}
}

// chain converts a linked list of extensions.
func chain(x *codec, c *ptr[link], g *[]ur.Extension) {
	if !x.toGo() {
		for i, e := range *g {
			if e != nil {
				convertExtension(x, e.StructureType(), c, &(*g)[i])
			}
			for *c != 0 {
				c = &c.at().pNext
			}
		}
		return
	}
	for links := 0; *c != 0; links, c = links+1, &c.at().pNext {
		if links == maxLinks {
			x.fail(ur.ErrInvalidValue)
			return
		}
		var e ur.Extension
		if convertExtension(x, c.at().stype, c, &e); e != nil {
			*g = append(*g, e)
		}
	}
}

// extension converts one link. One for Go comes without the links after it.
func extension[C, G any, E interface {
	*G
	ur.Extension
}](x *codec, c *ptr[link], g *ur.Extension, convert converter[C, G]) {
	if x.toGo() {
		alone, value := *ptr[C](*c).at(), new(G)
		as[link](&alone).pNext = 0
		convert(x, &alone, value)
		*g = E(value)
	} else if value, ok := (*g).(E); ok {
		pointer(x, as[ptr[C]](c), new((*G)(value)), convert)
	}
}

// as returns the start of a C value as another type, such as a member of a union.
func as[T, C any](c *C) *T { return (*T)(unsafe.Pointer(c)) }
