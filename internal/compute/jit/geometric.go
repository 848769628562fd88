package jit

import "github.com/urmock/urmock/internal/compute/spirv"

// Geometric returns the components of the result of a geometric function, which must suit its operands.
func Geometric(op spirv.Std, x, y []*Value) (results []*Value) {
	bits, v := x[0].bits, make([]vector, len(x))
	for i := range v {
		v[i] = x[i].double()
	}
	switch op {
	case spirv.StdCross:
		for i := range 3 {
			j, k := (i+1)%3, (i+2)%3
			results = append(results, v[j].mul(y[k].double()).sub(v[k].mul(y[j].double())).encode(bits))
		}
		return append(results, v[0].float(0).encode(bits))[:len(x)]
	case spirv.StdNormalize, spirv.StdFastNormalize:
		size := length(v)
		size = size.isZero().choose(size.float(1), size)
		for _, component := range v {
			results = append(results, component.div(size).encode(bits))
		}
		return results
	case spirv.StdDistance, spirv.StdFastDistance:
		for i := range y {
			v[i] = v[i].sub(y[i].double())
		}
	}
	return []*Value{length(v).encode(bits)}
}

// length refuses the vectors whose squares need scaling.
func length(v []vector) vector {
	sum, union := v[0].float(0), v[0]
	for _, x := range v {
		sum, union = x.fma(x, sum), union.binary(vpor, x)
	}
	sum.above(0x1p+900).or(sum.below(0x1p-900).and(union.has(union.signBit() - 1))).refuse()
	return sum.sqrt()
}
