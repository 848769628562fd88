package jit

import (
	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// Builder describes a routine.
type Builder struct {
	graph
	outputs  []output
	decision *Value
}

type output struct {
	slot  alu.Slot
	value *Value
}

// Value is a scalar for each lane. It has up to three forms, each derived from another when it
// is first needed, so a value that is only copied is never converted.
type Value struct {
	bits         uint8
	narrow, wide vector // zero-extended
	truth        mask

	known    bool // it is the constant
	constant uint64
}

func (x vector) value(bits uint8) *Value {
	if x.wide {
		return &Value{bits: bits, wide: x}
	}
	return &Value{bits: bits, narrow: x}
}

func (m mask) value() *Value { return &Value{bits: 1, truth: m} }

// as returns the value in elements of one width. A narrow one holds its low 32 bits.
func (v *Value) as(wide bool) vector {
	form := &v.narrow
	if wide {
		form = &v.wide
	}
	switch {
	case form.graph != nil:
	case wide && v.narrow.graph != nil:
		*form = v.narrow.widen(vpmovzxdq)
	case v.wide.graph != nil:
		*form = v.wide.truncate()
	default:
		*form = v.truth.choose(v.truth.constant(wide, 1), v.truth.constant(wide, 0))
	}
	return *form
}

// vector returns the value in the narrowest elements that hold it.
func (v *Value) vector() vector { return v.as(v.bits > 32) }

func (v *Value) mask() mask {
	if v.truth.graph == nil {
		v.truth = v.as(v.narrow.graph == nil).has(1)
	}
	return v.truth
}

// Const returns a constant.
func (b *Builder) Const(bits uint8, x uint64) *Value {
	return &Value{bits: bits, narrow: b.constant(false, x), wide: b.constant(true, x), known: true, constant: x}
}

// place returns where one register's worth of a chunk's lanes is.
func place(slot alu.Slot, part int) operand {
	if slot.Mask == 0 {
		return operand{file, int32(8 * slot.At)}
	}
	return operand{chunk, int32(8*slot.At) + int32(part*vectorBytes)}
}

// Load returns what a register holds when the routine is called.
func (b *Builder) Load(slot alu.Slot, bits uint8) *Value {
	low := b.at(place(slot, 0))
	var narrow, wide id
	switch {
	case b.lone:
		narrow = b.add(node{op: vmovq, right: low})
		wide = narrow
	case slot.Mask == 0:
		narrow, wide = b.add(node{op: vpbroadcastd, right: low}), b.add(node{op: vpbroadcastq, right: low})
	default:
		return vector{&b.graph, true, [2]id{low, b.at(place(slot, 1))}}.value(bits)
	}
	return &Value{bits: bits, narrow: vector{&b.graph, false, [2]id{narrow}}, wide: vector{&b.graph, true, [2]id{wide, wide}}}
}

// Store sets a register, for the active lanes, once everything has been calculated.
func (b *Builder) Store(slot alu.Slot, v *Value) { b.outputs = append(b.outputs, output{slot, v}) }

// Decide makes the routine record in [Frame.Taken] the lanes for which a bool is true.
func (b *Builder) Decide(cond *Value) { b.decision = cond }

// Bound makes the routine leave the lanes in which a value is not below a limit.
func (b *Builder) Bound(v *Value, limit uint64) {
	if limit <= alu.Mask(v.bits) {
		x := v.vector()
		x.compare(vpcmpu, notLess, x.integer(limit)).refuse()
	}
}

// Apply returns the result, of the given width, of an operation, or nil if there is no machine
// code for that. The routine leaves the lanes that the operation's hazard suspects.
func (b *Builder) Apply(op alu.Op, bits uint8, args ...*Value) *Value {
	var result *Value
	switch callee := op.Callee.(type) {
	case spirv.Std:
		result = standard(callee, op.Bits, args)
	case clstd.Conversion:
		result = convert(callee, args[0], op.Hazard != nil)
	case alu.Reversal:
		result = reverse(callee, args[0])
	case alu.Funnel:
		result = funnel(callee, bits, args)
	default:
		result = basic(op, bits, args)
	}
	if h := op.Hazard; h != nil && result != nil {
		bias, kept, limit := h.Test()
		x := args[h.Operand].vector()
		if bias != 0 {
			x = x.with(vpadd, bias)
		}
		x.keep(kept).compare(vpcmpu, notLess, x.integer(limit)).refuse()
	}
	return result
}

// writeOutputs adds the nodes that have effects. They follow every guard, so that a chunk is
// either done or untouched, and every load, since an output may take the register of an input.
func (b *Builder) writeOutputs() {
	if b.decision != nil {
		b.nodes = append(b.nodes, node{role: deciding, right: b.decision.mask().id, varying: !b.lone})
	}
	for _, out := range b.outputs {
		for i, part := range out.value.wide.parts {
			if n := b.nodes[part]; n.role == resident && n.varying {
				out.value.wide.parts[i] = b.add(node{op: vmovdqu64, right: part})
			}
		}
	}
	for _, out := range b.outputs {
		parts := out.value.as(true).parts
		if out.slot.Mask == 0 || b.lone {
			b.add(node{role: stored, op: vmovqTo, right: parts[0], memory: place(out.slot, 0)})
			continue
		}
		for i, part := range parts {
			b.add(node{role: stored, op: vmovdqu64To, right: part, memory: place(out.slot, i), imm: uint8(i)})
		}
	}
}
