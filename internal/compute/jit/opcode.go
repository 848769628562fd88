package jit

// opcode is an x86 instruction without its operands, in the terms of Intel's manual.
type opcode struct {
	prefix, escape, code uint8
	traits               traits
}

// The mandatory prefixes and the escape sequences, as VEX and EVEX encode them.
const (
	noPrefix, x66, xF3, xF2 = 0, 1, 2, 3
	x0F, x0F38, x0F3A       = 1, 2, 3
)

type traits uint16

const (
	w1        traits = 1 << iota // the W bit is set
	immediate                    // a byte follows the operands
	toMask                       // the result is in a mask register
	onMasks                      // so are the operands, and the encoding is VEX
	short                        // the vector length field is zero
	reversed                     // the result is in the r/m field, and the operand in the reg field
	commutes
)

func (op opcode) is(t traits) bool { return op.traits&t != 0 }

// operation is the forms of an instruction for 32-bit and for 64-bit elements.
type operation struct{ narrow, wide opcode }

func byW(escape, code uint8, t traits) operation { return byCode(escape, code, code, t) }

func byCode(escape, narrow, wide uint8, t traits) operation {
	return operation{opcode{x66, escape, narrow, t}, opcode{x66, escape, wide, t | w1}}
}

func byPrefix(code uint8, t traits) operation {
	return operation{opcode{noPrefix, x0F, code, t}, opcode{x66, x0F, code, t | w1}}
}

// Each has the name of its instruction, without the suffix for the type of element.
var (
	vpadd      = byCode(x0F, 0xFE, 0xD4, commutes)
	vpsub      = byCode(x0F, 0xFA, 0xFB, 0)
	vpmull     = byW(x0F38, 0x40, commutes)
	vpmuludq   = byW(x0F, 0xF4, commutes)
	vpand      = byW(x0F, 0xDB, commutes)
	vpor       = byW(x0F, 0xEB, commutes)
	vpxor      = byW(x0F, 0xEF, commutes)
	vpmins     = byW(x0F38, 0x39, commutes)
	vpminu     = byW(x0F38, 0x3B, commutes)
	vpmaxs     = byW(x0F38, 0x3D, commutes)
	vpmaxu     = byW(x0F38, 0x3F, commutes)
	vpsrlv     = byW(x0F38, 0x45, 0)
	vpsrav     = byW(x0F38, 0x46, 0)
	vpsllv     = byW(x0F38, 0x47, 0)
	vprolv     = byW(x0F38, 0x15, 0)
	vpabs      = byCode(x0F38, 0x1E, 0x1F, 0)
	vplzcnt    = byW(x0F38, 0x44, 0)
	vpopcnt    = byW(x0F38, 0x55, 0)
	vpcmpu     = byW(x0F3A, 0x1E, immediate|toMask)
	vpcmp      = byW(x0F3A, 0x1F, immediate|toMask)
	vptestm    = byW(x0F38, 0x27, toMask|commutes)
	vpblendm   = byW(x0F38, 0x64, 0)
	vpermi2    = byW(x0F38, 0x76, 0)
	vsqrt      = byPrefix(0x51, 0)
	vadd       = byPrefix(0x58, 0)
	vmul       = byPrefix(0x59, 0)
	vsub       = byPrefix(0x5C, 0)
	vmin       = byPrefix(0x5D, 0)
	vdiv       = byPrefix(0x5E, 0)
	vmax       = byPrefix(0x5F, 0)
	vcmp       = byPrefix(0xC2, immediate|toMask)
	vfmadd231  = byW(x0F38, 0xB8, 0)
	vfnmadd231 = byW(x0F38, 0xBC, 0)
	vrsqrt14   = byW(x0F38, 0x4E, 0)
	vscalef    = byW(x0F38, 0x2C, 0)
	vrndscale  = byCode(x0F3A, 0x08, 0x09, immediate)
	vfixupimm  = byW(x0F3A, 0x54, immediate)

	// These convert between integers and floats of one width.
	vcvtFromSigned   = operation{opcode{noPrefix, x0F, 0x5B, 0}, opcode{xF3, x0F, 0xE6, w1}}
	vcvtFromUnsigned = operation{opcode{xF2, x0F, 0x7A, 0}, opcode{xF3, x0F, 0x7A, w1}}
	vcvttToSigned    = operation{opcode{xF3, x0F, 0x5B, 0}, opcode{x66, x0F, 0x7A, w1}}
	vcvttToUnsigned  = byPrefix(0x78, 0)
)

var (
	vmovdqu64    = opcode{xF3, x0F, 0x6F, w1}
	vmovdqu64To  = opcode{xF3, x0F, 0x7F, w1}
	vmovq        = opcode{xF3, x0F, 0x7E, w1 | short}
	vmovqTo      = opcode{x66, x0F, 0xD6, w1 | short}
	vpbroadcastd = opcode{x66, x0F38, 0x58, 0}
	vpbroadcastq = opcode{x66, x0F38, 0x59, w1}
	vpermt2d     = opcode{x66, x0F38, 0x7E, 0}
	vshufi64x2   = opcode{x66, x0F3A, 0x43, w1 | immediate}
	vpmovsxdq    = opcode{x66, x0F38, 0x25, 0}
	vpmovzxdq    = opcode{x66, x0F38, 0x35, 0}
	vpmovzxwd    = opcode{x66, x0F38, 0x33, 0}
	vpmovdw      = opcode{xF3, x0F38, 0x33, reversed}
	vcvtph2ps    = opcode{x66, x0F38, 0x13, 0}
	vcvtps2ph    = opcode{x66, x0F3A, 0x1D, immediate | reversed}
	vcvtps2pd    = opcode{noPrefix, x0F, 0x5A, 0}
	vcvtpd2ps    = opcode{x66, x0F, 0x5A, w1}
	vcvtqq2ps    = opcode{noPrefix, x0F, 0x5B, w1}
	vcvtuqq2ps   = opcode{xF2, x0F, 0x7A, w1}
	vcvtudq2pd   = opcode{xF3, x0F, 0x7A, 0}
	vcvttpd2udq  = opcode{noPrefix, x0F, 0x78, w1}

	kandw    = opcode{noPrefix, x0F, 0x41, onMasks | toMask}
	korw     = opcode{noPrefix, x0F, 0x45, onMasks | toMask}
	kxorw    = opcode{noPrefix, x0F, 0x47, onMasks | toMask}
	kunpckbw = opcode{x66, x0F, 0x4B, onMasks | toMask}
	knotw    = opcode{noPrefix, x0F, 0x44, onMasks | toMask | short}
	kshiftrw = opcode{x66, x0F3A, 0x30, onMasks | toMask | short | w1 | immediate}
	kmovw    = opcode{noPrefix, x0F, 0x90, onMasks | toMask | short}
	kmovwTo  = opcode{noPrefix, x0F, 0x91, onMasks | short}
	kmovwIn  = opcode{noPrefix, x0F, 0x92, onMasks | short} // from a general register
	kmovwOut = opcode{noPrefix, x0F, 0x93, onMasks | short} // to one
	ktestw   = opcode{noPrefix, x0F, 0x99, onMasks | short}
)

// The predicates of comparisons. Those up to notEqual serve integers and floats alike. Of those
// for floats, only the negative ones and unordered hold for a NaN.
const (
	equal, less, lessEqual, unordered, notEqual, notLess = 0, 1, 2, 3, 4, 5
)

// rounding overrides the rounding mode for one instruction, unless it is zero.
type rounding uint8

const (
	toNearest rounding = iota + 1
	downward
	upward
	towardZero
)

// bits returns the mode as instructions encode it.
func (r rounding) bits() uint8 { return uint8(r - 1) }
