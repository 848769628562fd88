package spirv

import (
	"fmt"
	"math/bits"
)

// signature lists an instruction's operands, a letter each:
//
//	t  result type     i  value      l  literal word       p  value and block of a phi
//	r  result id       b  block      m  memory operands    c  literal and block of a switch
//	                   f  function
//
// A letter followed by ? is optional, and one followed by * repeats.
type signature string

func (s signature) minWords() int {
	n := 0
	for i := range len(s) {
		switch s[i] {
		case '?', '*':
			n--
		case 'm':
		default:
			n++
		}
	}
	return n
}

// typeOf returns the type with that id, or an unusable one that says what is wrong.
func (r *reader) typeOf(id uint32) *Type {
	if e := r.entity(id); e.class == classType {
		return r.types[e.slot]
	}
	t := unusableType(r.notA("type", id))
	return &t
}

func (r *reader) valueOf(id uint32) (*Value, error) {
	e := r.entity(id)
	if e.class != classValue {
		return nil, r.notA("value", id)
	}
	if r.values[e.slot] == nil {
		_, operands := r.instruction(e.at)
		v := r.newValue(OpConstant, id, true)
		v.Type, v.Literals = r.typeOf(operands[0]), operands[2:]
		r.values[e.slot], r.constants = v, append(r.constants, v)
	}
	return r.values[e.slot], nil
}

// constant returns the value of an integer constant that has been read, but maybe not verified.
func (r *reader) constant(v *Value) (uint64, bool) {
	if v.Type.Kind != KindInt || r.module.faults[v] != nil {
		return 0, false
	}
	return v.Uint()
}

func (r *reader) notA(want string, id uint32) error {
	if r.entity(id).class == classUndefined && r.unknown != 0 {
		return fmt.Errorf("id %d is not a known %s: %w", id, want, r.unknownOpcode(r.unknown))
	}
	return fmt.Errorf("id %d is not a %s", id, want)
}

// readOperands fills v from all the operands of its instruction.
func (r *reader) readOperands(v *Value, words []uint32) error {
	if v.Op == OpAsmCallINTEL {
		return ErrAssembly
	}
	name, sig := v.Op.facts()
	if name == "" {
		return r.unknownOpcode(v.Op)
	}
	if v.id != 0 {
		v.Type, sig, words = r.typeOf(words[0]), sig[2:], words[2:]
	}
	switch v.Op {
	case OpExtInst:
		v.Std = Std(words[1])
		name, sig = v.Std.facts()
		if name == "" || r.entity(words[0]).class != classStdSet {
			return fmt.Errorf("extended instruction %d of set %.64q is not supported", words[1], r.text(words[0]))
		}
		words = words[2:]
	case OpCooperativeMatrixLengthKHR:
		if r.entity(words[0]).class == classType { // as specified, though DPC++ passes a value
			v.Args = []*Value{r.standIn(words[0])}
			return nil
		}
	case OpSpecConstantOp:
		inner := Op(words[0])
		name, sig = inner.facts()
		if !inner.foldable() || name == "" {
			return fmt.Errorf("%s cannot wrap %s", v.Op, inner)
		}
		v.Op, sig, words = inner, sig[2:], words[1:]
	}
	s := &r.scratch
	s.Args, s.Literals, s.Targets, s.Callee = s.Args[:0], s.Literals[:0], s.Targets[:0], nil
	if err := r.readSignature(sig, words); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	v.Args, v.Literals = r.argPool.clone(s.Args), r.literalPool.clone(s.Literals)
	v.Targets, v.Callee = r.targetPool.clone(s.Targets), s.Callee
	return nil
}

// foldable reports whether the operation may appear in a constant expression.
func (op Op) foldable() bool {
	return op >= OpAccessChain && op <= OpPtrAccessChain || op == OpInBoundsPtrAccessChain ||
		op >= OpVectorShuffle && op <= OpCompositeInsert || op >= OpConvertFToU && op <= OpNot
}

// readSignature sorts words into the reader's scratch value. Words that are left
// over belong to a later version of the instruction, and are ignored.
func (r *reader) readSignature(sig signature, words []uint32) (err error) {
	for i := 0; i < len(sig) && err == nil; i++ {
		letter, quantifier := sig[i], byte(0)
		if i+1 < len(sig) && (sig[i+1] == '?' || sig[i+1] == '*') {
			i++
			quantifier = sig[i]
		}
		switch {
		case letter == 'm':
			words, err = r.readAccess(words)
		case quantifier == '*':
			for len(words) > 0 && err == nil {
				words, err = r.readOperand(letter, words)
			}
		case quantifier == 0 || len(words) > 0:
			words, err = r.readOperand(letter, words)
		}
	}
	return err
}

func (r *reader) readOperand(letter byte, words []uint32) (rest []uint32, err error) {
	if len(words) == 0 {
		return nil, errTooFewOperands
	}
	s := &r.scratch
	switch e := r.entity(words[0]); letter {
	case 'i', 'p':
		v, err := r.valueOf(words[0])
		if err != nil {
			return nil, err
		}
		s.Args = append(s.Args, v)
		if letter == 'p' {
			return r.readOperand('b', words[1:])
		}
	case 'b':
		if e.class != classBlock {
			return nil, r.notA("block", words[0])
		}
		s.Targets = append(s.Targets, r.blocks[e.slot])
	case 'f':
		if e.class != classFunction {
			return nil, r.notA("function", words[0])
		}
		s.Callee = r.functions[e.slot]
	case 'c':
		return r.readCase(words)
	default:
		s.Literals = append(s.Literals, words[0])
	}
	return words[1:], nil
}

// readCase reads a literal as wide as the selector, which may not have been read yet, and a block.
func (r *reader) readCase(words []uint32) (rest []uint32, err error) {
	s := &r.scratch
	selector := s.Args[0]
	_, definition := selector.unit.instruction(selector.unit.ids[selector.id].at)
	low, high, words := words[0], uint32(0), words[1:]
	if r.typeOf(definition[0]).Bits > 32 && len(words) > 0 {
		high, words = words[0], words[1:]
	}
	s.Literals = append(s.Literals, low, high)
	return r.readOperand('b', words)
}

// readAccess turns memory operands into a mask and an alignment. A copy that has
// only one set gives it to both pointers.
func (r *reader) readAccess(words []uint32) (rest []uint32, err error) {
	const withoutOperand = uint32(MemoryAccessVolatile | MemoryAccessNontemporal | 0x20) // NonPrivatePointer
	s := &r.scratch
	if len(words) == 0 {
		if n := len(s.Literals); n >= 2 {
			s.Literals = append(s.Literals, s.Literals[n-2:]...)
		} else {
			s.Literals = append(s.Literals, 0, 0)
		}
		return nil, nil
	}
	mask, align := words[0], uint32(0)
	count := 1 + bits.OnesCount32(mask&^withoutOperand)
	if len(words) < count {
		return nil, errTooFewOperands
	}
	if MemoryAccess(mask)&MemoryAccessAligned != 0 {
		align = words[1]
		if align&(align-1) != 0 {
			return nil, fmt.Errorf("alignment %d is not a power of two", align)
		}
	}
	s.Literals = append(s.Literals, mask, align)
	return words[count:], nil
}
