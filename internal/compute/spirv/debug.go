package spirv

import (
	"cmp"
	"strings"

	"github.com/urmock/urmock/finding"
)

// These are the debug instructions that give locations and names. Every debug set uses the
// same numbers for them.
const (
	debugGlobalVariable = 18
	debugFunction       = 20
	debugLexicalBlock   = 21
	debugDiscriminator  = 22
	debugScope          = 23
	debugNoScope        = 24
	debugInlinedAt      = 25
	debugLocalVariable  = 26
	debugDeclare        = 28
	debugValue          = 29
	debugSource         = 35
	debugLine           = 103
	debugNoLine         = 104
)

// maxChain limits walks along debug links, which can form a cycle in a damaged module.
const maxChain = 256

// Name returns what the source calls a variable or a parameter, or "".
func (v *Value) Name() string {
	u := v.unit
	if d := u.debugID(u.ids[v.id].variable); d.op == debugLocalVariable || d.op == debugGlobalVariable {
		if name := u.text(d.operand(0)); name != "" {
			return name
		}
	}
	return Demangle(cmp.Or(u.name(v.id), v.linkName()))
}

// Frames returns the source line of an instruction, followed by the lines at which
// it was inlined. Without debug information there is one frame, which names only the
// function. A value at module scope has none.
func (v *Value) Frames() []finding.Frame {
	if v.Block == nil {
		return nil
	}
	u := v.unit
	frames := []finding.Frame{u.scopeFrame(u.debugAt(v.scope).operand(0))}
	frames[0].File, frames[0].Line = u.sourceLine(v.line)
	for _, id := range v.InlinedCalls() {
		site := u.debugID(id)
		frame := u.scopeFrame(site.operand(site.callerOperand()))
		frame.Line = u.number(site, 0)
		frames = append(frames, frame)
	}
	if outermost := &frames[len(frames)-1]; outermost.Function == "" {
		outermost.Function = Demangle(v.Block.Function.Name)
	}
	for i := range frames {
		frames[i].Source = v.SourceName(frames[i].File)
	}
	return frames
}

// InlinedCalls identifies the calls that the compiler inlined to put an instruction where it is.
// There is one for each of its [Value.Frames] but the last.
func (v *Value) InlinedCalls() (ids []uint32) {
	id := v.unit.debugAt(v.scope).operand(1)
	for site := v.unit.debugID(id); site.op == debugInlinedAt && len(ids) < maxChain; site = v.unit.debugID(id) {
		ids, id = append(ids, id), site.operand(site.callerOperand()+1)
	}
	return ids
}

// callerOperand returns which operand of a DebugInlinedAt is the caller's scope.
func (d debug) callerOperand() int {
	if d.set == classDebugShader200 {
		return 2 // after a column
	}
	return 1
}

// position holds the word offsets of the current line and scope instructions.
type position struct{ line, scope uint32 }

// skip reports whether an instruction has no effect on execution. If it marks a line or a
// scope, skip updates where.
func (r *reader) skip(at uint32, where *position) bool {
	switch op, operands := r.instruction(at); op {
	case OpLine:
		where.line = at
	case OpNoLine:
		where.line = 0
	case OpExtInst:
		if r.ids[operands[1]].class != classOther {
			return false
		}
		switch r.debugAt(at).op {
		case debugLine:
			where.line = at
		case debugNoLine:
			where.line = 0
		case debugScope:
			where.scope = at
		case debugNoScope:
			where.scope = 0
		}
	case OpNop, OpLoopMerge, OpSelectionMerge, OpLoopControlINTEL,
		OpAliasDomainDeclINTEL, OpAliasScopeDeclINTEL, OpAliasScopeListDeclINTEL:
	default:
		return false
	}
	return true
}

// scanDebug ties a variable to its description, given the operands of an OpExtInst.
func (r *reader) scanDebug(operands []uint32) {
	var variable, description uint32
	switch d := (debug{op: operands[3], operands: operands[4:]}); d.op {
	case debugDeclare:
		variable, description = d.operand(1), d.operand(0)
	case debugGlobalVariable:
		variable, description = d.operand(7), operands[1]
	}
	if variable != 0 && int(variable) < len(r.ids) {
		r.ids[variable].variable = description
	}
}

// debug is an instruction of a debug set. It is not validated: an operand that is missing or
// of the wrong kind reads as zero.
type debug struct {
	set      class
	op       uint32
	operands []uint32
}

func (d debug) operand(i int) uint32 {
	if i >= len(d.operands) {
		return 0
	}
	return d.operands[i]
}

func (u *unit) debugID(id uint32) debug { return u.debugAt(u.entity(id).at) }

func (u *unit) debugAt(at uint32) debug {
	if at == 0 {
		return debug{}
	}
	op, operands := u.instruction(at)
	if op != OpExtInst || u.entity(operands[2]).class < classDebugOpenCL {
		return debug{}
	}
	return debug{u.ids[operands[2]].class, operands[3], operands[4:]}
}

// definition returns the instruction that defines id, or OpNop.
func (u *unit) definition(id uint32) (Op, []uint32) {
	if at := u.entity(id).at; at != 0 {
		return u.instruction(at)
	}
	return OpNop, nil
}

// number returns operand i, which the non-semantic sets give as the id of a constant.
func (u *unit) number(d debug, i int) int {
	if d.set == classDebugOpenCL {
		return int(d.operand(i))
	}
	if op, operands := u.definition(d.operand(i)); op == OpConstant {
		return int(operands[2])
	}
	return 0
}

// text returns the string that id defines, or "".
func (u *unit) text(id uint32) string {
	op, operands := u.definition(id)
	if op != OpString && op != OpExtInstImport {
		return ""
	}
	return literalString(operands[1:])
}

// file returns the path in a DebugSource or in a plain string.
func (u *unit) file(id uint32) string {
	if d := u.debugID(id); d.op == debugSource {
		id = d.operand(0)
	}
	return strings.TrimPrefix(u.text(id), "./")
}

// sourceLine decodes an OpLine or a DebugLine. Line 0 marks code that belongs to no line.
func (u *unit) sourceLine(at uint32) (file string, line int) {
	if at == 0 {
		return "", 0
	}
	d := u.debugAt(at)
	if op, operands := u.instruction(at); op == OpLine {
		d = debug{set: classDebugOpenCL, operands: operands}
	}
	line = u.number(d, 1)
	if line == 0 {
		return "", 0
	}
	return u.file(d.operand(0)), line
}

// scopeFrame returns the file of a scope and the function around it.
func (u *unit) scopeFrame(id uint32) (frame finding.Frame) {
	for range maxChain {
		var source uint32
		d := u.debugID(id)
		switch d.op {
		case debugLexicalBlock:
			source, id = d.operand(0), d.operand(3)
		case debugDiscriminator:
			source, id = d.operand(0), d.operand(2)
		case debugFunction:
			return finding.Frame{Function: Demangle(u.text(d.operand(0))), File: cmp.Or(frame.File, u.file(d.operand(2)))}
		default:
			return frame
		}
		frame.File = cmp.Or(frame.File, u.file(source))
	}
	return frame
}
