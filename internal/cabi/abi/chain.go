package abi

import (
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// structureType returns the type of a link, as the side that it comes from has it.
func structureType(x *cabi.Codec, c cabi.Ptr[cabi.Link], g ur.Extension) ur.StructureType {
	if x.ToGo() {
		return ur.StructureType(c.At().SType)
	}
	return g.StructureType()
}

// extension converts one link. One for Go comes without the links after it.
func extension[C, G any, E interface {
	*G
	ur.Extension
}](x *cabi.Codec, c *cabi.Ptr[cabi.Link], g *ur.Extension, convert cabi.Converter[C, G]) {
	if x.ToGo() {
		alone, value := *cabi.Ptr[C](*c).At(), new(G)
		cabi.As[cabi.Link](&alone).Next = 0
		convert(x, &alone, value)
		*g = E(value)
	} else if value, ok := (*g).(E); ok {
		cabi.Reference(x, cabi.As[cabi.Ptr[C]](c), new((*G)(value)), convert)
	}
}
