package check

import (
	"encoding/binary"
	"fmt"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/memory"
)

// nullPage is how far from 0 an address still counts as a null pointer.
const nullPage = 1 << 16

// fail reports a faulty access. The function describe completes a message that begins like
// "read of 4 bytes". It is not called for a repeat.
func (g *Group) fail(a *Access, kind Kind, size uint64, verdict finding.Kind, describe func() string) {
	c := g.checker
	f := fault{verdict, c.source.Resolve(a.Site), a.Object.identity(), kind.String()}
	if c.fold(f) {
		return
	}
	message := fmt.Sprintf("%s of %s %s", kind, count(size), describe())
	c.reportOn(a.Object.owner, f, message, c.note(kind.String(), g.stamp(a.Lane, f.site)))
}

func count(bytes uint64) string {
	if bytes == 1 {
		return "1 byte"
	}
	return fmt.Sprintf("%d bytes", bytes)
}

func (a *Access) place() string {
	return fmt.Sprintf("at offset %d of %s", int64(a.Address-a.Object.Base), a.Object.Name())
}

func (g *Group) reportRefused(a *Access, kind Kind, size uint64) {
	o, verdict := a.Object, finding.OutOfBounds
	switch {
	case !o.Exists():
		g.reportWild(a, kind, size)
		return
	case o.isFreed():
		verdict = finding.UseAfterFree
	case o.Holds(a.Address, size):
		verdict = finding.InvalidAccess
	}
	g.fail(a, kind, size, verdict, func() string {
		switch {
		case o.owner == nil:
			return "in device memory that was freed long ago"
		case verdict == finding.UseAfterFree:
			return a.place() + ", which has been freed"
		case verdict == finding.InvalidAccess:
			return a.place() + ", which is constant"
		}
		return a.place() + ", which has " + count(o.Size)
	})
}

// reportWild reports an access at an address that lies in no object.
func (g *Group) reportWild(a *Access, kind Kind, size uint64) {
	var inHost bool
	g.fail(a, kind, size, finding.OutOfBounds, func() string {
		inHost = g.checker.launch.Space.InHost(a.Address)
		switch {
		case a.Address < nullPage:
			return fmt.Sprintf("at offset %d from a null pointer", a.Address)
		case inHost:
			return "in ordinary host memory, which the device cannot reach as it is not USM"
		}
		return "at an address in no allocation that the device can reach"
	})
	if inHost {
		f := &g.checker.out.Findings[len(g.checker.out.Findings)-1]
		f.Notes = append(f.Notes, g.checker.argumentsLeadingTo(a.Address)...)
	}
}

// argumentsLeadingTo returns a note on the argument that holds the nearest pointer at or below
// an address in ordinary host memory, if any does. SYCL passes pointers inside structs too.
func (c *Checker) argumentsLeadingTo(address uint64) (notes []finding.Note) {
	nearest := uint64(1) << 32
	consider := func(index int, pointer uint64) {
		if address-pointer < nearest && pointer >= nullPage && c.launch.Space.Find(pointer) == nil {
			nearest = address - pointer
			notes = []finding.Note{{Text: fmt.Sprintf("the address is at offset %d from a host pointer in argument %d", nearest, index)}}
		}
	}
	for i, arg := range c.launch.Args {
		consider(i, arg.Address)
		for rest := arg.Bytes; len(rest) >= 8; rest = rest[8:] {
			consider(i, binary.LittleEndian.Uint64(rest))
		}
	}
	return notes
}

func (g *Group) inaccessible(a *Access, kind Kind, size uint64, err error) {
	g.fail(a, kind, size, memory.KindOf(err), func() string { return a.place() + ": " + err.Error() })
}

func (g *Group) misaligned(a *Access, kind Kind, size uint64) {
	g.fail(a, kind, size, finding.Misaligned, func() string {
		return fmt.Sprintf("%s is not aligned to %d", a.place(), a.Align)
	})
}

// WrongSpace reports an access through a pointer whose type names another memory space than
// that of its object.
func (g *Group) WrongSpace(a *Access, kind Kind, size uint64, named Space) {
	g.fail(a, kind, size, finding.InvalidAccess, func() string {
		return fmt.Sprintf("%s, which is in %s memory, goes through a pointer to the %s address space", a.place(), a.Object.Space, named)
	})
}
