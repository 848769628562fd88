package spirv

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

// readDeclarations reads types, constants, variables and the heads of functions.
func (r *reader) readDeclarations() {
	for _, at := range r.declarations {
		op, operands := r.continued(at)
		if _, sig := op.facts(); sig[0] == 'r' {
			r.readType(op, operands[0], operands[1:])
		} else if op == OpFunction {
			r.readHead(at, operands)
		} else if v := r.ownValue(operands[1]); v != nil {
			if err := r.readGlobal(v, operands); err != nil {
				r.reject(v, err)
			}
		}
	}
}

// ownValue returns the value that id defines, or nil if linking has replaced it with another
// unit's.
func (r *reader) ownValue(id uint32) *Value {
	if v := r.values[r.ids[id].slot]; v.unit == r.unit && v.id == id {
		return v
	}
	return nil
}

// continued is like [unit.instruction], but appends the operands of any continuation
// instructions, which hold the rest of a long composite.
func (r *reader) continued(at uint32) (Op, []uint32) {
	op, operands := r.instruction(at)
	for next := at + r.words[at]>>16; int(next) < len(r.words); next += r.words[next] >> 16 {
		switch nextOp, more := r.instruction(next); nextOp {
		case OpTypeStructContinuedINTEL, OpConstantCompositeContinuedINTEL, OpSpecConstantCompositeContinuedINTEL:
			operands = append(operands, more...)
		default:
			return op, operands
		}
	}
	return op, operands
}

func (r *reader) readGlobal(v *Value, operands []uint32) error {
	if err := r.readOperands(v, operands); err != nil {
		return err
	}
	if v.Op == OpVariable {
		if v.Type.Kind != KindPointer {
			return errors.New("a variable's type is not a pointer")
		}
		r.module.Globals = append(r.module.Globals, v)
		return nil
	}
	for _, arg := range v.Args {
		if arg.Op != OpVariable && r.ids[arg.id].at >= r.ids[v.id].at {
			return errors.New("a constant is used before it is defined")
		}
	}
	switch op := v.Op; {
	case op == OpSpecConstantComposite:
		v.Op = OpConstantComposite
	case op >= OpSpecConstantTrue && op <= OpSpecConstant:
		v.Op -= OpSpecConstantTrue - OpConstantTrue
		r.specialize(v)
	case op != OpUndef && op != OpConstantFunctionPointerINTEL && (op < OpConstantTrue || op > OpConstantNull) && !op.foldable():
		return fmt.Errorf("%s is not supported at module scope", op)
	}
	return nil
}

func (r *reader) specialize(v *Value) {
	id, ok := v.Decoration(DecorationSpecId)
	if !ok {
		return
	}
	r.module.SpecSizes[id[0]] = v.Type.Size
	value, ok := r.specs[id[0]]
	if !ok {
		return
	}
	var padded [8]byte
	copy(padded[:], value)
	switch bits := binary.LittleEndian.Uint64(padded[:]); {
	case v.Op == OpConstant:
		v.Literals = []uint32{uint32(bits), uint32(bits >> 32)}
	case bits != 0:
		v.Op = OpConstantTrue
	default:
		v.Op = OpConstantFalse
	}
}

// verifyDeclarations checks the values at module scope, once those of every unit have been read.
func (r *reader) verifyDeclarations() {
	for _, at := range r.declarations {
		op, operands := r.instruction(at)
		if _, sig := op.facts(); sig[0] == 'r' || op == OpFunction {
			continue
		}
		if v := r.ownValue(operands[1]); v != nil {
			r.verifyGlobal(v)
		}
	}
}

func (r *reader) verifyGlobal(v *Value) {
	if r.module.faults[v] != nil {
		return
	}
	err := verify(v)
	if slices.ContainsFunc(v.Args, (*Value).isLocal) {
		err = errors.New("module scope uses a value from a function")
	}
	if _, builtIn := v.BuiltIn(); v.Op == OpVariable && !builtIn {
		if name, kind, _ := r.linkage(v.id); kind == LinkageTypeImport && len(v.Args) == 0 {
			err = fmt.Errorf("variable %s %w", Demangle(name), whyMissing(name, r.language))
		}
	}
	err = cmp.Or(err, r.module.measure(v))
	if err != nil {
		r.reject(v, err)
	}
}

// reject records why a value cannot be used. It also drops the value's operands, so that a
// consumer which does not check for the fault still meets no cycle or deep nesting.
func (r *reader) reject(v *Value, err error) { r.module.faults[v], v.Args = err, nil }

func (v *Value) isLocal() bool { return v.Block != nil || v.Index < 0 }
