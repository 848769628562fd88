package spirv

import (
	"errors"
	"fmt"
	"strings"
)

// reader holds what is needed only while one unit is read.
type reader struct {
	*unit
	module *Module
	specs  map[uint32][]byte
	// flushesSingles is as in the unit's [source].
	flushesSingles bool

	// What ids stand for, by slot. Linking redirects some to other units.
	types     []*Type
	values    []*Value
	blocks    []*Block
	functions []*Function

	declarations []uint32 // positions of types, constants, variables and OpFunction
	constants    []*Value // the OpConstants that have been made
	bodies       []body
	entryPoints  []uint32
	modes        []uint32
	extensions   []uint32
	argTypes     []uint32 // positions of the strings that list kernels' argument types
	unknown      Op       // the first opcode outside the grammar, if any
	language     Language

	void        *Type
	inFunction  bool
	valuePool   pool[Value]
	argPool     pool[*Value]
	literalPool pool[uint32]
	blockPool   pool[Block]
	targetPool  pool[*Block]
	scratch     Value
}

// body is a function and the positions of its OpFunction and OpFunctionEnd.
type body struct {
	function   *Function
	start, end uint32
}

// scan checks the module's overall structure and makes an empty object for each id, so that
// later steps can resolve forward references.
func (r *reader) scan() error {
	version, bound := r.words[1], int(r.words[3])
	if major, minor := version>>16, version>>8&0xff; major != 1 || minor > 6 {
		return fmt.Errorf("version %d.%d is not one of 1.0 to 1.6", major, minor)
	}
	// A stripped module has gaps in its ids, but never this many.
	if limit := min(maxIDs, 1<<16+16*len(r.words)); bound > limit {
		return fmt.Errorf("id bound %d is over the limit of %d for a module of this size", bound, limit)
	}
	r.ids, r.decorationLinks, r.void = make([]entity, max(bound, 1)), make([]decorationLink, 1), &Type{Align: 1}
	hasModel := false
	for at := uint32(headerWords); int(at) < len(r.words); at += r.words[at] >> 16 {
		if count := int(r.words[at] >> 16); count == 0 || int(at)+count > len(r.words) {
			return fmt.Errorf("byte %d: an instruction of %d words does not fit", 4*at, count)
		}
		op, operands := r.instruction(at)
		if err := r.scanInstruction(at, op, operands); err != nil {
			return fmt.Errorf("byte %d: %s: %w", 4*at, op, err)
		}
		hasModel = hasModel || op == OpMemoryModel
	}
	if r.inFunction || !hasModel {
		return errors.New("the module is cut short")
	}
	return nil
}

var errTooFewOperands = errors.New("too few operands")

func (r *reader) scanInstruction(at uint32, op Op, operands []uint32) error {
	if op == OpExtInst && len(operands) >= 4 && r.entity(operands[2]).class >= classIgnoredSet {
		r.scanDebug(operands)
		return r.define(operands[1], at, classOther, 0)
	}
	name, sig := op.facts()
	switch {
	case name == "":
		if r.unknown == 0 {
			r.unknown = op
		}
		return nil
	case len(operands) < sig.minWords():
		return errTooFewOperands
	case strings.HasPrefix(string(sig), "tr"):
		return r.scanValue(at, op, operands[1])
	case strings.HasPrefix(string(sig), "r"):
		return r.scanResult(at, op, operands)
	}
	return r.scanStatement(at, op, operands)
}

func (r *reader) define(id, at uint32, c class, slot int) error {
	if id == 0 || int(id) >= len(r.ids) || r.ids[id].class != classUndefined {
		return fmt.Errorf("id %d is out of range or defined twice", id)
	}
	e := &r.ids[id]
	e.class, e.at, e.slot = c, at, uint32(slot)
	return nil
}

func (r *reader) scanValue(at uint32, op Op, id uint32) error {
	if op == OpFunction {
		if r.inFunction {
			return errors.New("inside another function")
		}
		f := &Function{index: len(r.module.Functions)}
		r.module.Functions = append(r.module.Functions, f)
		r.inFunction, r.functions, r.bodies = true, append(r.functions, f), append(r.bodies, body{function: f, start: at})
		r.declarations = append(r.declarations, at)
		return r.define(id, at, classFunction, len(r.functions)-1)
	}
	var v *Value // an OpConstant is made on first use, as most serve only the debug information
	if r.inFunction {
		v = r.newValue(op, id, false)
	} else if op != OpConstant {
		v, r.declarations = r.newValue(op, id, true), append(r.declarations, at)
	}
	r.values = append(r.values, v)
	return r.define(id, at, classValue, len(r.values)-1)
}

// newValue makes an empty value. Until it is placed, a local one has an Index of -1.
func (r *reader) newValue(op Op, id uint32, global bool) *Value {
	v := r.valuePool.new()
	v.Op, v.Type, v.Index, v.unit, v.id = op, r.void, -1, r.unit, id
	if global {
		v.Index = r.module.NumValues
		r.module.NumValues++
	}
	return v
}

var errUsedEarly = errors.New("a type is used before it is defined")

// scanResult handles the instructions that have a result but no type.
func (r *reader) scanResult(at uint32, op Op, operands []uint32) error {
	id := operands[0]
	switch name, _ := op.facts(); {
	case op == OpLabel:
		b := r.blockPool.new()
		if r.inFunction {
			b.Function = r.bodies[len(r.bodies)-1].function
		}
		r.blocks = append(r.blocks, b)
		return r.define(id, at, classBlock, len(r.blocks)-1)
	case strings.HasPrefix(name, "OpType"):
		t := unusableType(errUsedEarly)
		if op == OpTypePointer {
			t = scalarType(KindPointer, 8*pointerSize) // a struct may hold it before it is defined
		}
		r.types, r.declarations = append(r.types, &t), append(r.declarations, at)
		return r.define(id, at, classType, len(r.types)-1)
	case op == OpExtInstImport:
		return r.define(id, at, setClass(literalString(operands[1:])), 0)
	case op == OpString && operands[1] == 'k'|'e'<<8|'r'<<16|'n'<<24:
		r.argTypes = append(r.argTypes, at)
	}
	return r.define(id, at, classOther, 0)
}

func setClass(name string) class {
	switch name {
	case "OpenCL.std":
		return classStdSet
	case "OpenCL.DebugInfo.100", "SPIRV.debug":
		return classDebugOpenCL
	case "NonSemantic.Shader.DebugInfo.100":
		return classDebugShader100
	case "NonSemantic.Shader.DebugInfo.200":
		return classDebugShader200
	}
	if name == "DebugInfo" || strings.HasPrefix(name, "NonSemantic.") {
		return classIgnoredSet
	}
	return classOther
}

// scanStatement handles the instructions that have no result.
func (r *reader) scanStatement(at uint32, op Op, operands []uint32) error {
	switch op {
	case OpMemoryModel:
		if model := AddressingModel(operands[0]); model != AddressingModelPhysical64 {
			return fmt.Errorf("addressing is %s, but the device runs only kernels compiled for spir64", model)
		}
	case OpExtension:
		r.extensions = append(r.extensions, at)
	case OpSource:
		r.language, r.sources = languageOf(operands), append(r.sources, at)
	case OpEntryPoint:
		r.entryPoints = append(r.entryPoints, at)
	case OpExecutionMode, OpExecutionModeId:
		if _, sig := ExecutionMode(operands[1]).facts(); len(operands)-2 < sig.minWords() {
			return errTooFewOperands
		}
		r.modes = append(r.modes, at)
	case OpName:
		if int(operands[0]) < len(r.ids) {
			r.ids[operands[0]].name = at
		}
	case OpDecorate, OpDecorateId, OpDecorateString:
		if _, sig := Decoration(operands[1]).facts(); len(operands)-2 < sig.minWords() {
			return errTooFewOperands
		}
		return r.decorate(operands[0], decorationLink{at: at})
	case OpGroupDecorate:
		return r.scanGroup(operands[0], operands[1:])
	case OpFunctionEnd:
		if !r.inFunction {
			return errors.New("outside a function")
		}
		r.inFunction, r.bodies[len(r.bodies)-1].end = false, at
	}
	return nil
}

func (r *reader) decorate(id uint32, n decorationLink) error {
	if id == 0 || int(id) >= len(r.ids) {
		return fmt.Errorf("id %d is out of range", id)
	}
	n.next, r.ids[id].decorationLink = r.ids[id].decorationLink, uint32(len(r.decorationLinks))
	n.count = 1 + r.decorationLinks[n.group].count + r.decorationLinks[n.next].count
	if n.count > maxDecorations {
		return fmt.Errorf("id %d is over the limit of %d decorations", id, maxDecorations)
	}
	r.decorationLinks = append(r.decorationLinks, n)
	return nil
}

func (r *reader) scanGroup(group uint32, targets []uint32) error {
	if e := r.entity(group); e.class != classOther || Op(r.words[e.at]&0xffff) != OpDecorationGroup {
		return fmt.Errorf("id %d is not a group", group)
	}
	// Targets share the group's decorations as they are now, so that the lists have no cycles.
	if r.ids[group].decorationLink == 0 {
		return nil
	}
	shared := decorationLink{group: r.ids[group].decorationLink}
	for _, target := range targets {
		if err := r.decorate(target, shared); err != nil {
			return err
		}
	}
	return nil
}
