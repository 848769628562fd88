package ir

import (
	"math/bits"
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
)

// maxTerms limits how deep the arithmetic of an address is taken apart.
const maxTerms = 16

// sum is a 64-bit value written as uniform + varying*scale. Either term may be nil.
type sum struct {
	uniform, varying *Value
	scale            uint64
}

// separator takes the uniform terms out of addresses. They are then calculated once instead of
// for each work-item, and what is left is often the same in every iteration or work-group.
// Arithmetic modulo 2⁶⁴ can be regrouped freely, so it looks through nothing narrower.
type separator struct {
	*Func
	lanes    int
	lockstep bool // without that, every calculation counts as varying
	sums     map[*Value]sum
	added    map[*Value][]*Value // the new calculations that follow each old one
}

// splitAddresses gives each access the three arguments that [Access] describes.
func (p *Plan) splitAddresses(f *Func) {
	s := separator{f, p.Lanes, p.Lockstep, map[*Value]sum{}, map[*Value][]*Value{}}
	for v := range f.Values {
		if v.Op == Copy {
			v.Args = append(v.Args, p.bounding(v.Args[0]), p.bounding(v.Args[1]))
		}
		if v.Access() != nil {
			s.split(v, p.bounding(v.Args[0]))
		}
	}
	for _, b := range f.Blocks {
		code := make([]*Value, 0, len(b.Code))
		for _, v := range b.Code {
			code = append(append(code, v), s.added[v]...)
		}
		b.Code = code
	}
}

// bounding returns the pointer that says at run time which object another must stay in. That is its
// root, except on a stack, where only the pointer itself tells the copies of a variable apart.
func (p *Plan) bounding(pointer *Value) *Value {
	root := p.root(pointer)
	if root.Op == Variable && root.Storage().OnStack != nil {
		return pointer
	}
	return root
}

func (s *separator) split(v, root *Value) {
	a := *v.Access()
	pointer, displacement := Displaced(v.Args[0])
	terms := sum{pointer, nil, 1}
	switch {
	case pointer.Varying && pointer.Is(alu.Offset) && s.lockstep:
		terms = s.separate(pointer, maxTerms)
	case pointer.Is(alu.Offset) && !pointer.Args[0].Varying && (pointer.Varying || s.single(v)):
		terms = sum{pointer.Args[0], pointer.Args[1], pointer.Calc.Imm}
	case pointer.Varying:
		terms = sum{nil, pointer, 1}
	}
	base, index := s.orZero(terms.uniform), s.orZero(terms.varying)
	a.Displacement, a.Scale = displacement, terms.scale
	if index.Is(alu.SignExtend) {
		a.Sign = 1 << (index.Calc.Bits - 1)
	}
	if index.Is(alu.SignExtend) || index.Is(alu.ZeroExtend) {
		index = index.Args[0]
	}
	v.Detail, v.Args = &a, slices.Concat([]*Value{root, base, index}, v.Args[1:])
}

// single reports whether an access is made for one address at a time, so that even a uniform
// index costs it nothing.
func (s *separator) single(v *Value) bool { return s.lanes == 1 || v.Op == Load && !v.Varying }

func (s *separator) orZero(v *Value) *Value {
	if v == nil {
		return s.Const(64, 0)
	}
	return v
}

func (s *separator) separate(v *Value, depth int) sum {
	if !v.Varying {
		return sum{v, nil, 1}
	}
	terms, known := s.sums[v]
	if !known {
		if v.Op == Calc && depth > 0 {
			terms = s.regroup(v, depth-1)
		}
		if terms.uniform == nil || terms.varying == nil {
			terms = sum{nil, v, 1}
		}
		s.sums[v] = terms
	}
	return terms
}

// regroup returns the zero sum if it finds no uniform term.
func (s *separator) regroup(v *Value, depth int) sum {
	after := func(op alu.Op, x, y *Value) *Value {
		result := s.NewValue(Calc, 64, x, y)
		result.Calc, result.Block, result.Place, result.Varying = op, v.Block, v.Place, x.Varying || y.Varying
		s.added[v] = append(s.added[v], result)
		return result
	}
	switch v.Calc.Code {
	case alu.Add:
		return s.add(s.separate(v.Args[0], depth), s.separate(v.Args[1], depth), 1, after)
	case alu.Offset:
		return s.add(s.separate(v.Args[0], depth), s.separate(v.Args[1], depth), v.Calc.Imm, after)
	case alu.Mul, alu.ShiftLeft:
		x, factor := v.Args[0], v.Args[1]
		if v.Is(alu.Mul) && factor.Varying {
			x, factor = factor, x
		}
		if factor.Varying || v.Hazard() != nil {
			break
		}
		if terms := s.separate(x, depth); terms.uniform != nil {
			return sum{after(v.Calc, terms.uniform, factor), after(v.Calc, terms.varying, factor), terms.scale}
		}
	}
	return sum{}
}

// add returns x + y*scale.
func (s *separator) add(x, y sum, scale uint64, emit func(op alu.Op, x, y *Value) *Value) sum {
	// offset returns a*m + b*n.
	offset := func(a *Value, m uint64, b *Value, n uint64) *Value {
		if a != nil && m != 1 {
			a = emit(alu.Op{Code: alu.Mul, Bits: 64}, a, s.Const(64, m))
		}
		switch {
		case b == nil:
			return a
		case a == nil && n == 1:
			return b
		}
		return emit(alu.Op{Code: alu.Offset, Bits: 64, Imm: n}, s.orZero(a), b)
	}
	total := sum{offset(x.uniform, 1, y.uniform, scale), x.varying, x.scale}
	switch y.scale *= scale; {
	case y.scale == 0:
		return sum{}
	case x.varying == nil:
		total.varying, total.scale = y.varying, y.scale
	case y.varying != nil:
		total.scale = 1 << bits.TrailingZeros64(x.scale|y.scale)
		if x.scale == y.scale {
			total.scale = x.scale
		}
		total.varying = offset(x.varying, x.scale/total.scale, y.varying, y.scale/total.scale)
	}
	return total
}
