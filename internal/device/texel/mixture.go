package texel

import "math"

// mixture is a weighted mean of colours. The weights must add up to 1.
type mixture struct {
	of     Type
	floats [4]float32
	// Integers of 32 bits need a wider sum. The weights are rounded, so the sum is kept between the
	// least and the greatest part, or an even area could come out one too low.
	integers, least, greatest [4]float64
	hasParts                  bool
}

func (m *mixture) add(c Color, weight float32) {
	for i, bits := range c {
		if m.of.IsFloat() {
			m.floats[i] = addShare(m.floats[i], weight, bits)
			continue
		}
		x := float64(bits)
		if m.of.IsSigned() {
			x = float64(int32(bits))
		}
		if !m.hasParts {
			m.least[i], m.greatest[i] = x, x
		}
		m.integers[i] += float64(float64(weight) * x)
		m.least[i], m.greatest[i] = min(m.least[i], x), max(m.greatest[i], x)
	}
	m.hasParts = true
}

// color rounds integers down, as Intel's GPUs do.
func (m *mixture) color() (c Color) {
	for i := range c {
		if m.of.IsFloat() {
			c[i] = math.Float32bits(m.floats[i])
		} else {
			c[i] = uint32(int64(min(max(math.Floor(m.integers[i]), m.least[i]), m.greatest[i])))
		}
	}
	return c
}

func addShare(sum, weight float32, bits uint32) float32 {
	// The conversion prevents a fused multiply-add, which only some processors would use.
	return sum + float32(weight*math.Float32frombits(bits))
}
