package jit

import "github.com/urmock/urmock/internal/compute/alu"

// instructions are the operations that need one instruction, given operands of the right form.
var instructions = map[alu.Code]operation{
	alu.Add: vpadd, alu.Sub: vpsub, alu.Mul: vpmull, alu.And: vpand, alu.Or: vpor, alu.Xor: vpxor,
	alu.UMin: vpminu, alu.UMax: vpmaxu, alu.SMin: vpmins, alu.SMax: vpmaxs,
	alu.ShiftLeft: vpsllv, alu.ShiftRight: vpsrlv, alu.ShiftRightSigned: vpsrav,
	alu.FAdd: vadd, alu.FSub: vsub, alu.FMul: vmul, alu.FDiv: vdiv,
}

var predicates = map[alu.Code]uint8{
	alu.Equal: equal, alu.NotEqual: notEqual, alu.ULess: less, alu.ULessEqual: lessEqual, alu.SLess: less, alu.SLessEqual: lessEqual,
	alu.FEqual: equal, alu.FLess: less, alu.FLessEqual: lessEqual,
}

var maskInstructions = map[alu.Code]opcode{alu.And: kandw, alu.Or: korw, alu.Xor: kxorw}

// basic applies an operation that has its own code in package alu.
func basic(op alu.Op, bits uint8, args []*Value) *Value {
	x, y, instruction := args[0], args[min(1, len(args)-1)], instructions[op.Code]
	switch op.Code {
	case alu.And, alu.Or, alu.Xor:
		if bits == 1 {
			return x.mask().combine(maskInstructions[op.Code], y.mask()).value()
		}
		return x.vector().binary(instruction, y.vector()).value(bits)
	case alu.Add, alu.Sub, alu.Mul, alu.UMin, alu.UMax:
		return x.vector().binary(instruction, y.vector()).cut(bits)
	case alu.SMin, alu.SMax:
		return x.signed().binary(instruction, y.signed()).cut(bits)
	case alu.ShiftLeft, alu.ShiftRight:
		return x.vector().binary(instruction, shiftCount(op, y)).cut(bits)
	case alu.ShiftRightSigned:
		return x.signed().binary(instruction, shiftCount(op, y)).cut(bits)
	case alu.UDiv, alu.URem, alu.SDiv, alu.SRem:
		return division(op.Code, x, y).cut(bits)
	case alu.Equal, alu.NotEqual, alu.ULess, alu.ULessEqual:
		return x.vector().compare(vpcmpu, predicates[op.Code], y.vector()).value()
	case alu.SLess, alu.SLessEqual:
		return x.signed().compare(vpcmp, predicates[op.Code], y.signed()).value()
	case alu.FEqual, alu.FLess, alu.FLessEqual:
		return x.float().compare(vcmp, predicates[op.Code], y.float()).value()
	case alu.FAdd, alu.FSub, alu.FMul, alu.FDiv:
		if bits == 16 {
			return x.float().binary(instruction, y.float()).encode(bits)
		}
		return x.vector().binary(instruction, y.vector()).value(bits)
	case alu.FMA32:
		return x.vector().fma(y.vector(), args[2].vector()).value(bits)
	case alu.SToF32:
		return toFloat(x, x.bits == op.Bits, 32, 0)
	case alu.Select:
		if bits == 1 {
			return x.mask().and(y.mask()).or(x.mask().not().and(args[2].mask())).value()
		}
		return x.mask().choose(y.vector(), args[2].vector()).value(bits)
	}
	return rearrange(op, bits, x, y)
}

func shiftCount(op alu.Op, count *Value) vector {
	n := count.as(op.Bits > 32)
	if op.Hazard != nil || count.known && count.constant < 64 {
		return n
	}
	return n.keep(63)
}

// rearrange applies the operations that move bits between values of different widths.
func rearrange(op alu.Op, bits uint8, x, y *Value) *Value {
	wide := bits > 32
	switch op.Code {
	case alu.Offset:
		return x.as(true).binary(vpadd, y.as(true).times(op.Imm)).value(bits)
	case alu.Extract:
		field := x.as(op.Imm+uint64(bits) > 32).shift(vpsrlv, op.Imm)
		if !wide {
			field = field.truncate()
		}
		return field.cut(bits)
	case alu.Concat:
		return x.as(wide).binary(vpor, y.as(wide).shift(vpsllv, op.Imm)).value(bits)
	case alu.ZeroExtend:
		return &Value{bits: bits, narrow: x.narrow, wide: x.wide, truth: x.truth}
	case alu.SignExtend:
		return x.extended(wide, true).cut(bits)
	}
	return nil
}
