package jit

import "encoding/binary"

// base is a general register that holds an address throughout a routine. The numbers are those
// of the processor, and call_amd64.s loads the registers.
type base uint8

const (
	inRegister base = 0  // the operand is not in memory
	constants  base = 3  // RBX
	chunk      base = 6  // RSI: the register file, advanced to the first lane of the present chunk
	file       base = 7  // RDI
	spills     base = 9  // R9
	windows    base = 13 // R13, in segments only
)

// operand is a register's number, or a number of bytes from a base.
type operand struct {
	base base
	at   int32
}

func direct(register uint8) operand { return operand{at: int32(register)} }

// register returns the number of the operand's register, or of its base.
func (o operand) register() uint8 {
	if o.base == inRegister {
		return uint8(o.at)
	}
	return uint8(o.base)
}

// fields are the operands of an instruction.
type fields struct {
	reg, vvvv uint8
	rm        operand
	mask      uint8 // the register that selects the elements to write, or 0 for all
	imm       uint8
	rounding  rounding
}

type assembler struct{ text []byte }

func (a *assembler) bytes(code ...byte) { a.text = append(a.text, code...) }

// withWord appends an instruction that ends in 32 bits of data.
func (a *assembler) withWord(immediate uint32, code ...byte) {
	a.text = binary.LittleEndian.AppendUint32(append(a.text, code...), immediate)
}

// align pads the code to the end of a cache line.
func (a *assembler) align() {
	for len(a.text)%vectorBytes != 0 {
		a.bytes(0xCC) // int3
	}
}

func (a *assembler) encode(op opcode, f fields) {
	rm := f.rm.register()
	extensions, source := ^(f.reg&8<<4|rm&16<<2|rm&8<<2)&0xE0, uint8(op.traits&w1)<<7|^f.vvvv&15<<3|op.prefix
	switch {
	case op.is(onMasks) && op.is(short):
		a.bytes(0xC4, extensions|op.escape, source)
	case op.is(onMasks):
		a.bytes(0xC4, extensions|op.escape, source|4)
	default:
		length := uint8(2 << 5)
		if f.rounding != 0 {
			length = f.rounding.bits()<<5 | 1<<4
		} else if op.is(short) {
			length = 0
		}
		a.bytes(0x62, extensions|^f.reg&16|op.escape, source|4, length|^f.vvvv&16>>1|f.mask)
	}
	a.bytes(op.code)
	a.operands(f.reg, f.rm)
	if op.is(immediate) {
		a.bytes(f.imm)
	}
}

// general encodes an instruction on 64-bit general registers.
func (a *assembler) general(reg uint8, rm operand, code ...byte) {
	a.bytes(0x48 | reg&8>>1 | rm.register()&8>>3)
	a.bytes(code...)
	a.operands(reg, rm)
}

func (a *assembler) operands(reg uint8, rm operand) {
	if modRM := reg&7<<3 | rm.register()&7; rm.base == inRegister {
		a.bytes(0xC0 | modRM)
	} else {
		a.withWord(uint32(rm.at), 0x80|modRM)
	}
}

// label is the target of some jumps.
type label struct {
	at    int
	bound bool
	jumps []int // where each of those that come before it ends
}

// condition is the second byte of a conditional jump.
type condition byte

const ifBelow, ifNotBelow, ifZero, ifNotZero, ifAbove condition = 0x82, 0x83, 0x84, 0x85, 0x87

func (a *assembler) jumpIf(c condition, to *label) {
	a.bytes(0x0F, byte(c))
	a.target(to)
}

func (a *assembler) jump(to *label) {
	a.bytes(0xE9)
	a.target(to)
}

func (a *assembler) target(l *label) {
	end := len(a.text) + 4
	a.text = binary.LittleEndian.AppendUint32(a.text, uint32(l.at-end))
	if !l.bound {
		l.jumps = append(l.jumps, end)
	}
}

func (a *assembler) bind(l *label) {
	l.at, l.bound = len(a.text), true
	for _, end := range l.jumps {
		binary.LittleEndian.PutUint32(a.text[end-4:], uint32(l.at-end))
	}
}
