package alu

import (
	"fmt"
	"math"

	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// Hazard describes the operands for which a kernel's language leaves an operation's result
// undefined. The operation still gives a repeatable value for them.
//
// Such operands are rare, so a cheap test of one operand, [Hazard.Suspects], comes before the
// exact one.
type Hazard struct {
	// Operand is the index of the operand that the cheap test looks at.
	Operand int
	// Cause names what is wrong with x and y, as in "a division by zero". It returns "" if
	// the result is defined.
	Cause func(x, y uint64) string

	// An operand is suspect if (operand+bias)&mask is at least limit.
	bias, mask, limit uint64
}

// Suspects reports whether the result may be undefined for a value of the operand.
func (h *Hazard) Suspects(operand uint64) bool { return (operand+h.bias)&h.mask >= h.limit }

// Test returns the terms of [Hazard.Suspects], for code that applies it by itself.
func (h *Hazard) Test() (bias, mask, limit uint64) { return h.bias, h.mask, h.limit }

// SuspectsAny is [Hazard.Suspects] for the values of many work-items.
func (h *Hazard) SuspectsAny(operands []uint64) bool {
	bias, mask, limit := h.bias, h.mask, h.limit
	for _, operand := range operands {
		if (operand+bias)&mask >= limit {
			return true
		}
	}
	return false
}

// ClearsUpTo reports whether no operand from 0 to most is suspect.
func (h *Hazard) ClearsUpTo(most uint64) bool { return h.bias == 0 && most < h.limit }

// IntegerHazard returns the hazard of an operation on integers of some width, or nil if it is
// defined for all operands.
func IntegerHazard(code Code, bits uint8) *Hazard {
	all, what := Mask(bits), "division"
	if code == URem || code == SRem {
		what = "remainder"
	}
	switch code {
	case UDiv, URem, SDiv, SRem:
		// The bias turns a divisor of 0 into the largest value, and one of -1 into the next.
		byZero, overflow := "a "+what+" by zero", "a "+what+" of the most negative integer by -1"
		return &Hazard{Operand: 1, bias: all, mask: all, limit: all - 1, Cause: func(x, y uint64) string {
			switch {
			case y == 0:
				return byZero
			case (code == SDiv || code == SRem) && y == all && x == all>>1+1:
				return overflow
			}
			return ""
		}}
	case ShiftLeft, ShiftRight, ShiftRightSigned:
		oversized := fmt.Sprintf("shifting a %d-bit integer by a count outside 0 to %d", bits, bits-1)
		return &Hazard{Operand: 1, mask: math.MaxUint64, limit: uint64(bits), Cause: func(_, y uint64) string {
			if y < uint64(bits) {
				return ""
			}
			return oversized
		}}
	}
	return nil
}

// ConversionHazard returns the hazard of a conversion, or nil if it is defined for all operands.
func ConversionHazard(c clstd.Conversion) *Hazard {
	signed := c.Op == spirv.OpConvertFToS
	if c.Saturate || !signed && c.Op != spirv.OpConvertFToU {
		return nil
	}
	// The bits of floats of one sign rise with their magnitude, and those of a NaN are the
	// highest. Keeping the sign bit makes every negative float suspect.
	_, ceiling := c.Range()
	h, target := &Hazard{mask: Mask(uint8(c.From)), limit: clstd.FromFloat(ceiling-1, c.From)}, "an unsigned"
	if signed {
		h.mask, target = h.mask>>1, "a signed"
	}
	to := fmt.Sprintf(" to %s %d-bit integer", target, c.To)
	nan, infinity, outside := "converting NaN"+to, "converting an infinity"+to, "converting a float"+to+" that cannot hold it"
	h.Cause = func(bits, _ uint64) string {
		switch x := clstd.ToFloat(bits, c.From); {
		case math.IsNaN(x):
			return nan
		case math.IsInf(x, 0):
			return infinity
		case !c.Fits(x):
			return outside
		}
		return ""
	}
	return h
}
