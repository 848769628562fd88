package spirv

import (
	"iter"
	"math/bits"
)

// unit is one binary with an index of its ids. It outlives reading, so that names,
// decorations and source lines are decoded only when asked for.
type unit struct {
	words           []uint32
	ids             []entity
	decorationLinks []decorationLink // entry 0 is unused
	sources         []uint32         // the positions of its OpSources
	sourceNames     sourceNames
	addressable     *addressable // shared by the units of a module
	hasMatrices     bool
}

// class is what an id stands for.
type class uint8

const (
	classUndefined class = iota
	classOther
	classType
	classValue
	classBlock
	classFunction
	classStdSet
	classIgnoredSet
	// The debug sets differ in how they encode numbers, and in a few operands.
	classDebugOpenCL
	classDebugShader100
	classDebugShader200
)

// entity is what is known of an id. Positions count words, and 0 means none.
type entity struct {
	class          class
	slot           uint32 // in the reader's list for the class
	at             uint32 // the defining instruction
	name           uint32 // its OpName
	variable       uint32 // the id of its variable in the debug information
	decorationLink uint32 // its newest decoration
}

// decorationLink is one link in an id's list of decorations.
type decorationLink struct {
	at    uint32 // an OpDecorate, unless group is set
	group uint32 // the first link in the list of a group
	next  uint32
	count uint32 // links from here on, including those of groups
}

// instruction returns the opcode and operands at a word offset that [reader.scan] has
// validated.
func (u *unit) instruction(at uint32) (Op, []uint32) {
	first := u.words[at]
	end := at + first>>16
	return Op(first & 0xffff), u.words[at+1 : end : end]
}

// entity returns what is known of an id, which may be out of range.
func (u *unit) entity(id uint32) entity {
	if int(id) >= len(u.ids) {
		return entity{}
	}
	return u.ids[id]
}

// decorations yields the operands of each decoration of a kind that id has.
func (u *unit) decorations(id uint32, kind Decoration) iter.Seq[[]uint32] {
	return func(yield func([]uint32) bool) { u.eachDecoration(u.ids[id].decorationLink, kind, yield) }
}

func (u *unit) eachDecoration(first uint32, kind Decoration, yield func([]uint32) bool) bool {
	for i := first; i != 0; i = u.decorationLinks[i].next {
		if group := u.decorationLinks[i].group; group != 0 {
			if !u.eachDecoration(group, kind, yield) {
				return false
			}
		} else if _, operands := u.instruction(u.decorationLinks[i].at); Decoration(operands[1]) == kind && !yield(operands[2:]) {
			return false
		}
	}
	return true
}

func (u *unit) decoration(id uint32, kind Decoration) (operands []uint32, ok bool) {
	for operands := range u.decorations(id, kind) {
		return operands, true
	}
	return nil, false
}

func (u *unit) linkage(id uint32) (name string, kind LinkageType, ok bool) {
	operands, ok := u.decoration(id, DecorationLinkageAttributes)
	if !ok {
		return "", 0, false
	}
	return literalString(operands), LinkageType(operands[len(operands)-1]), true
}

// name returns the OpName of id, or "".
func (u *unit) name(id uint32) string {
	at := u.ids[id].name
	if at == 0 {
		return ""
	}
	_, operands := u.instruction(at)
	return literalString(operands[1:])
}

// literalString decodes the string at the start of words.
func literalString(words []uint32) string {
	buffer := make([]byte, 0, 256)
	for _, word := range words {
		for range 4 {
			if byte(word) == 0 {
				return string(buffer)
			}
			buffer, word = append(buffer, byte(word)), bits.RotateLeft32(word, -8)
		}
	}
	return string(buffer)
}

// pool hands out small slices from large allocations.
type pool[T any] struct {
	free  []T
	chunk int
}

func (p *pool[T]) take(n int) []T {
	if n > len(p.free) {
		p.chunk = min(max(2*p.chunk, 32), 1024)
		p.free = make([]T, max(n, p.chunk))
	}
	taken := p.free[:n:n]
	p.free = p.free[n:]
	return taken
}

func (p *pool[T]) new() *T { return &p.take(1)[0] }

func (p *pool[T]) clone(items []T) []T {
	if len(items) == 0 {
		return nil
	}
	return append(p.take(len(items))[:0], items...)
}
