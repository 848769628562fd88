package zeabi

import (
	"fmt"
	"iter"
	"slices"

	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/internal/cabi"
)

// chain is a pNext: the first of a list of extension structs.
type chain = cabi.Ptr[cabi.Link]

// The types of Intel's own extension structs, which Level Zero's headers lack.
const (
	intelEventSyncMode   = 0x30016
	intelCopyOffloadHint = 0x3001b
)

// hints are the extension structs that change how fast a driver is, and nothing that a program
// can see.
var hints = []uint32{
	cZeStructureTypeSchedulingHintExpDesc, cZeStructureTypePowerSavingHintExpDesc, cZeStructureTypeMemoryCompressionHintsExtDesc,
	cZeStructureTypeEventSyncModeDesc, intelEventSyncMode, intelCopyOffloadHint,
}

// maxLinks is far more than there are extensions: a longer chain is a loop.
const maxLinks = 1 << 10

// links yields the structs of a chain. One that loops fails the call.
func links(x *cabi.Codec, first chain) iter.Seq[chain] {
	return func(yield func(chain) bool) {
		for link, count := first, 0; link != 0 && yield(link); link, count = link.At().Next, count+1 {
			if count == maxLinks {
				x.Fail(ze.ErrInvalidArgument)
				return
			}
		}
	}
}

// findExtension returns the struct of that type in a chain, or null.
func findExtension[C any](x *cabi.Codec, first chain, stype uint32) cabi.Ptr[C] {
	for link := range links(x, first) {
		if link.At().SType == stype {
			return cabi.Ptr[C](link)
		}
	}
	return 0
}

// takeExtension converts an input of that type, if the chain has one.
func takeExtension[C, G any](x *cabi.Codec, first chain, stype uint32, g **G, convert cabi.Converter[C, G]) {
	c := findExtension[C](x, first, stype)
	cabi.Reference(x, &c, g, convert)
}

// answerExtension fills in an output of that type, if the chain has one. An output that
// nothing answers keeps what the caller put there, as it does under a real driver.
func answerExtension[C, G any](x *cabi.Codec, first chain, stype uint32, g *G, convert cabi.Converter[C, G]) {
	if c := findExtension[C](x, first, stype); c != 0 {
		convert(x, c.At(), g)
	}
}

// refuseOtherExtensions fails the call if a chain of inputs has a struct that is neither
// honoured nor a hint, since the call would not do what the program asks.
func refuseOtherExtensions(x *cabi.Codec, first chain, honoured ...uint32) {
	for link := range links(x, first) {
		if stype := link.At().SType; !slices.Contains(honoured, stype) && !slices.Contains(hints, stype) {
			x.Fail(unsupportedExtensionError(stype))
		}
	}
}

// unsupportedExtensionError is the type of an extension struct that was refused.
type unsupportedExtensionError uint32

func (e unsupportedExtensionError) Error() string {
	return fmt.Sprintf("pNext leads to a struct of type %#x, which is not modelled", uint32(e))
}

func (unsupportedExtensionError) Unwrap() error { return ze.ErrUnsupportedFeature }
