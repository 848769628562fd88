package clstd

import (
	"math"

	"github.com/urmock/urmock/internal/compute/spirv"
)

// function returns op for the format. It is computed on doubles and rounded once.
func (f format) function(op spirv.Std) Func {
	op = Plain(op)
	if op == spirv.StdFma || op == spirv.StdMad {
		return f.fma()
	}
	if fn := f.unary(op); fn != nil {
		return f.onOne(fn)
	}
	if fn := f.binary(op); fn != nil {
		return f.onTwo(fn)
	}
	if fn := f.withInteger(op); fn != nil {
		return func(x, n, _ uint64) uint64 { return f.encode(fn(f.decode(x), int(int32(n)))) }
	}
	if fn := f.ternary(op); fn != nil {
		return f.onThree(fn)
	}
	return f.onBits(op)
}

// onOne applies fn to encoded floats. The common formats get conversions that are
// inlined, but the compiler does that only if this function itself is not.
//
//go:noinline
func (f format) onOne(fn func(float64) float64) Func {
	switch f {
	case single:
		return func(x, _, _ uint64) uint64 { return encodeSingle(fn(argument(x))) }
	case double:
		return func(x, _, _ uint64) uint64 { return encodeDouble(fn(math.Float64frombits(x))) }
	}
	return func(x, _, _ uint64) uint64 { return f.encode(fn(f.decode(x))) }
}

//go:noinline // see onOne
func (f format) onTwo(fn func(x, y float64) float64) Func {
	switch f {
	case single:
		return func(x, y, _ uint64) uint64 { return encodeSingle(fn(argument(x), argument(y))) }
	case double:
		return func(x, y, _ uint64) uint64 { return encodeDouble(fn(math.Float64frombits(x), math.Float64frombits(y))) }
	}
	return func(x, y, _ uint64) uint64 { return f.encode(fn(f.decode(x), f.decode(y))) }
}

//go:noinline // see onOne
func (f format) onThree(fn func(x, y, z float64) float64) Func {
	if f == single {
		return func(x, y, z uint64) uint64 {
			return encodeSingle(fn(argument(x), argument(y), argument(z)))
		}
	}
	return func(x, y, z uint64) uint64 { return f.encode(fn(f.decode(x), f.decode(y), f.decode(z))) }
}

// argument is decodeSingle for a value that is passed to a function. On x86, converting
// straight into the argument's register creates a false dependency on the previous call's
// result, so that the calls for successive work-items cannot overlap. Clearing a bit that is
// already clear breaks that dependency.
func argument(x uint64) float64 { return math.Float64frombits(math.Float64bits(decodeSingle(x)) &^ 1) }

// choose returns the version of a function that is exact enough for the format.
func choose[F any](f format, rough, fine F) F {
	if f == double {
		return fine
	}
	return rough
}

// Plain maps the half_ and native_ forms to the functions that they approximate.
// Divide and recip have none, and become the native_ form.
func Plain(op spirv.Std) spirv.Std {
	if op < spirv.StdHalfCos || op > spirv.StdNativeTan {
		return op
	}
	forms := [...]spirv.Std{
		spirv.StdCos, spirv.StdNativeDivide, spirv.StdExp, spirv.StdExp2, spirv.StdExp10, spirv.StdLog, spirv.StdLog2,
		spirv.StdLog10, spirv.StdPowr, spirv.StdNativeRecip, spirv.StdRsqrt, spirv.StdSin, spirv.StdSqrt, spirv.StdTan,
	}
	return forms[int(op-spirv.StdHalfCos)%len(forms)]
}

func (f format) unary(op spirv.Std) func(float64) float64 {
	switch op {
	case spirv.StdCeil:
		return math.Ceil
	case spirv.StdFloor:
		return math.Floor
	case spirv.StdRint:
		return math.RoundToEven
	case spirv.StdRound:
		return math.Round
	case spirv.StdTrunc:
		return math.Trunc
	case spirv.StdLogb:
		return math.Logb
	case spirv.StdSqrt:
		return math.Sqrt
	case spirv.StdCbrt:
		return choose(f, roughCbrt, math.Cbrt)
	case spirv.StdRsqrt:
		return func(x float64) float64 { return 1 / math.Sqrt(x) }
	case spirv.StdNativeRecip:
		return func(x float64) float64 { return 1 / x }
	case spirv.StdDegrees:
		return func(x float64) float64 { return x * (180 / math.Pi) }
	case spirv.StdRadians:
		return func(x float64) float64 { return x * (math.Pi / 180) }
	case spirv.StdSign:
		return sign
	case spirv.StdErf:
		return math.Erf
	case spirv.StdErfc:
		return math.Erfc
	case spirv.StdTgamma:
		return choose(f, roughGamma, tgamma)
	case spirv.StdLgamma:
		return func(x float64) float64 { y, _ := lgamma(x); return y }
	}
	if fn := f.trigonometric(op); fn != nil {
		return fn
	}
	return f.exponential(op)
}

func (f format) binary(op spirv.Std) func(x, y float64) float64 {
	switch op {
	case spirv.StdAtan2:
		return choose(f, roughAtan2, atan2)
	case spirv.StdAtan2pi:
		return func(y, x float64) float64 { return atan2(y, x) / math.Pi }
	case spirv.StdFdim:
		return fdim
	case spirv.StdFmax, spirv.StdFmaxCommon:
		return fmax
	case spirv.StdFmin, spirv.StdFminCommon:
		return fmin
	case spirv.StdMaxmag:
		return maxmag
	case spirv.StdMinmag:
		return minmag
	case spirv.StdFmod:
		return fmod
	case spirv.StdRemainder:
		return func(x, y float64) float64 { r, _ := remquo(x, y); return r }
	case spirv.StdHypot:
		return choose(f, roughHypot, math.Hypot)
	case spirv.StdPow:
		return f.pow
	case spirv.StdPowr:
		return f.powr
	case spirv.StdNativeDivide:
		return func(x, y float64) float64 { return x / y }
	case spirv.StdStep:
		return step
	}
	return nil
}

func (f format) withInteger(op spirv.Std) func(float64, int) float64 {
	switch op {
	case spirv.StdLdexp:
		return math.Ldexp
	case spirv.StdPown:
		return func(x float64, n int) float64 { return f.pow(x, float64(n)) }
	case spirv.StdRootn:
		return rootn
	}
	return nil
}

func (f format) ternary(op spirv.Std) func(x, y, z float64) float64 {
	switch op {
	case spirv.StdFclamp:
		return fclamp
	case spirv.StdMix:
		return func(x, y, a float64) float64 { return math.FMA(y-x, a, x) }
	case spirv.StdSmoothstep:
		return smoothstep
	}
	return nil
}

func (f format) fma() Func {
	if f == double {
		return fma64
	}
	return func(x, y, z uint64) uint64 { return f.encode(sumToOdd(f.decode(x)*f.decode(y), f.decode(z))) }
}

func fma64(x, y, z uint64) uint64 {
	return encodeDouble(math.FMA(math.Float64frombits(x), math.Float64frombits(y), math.Float64frombits(z)))
}

func (f format) onBits(op spirv.Std) Func {
	sign := f.sign()
	switch op {
	case spirv.StdFabs:
		return func(x, _, _ uint64) uint64 { return x &^ sign }
	case spirv.StdCopysign:
		return func(x, y, _ uint64) uint64 { return x&^sign | y&sign }
	case spirv.StdNan:
		return func(code, _, _ uint64) uint64 { return f.nan() | code&(sign-1) }
	case spirv.StdNextafter:
		return func(x, y, _ uint64) uint64 { return f.nextafter(x, y) }
	case spirv.StdIlogb:
		return func(x, _, _ uint64) uint64 { return uint64(uint32(math.Ilogb(f.decode(x)))) }
	}
	return nil
}

func sign(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return 0
	case x == 0:
		return x
	}
	return math.Copysign(1, x)
}

func fdim(x, y float64) float64 {
	if x <= y {
		return 0
	}
	return x - y
}

func fmax(x, y float64) float64 {
	if x < y || math.IsNaN(x) {
		return y
	}
	return x
}

func fmin(x, y float64) float64 {
	if y < x || math.IsNaN(x) {
		return y
	}
	return x
}

func maxmag(x, y float64) float64 {
	switch {
	case math.Abs(x) > math.Abs(y):
		return x
	case math.Abs(y) > math.Abs(x):
		return y
	}
	return fmax(x, y)
}

func minmag(x, y float64) float64 {
	switch {
	case math.Abs(x) < math.Abs(y):
		return x
	case math.Abs(y) < math.Abs(x):
		return y
	}
	return fmin(x, y)
}

func fclamp(x, low, high float64) float64 { return fmin(fmax(x, low), high) }

func step(edge, x float64) float64 {
	if x < edge {
		return 0
	}
	return 1
}

func smoothstep(low, high, x float64) float64 {
	t := fclamp((x-low)/(high-low), 0, 1)
	return t * t * math.FMA(-2, t, 3)
}

func fract(x, belowOne float64) (fraction, floor float64) {
	if x == 0 || math.IsInf(x, 0) {
		return math.Copysign(0, x), x
	}
	floor = math.Floor(x)
	return min(x-floor, belowOne), floor
}

func modf(x float64) (fraction, whole float64) {
	whole = math.Trunc(x)
	if whole == x {
		return math.Copysign(0, x), x
	}
	return x - whole, whole
}

// fmod is [math.Mod] with a fast path, since that takes a step for each bit of the quotient.
func fmod(x, y float64) float64 {
	dividend, divisor := math.Abs(x), math.Abs(y)
	quotient := math.Trunc(dividend / divisor)
	if !(quotient < 1<<52) || math.IsInf(y, 0) {
		return math.Mod(x, y)
	}
	rest := math.FMA(-quotient, divisor, dividend)
	if rest < 0 { // the division rounded up to a whole number
		rest = math.FMA(1-quotient, divisor, dividend)
	}
	return math.Copysign(rest, x)
}

// remquo returns the IEEE remainder, and the quotient's sign with its low seven bits.
func remquo(x, y float64) (remainder float64, quotient int) {
	const kept = 1 << 7
	divisor := math.Abs(y)
	reduced := fmod(math.Abs(x), kept*divisor)
	rest := fmod(reduced, divisor)
	if math.IsNaN(rest) {
		return rest, 0
	}
	quotient = int(math.Round((reduced - rest) / divisor))
	if other := divisor - rest; other < rest || other == rest && quotient%2 == 1 {
		rest, quotient = -other, (quotient+1)%kept
	}
	if math.Signbit(x) != math.Signbit(y) {
		quotient = -quotient
	}
	return math.Copysign(1, x) * rest, quotient
}
