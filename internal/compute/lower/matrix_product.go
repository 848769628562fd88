package lower

import (
	"fmt"
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// factor is A or B of a product.
type factor struct {
	t      *spirv.Type
	signed bool
	share  []*ir.Value
	// words has the share in pieces of 64 bits, as a shuffle costs the same whatever its width.
	words []*ir.Value
	// shuffled has words by their index and holders, and fetched has lines by their starts.
	shuffled map[string]*ir.Value
	fetched  map[string][]*ir.Value
}

// multiplyAdd translates A × B + C. It adds the products to C in order and in 32 bits, and rounds
// the sum once more if the result is narrower.
func (l *lowerer) multiplyAdd(v *spirv.Value) value {
	l.cooperate()
	flags, t := v.MatrixOperands(), v.Type
	integers := v.Args[0].Type.Elem.Bits == 8
	for i, operand := range append(slices.Clip(v.Args), v) {
		if elem := operand.Type.Elem; !suitsProduct(elem, i < 2, integers) {
			l.unsupported("%s is not supported with %s", v.Op, operand.Type)
		}
	}
	a, b := l.factor(v.Args[0], flags&spirv.MatrixASigned != 0), l.factor(v.Args[1], flags&spirv.MatrixBSigned != 0)
	addend := slices.Clone(l.parts(v.Args[2])[:l.rounds(t)])
	for i, x := range addend {
		addend[i] = l.widened(x, v.Args[2].Type.Elem, false)
	}
	sums, saturates := slices.Clone(addend), integers && flags&spirv.MatrixSaturating != 0
	if saturates { // The products alone cannot overflow.
		sums = slices.Repeat([]*ir.Value{l.Const(32, 0)}, len(sums))
	}
	l.addProducts(t, sums, a, b, integers)
	return l.deal(t, func(round int) *ir.Value {
		switch {
		case !saturates:
			return l.narrowed(sums[round], t.Elem)
		case flags&spirv.MatrixResultSigned != 0:
			return l.function(spirv.StdSAddSat, 32, sums[round], addend[round])
		}
		return l.function(spirv.StdUAddSat, 32, sums[round], addend[round])
	})
}

// suitsProduct reports whether a factor or an accumulator may have elements of a type. An integer
// of 16 bits is a bfloat16.
func suitsProduct(elem *spirv.Type, isFactor, integers bool) bool {
	switch {
	case !integers:
		return elem.Bits == 16 || elem.Bits == 32 && elem.Kind == spirv.KindFloat
	case isFactor:
		return elem.Bits == 8
	}
	return elem.Bits == 32 && elem.Kind == spirv.KindInt
}

func (l *lowerer) factor(v *spirv.Value, signed bool) *factor {
	f := &factor{t: v.Type, signed: signed, shuffled: map[string]*ir.Value{}, fetched: map[string][]*ir.Value{}}
	f.share = slices.Clone(l.parts(v)[:l.rounds(v.Type)])
	if v.Type.Elem.Bits == 32 { // It is a tf32, whose low bits the hardware ignores.
		const ignored = 1<<13 - 1
		for i, x := range f.share {
			f.share[i] = l.With(alu.And, x, ^uint64(ignored))
		}
	}
	for elements := range slices.Chunk(f.share, word/v.Type.Elem.Size) {
		packed := elements[0]
		for _, x := range elements[1:] {
			packed = l.Concat(packed, x)
		}
		f.words = append(f.words, l.Resize(packed, 64, false))
	}
	return f
}

// widened returns an element as a float or an integer of 32 bits.
func (l *lowerer) widened(x *ir.Value, elem *spirv.Type, signed bool) *ir.Value {
	switch {
	case elem.Bits != 16:
		return l.Resize(x, 32, signed)
	case elem.Kind == spirv.KindFloat:
		return l.convert(clstd.Conversion{Op: spirv.OpFConvert, From: 16, To: 32}, x)
	}
	return l.fromBFloat16(x)
}

func (l *lowerer) narrowed(x *ir.Value, elem *spirv.Type) *ir.Value {
	switch {
	case elem.Bits == 32:
		return x
	case elem.Kind == spirv.KindFloat:
		return l.convert(clstd.Conversion{Op: spirv.OpFConvert, From: 32, To: 16}, x)
	}
	return l.toBFloat16(x)
}

// addProducts adds A × B to a work-item's share of a matrix of type t.
func (l *lowerer) addProducts(t *spirv.Type, sums []*ir.Value, a, b *factor, integers bool) {
	depth := a.t.Matrix.Columns
	for round := range sums {
		row, column := l.coordinates(t, round)
		ofA := line{start: l.With(alu.Mul, row, uint64(depth)), step: 1}
		ofB := line{start: column, step: t.Matrix.Columns}
		for member := range int(l.SubGroupSize) {
			element := min(round*int(l.SubGroupSize)+member, t.Matrix.Elements()-1)
			ofA.starts, ofB.starts = append(ofA.starts, element/t.Matrix.Columns*depth), append(ofB.starts, element%t.Matrix.Columns)
		}
		l.grow(depth)
		x, y := l.fetch(a, ofA, depth), l.fetch(b, ofB, depth)
		for k := range depth {
			if integers {
				sums[round] = l.Binary(alu.Add, sums[round], l.Binary(alu.Mul, x[k], y[k]))
			} else {
				sums[round] = l.function(spirv.StdFma, 32, x[k], y[k], sums[round])
			}
		}
	}
}

// line is the row or the column of a factor that a work-item needs. Its elements have the row-major
// indexes start, start + step and so on.
type line struct {
	start  *ir.Value
	starts []int // the value of start in each member of the sub-group
	step   int
}

// holders says who has element k of each member's line, and in which rounds they got them.
func (n line) holders(k int) (members, rounds []int) {
	for _, start := range n.starts {
		index := start + k*n.step
		members, rounds = append(members, index%len(n.starts)), append(rounds, index/len(n.starts))
	}
	slices.Sort(rounds)
	return members, slices.Compact(rounds)
}

// fetch returns the elements of a line, widened. All shuffles come ahead of the arithmetic, which
// then runs unbroken.
func (l *lowerer) fetch(f *factor, n line, length int) []*ir.Value {
	key := fmt.Sprint(n.starts)
	if f.fetched[key] != nil {
		return f.fetched[key]
	}
	later := make([]func() *ir.Value, length)
	for k := range later {
		later[k] = l.request(f, n, k)
	}
	for _, unpack := range later {
		f.fetched[key] = append(f.fetched[key], l.widened(unpack(), f.t.Elem, f.signed))
	}
	return f.fetched[key]
}

// request emits the shuffles for element k of a line, and returns what picks it from their results.
func (l *lowerer) request(f *factor, n line, k int) (unpack func() *ir.Value) {
	members, rounds := n.holders(k)
	perWord, bits := word/f.t.Elem.Size, f.t.Elem.Bits
	index := func() *ir.Value { return l.With(alu.Add, n.start, uint64(k*n.step)) }
	words := make([]*ir.Value, len(rounds)) // They stay nil if each member has its own element.
	for i, round := range rounds {
		if isIdentity(members) {
			break
		}
		key := fmt.Sprint(round/perWord, members)
		if f.shuffled[key] == nil {
			shuffle := &ir.CollectiveOp{Scope: ir.Active, Pattern: ir.Shuffle, NeedsAll: true}
			f.shuffled[key] = l.Emit(ir.Collective, 64, shuffle, f.words[round/perWord], l.With(alu.URem, index(), l.SubGroupSize))
		}
		words[i] = f.shuffled[key]
	}
	return func() (element *ir.Value) {
		for i, round := range rounds {
			x := f.share[round]
			if words[i] != nil {
				x = l.Extract(words[i], uint8(round%perWord*bits), uint8(bits))
			}
			if element != nil {
				x = l.Select(l.With(alu.Equal, l.With(alu.UDiv, index(), l.SubGroupSize), uint64(round)), x, element)
			}
			element = x
		}
		return element
	}
}

func isIdentity(members []int) bool {
	for i, member := range members {
		if member != i {
			return false
		}
	}
	return true
}
