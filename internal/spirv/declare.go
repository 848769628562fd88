package spirv

import (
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
				r.module.faults[v] = err
			}
		}
	}
}

// ownValue returns the value that id defines, or nil if linking chose another.
func (r *reader) ownValue(id uint32) *Value {
	if v := r.values[r.ids[id].slot]; v.unit == r.unit && v.id == id {
		return v
	}
	return nil
}

// continued is like instruction, but joins a composite that was too long for one.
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
	case op != OpUndef && (op < OpConstantTrue || op > OpConstantNull) && !op.foldable():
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
			err = fmt.Errorf("variable %s %w", Demangle(name), ErrUnresolved)
		}
	}
	if err != nil {
		r.module.faults[v] = err
	}
}

func (v *Value) isLocal() bool { return v.Block != nil || v.Index < 0 }

// symbol is the definition, or failing that the first import, of a linked name.
type symbol struct {
	kind   LinkageType
	reader *reader
	id     uint32
}

// rank orders the kinds of linkage by which is preferred.
func (s symbol) rank() int {
	return slices.Index([]LinkageType{LinkageTypeImport, LinkageTypeLinkOnceODR, LinkageTypeExport}, s.kind)
}

// resolveSymbols points every id that has linkage at the one object of its name.
func resolveSymbols(readers []*reader) error {
	if len(readers) < 2 {
		return nil
	}
	var names []string
	declared := map[string][]symbol{}
	for _, r := range readers {
		for _, at := range r.declarations {
			op, operands := r.instruction(at)
			if op != OpFunction && op != OpVariable {
				continue
			}
			if name, kind, ok := r.linkage(operands[1]); ok {
				if declared[name] == nil {
					names = append(names, name)
				}
				declared[name] = append(declared[name], symbol{kind, r, operands[1]})
			}
		}
	}
	for _, name := range names {
		if err := unify(declared[name]); err != nil {
			return fmt.Errorf("cannot link: %s %w", Demangle(name), err)
		}
	}
	return nil
}

func unify(symbols []symbol) error {
	best := slices.MaxFunc(symbols, func(a, b symbol) int { return a.rank() - b.rank() })
	if best.kind == LinkageTypeImport {
		return nil // built-ins among them may be declared with different types
	}
	chosen := best.reader.ids[best.id]
	for _, s := range symbols {
		switch e := s.reader.ids[s.id]; {
		case s != best && s.kind == LinkageTypeExport:
			return errors.New("is defined twice")
		case e.class != chosen.class:
			return errors.New("is both a function and a variable")
		case e.class == classFunction:
			s.reader.functions[e.slot] = best.reader.functions[chosen.slot]
		default:
			s.reader.values[e.slot] = best.reader.values[chosen.slot]
		}
	}
	return nil
}
