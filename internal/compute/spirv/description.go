package spirv

import "iter"

// Description is an instruction of a debug set, for a consumer that needs more than
// [Value.Frames]. It is not validated: an operand that is missing or of the wrong kind reads as
// zero. The zero Description describes nothing, and has no operands.
type Description struct {
	unit *unit
	at   uint32
}

func (u *unit) describe(at uint32) Description {
	if u.debugAt(at).op == 0 {
		return Description{}
	}
	return Description{u, at}
}

func (d Description) decode() debug { return d.unit.debugAt(d.at) }

// Op returns the instruction's number in its set, which is 0 for DebugInfoNone.
func (d Description) Op() uint32 { return d.decode().op }

// Len returns the number of operands.
func (d Description) Len() int { return len(d.decode().operands) }

// NonSemantic reports whether the set is NonSemantic.Shader.DebugInfo, which leaves out some of
// the operands that OpenCL.DebugInfo has.
func (d Description) NonSemantic() bool { return d.decode().set > classDebugOpenCL }

// Ref returns the description that operand i names.
func (d Description) Ref(i int) Description {
	if i >= d.Len() {
		return Description{}
	}
	return d.unit.describe(d.unit.entity(d.decode().operands[i]).at)
}

// Text returns the string that operand i names.
func (d Description) Text(i int) string {
	if i >= d.Len() {
		return ""
	}
	return d.unit.text(d.decode().operands[i])
}

// File returns the path of the source that operand i names.
func (d Description) File(i int) string {
	if i >= d.Len() {
		return ""
	}
	return d.unit.file(d.decode().operands[i])
}

// Number returns an operand that is a literal in OpenCL.DebugInfo, and a constant in the other sets.
func (d Description) Number(i int) int {
	if i >= d.Len() {
		return 0
	}
	return d.unit.number(d.decode(), i)
}

// Constant returns an operand that is a constant in every set, and whether it is one.
func (d Description) Constant(i int) (bits uint64, ok bool) {
	if i >= d.Len() {
		return 0, false
	}
	return d.unit.constant(d.decode().operands[i])
}

func (u *unit) constant(id uint32) (bits uint64, ok bool) {
	switch op, operands := u.definition(id); op {
	case OpConstant:
		return join(operands[2:]), true
	case OpConstantTrue:
		return 1, true
	case OpConstantFalse, OpConstantNull:
		return 0, true
	}
	return 0, false
}

// InlinedAt returns the scope and the line of the call that a DebugInlinedAt stands for, and the
// DebugInlinedAt of that scope.
func (d Description) InlinedAt() (scope Description, line int, outer Description) {
	next := d.decode().callerOperand()
	return d.Ref(next), d.Number(0), d.Ref(next + 1)
}

// Neighbours yields every description of the binary that d is in.
func (d Description) Neighbours() iter.Seq[Description] {
	return func(yield func(Description) bool) {
		for id := 0; d.unit != nil && id < len(d.unit.ids); id++ {
			if other := d.unit.describe(d.unit.ids[id].at); other.unit != nil && !yield(other) {
				return
			}
		}
	}
}

// Description returns the description of a variable.
func (v *Value) Description() Description {
	return v.unit.describe(v.unit.entity(v.unit.entity(v.id).variable).at)
}

// Scope returns the lexical scope that an instruction is in, and its DebugInlinedAt.
func (v *Value) Scope() (scope, inlinedAt Description) {
	d := v.unit.describe(v.scope)
	return d.Ref(0), d.Ref(1)
}

// Binding is a DebugDeclare or a DebugValue, which says where a variable is from there on.
type Binding struct {
	Description
	// InlinedAt is that of the binding's scope.
	InlinedAt Description
	// Value is the operand, unless that is a scalar constant or a value that the function never uses.
	Value *Value
}

// Bindings returns the function's bindings, by the instruction that follows them.
func (f *Function) Bindings() map[*Value][]Binding {
	if len(f.Blocks) == 0 {
		return nil
	}
	r := reader{unit: f.Blocks[0].Terminator().unit}
	values, bindings := f.valuesByID(r.unit), map[*Value][]Binding{}
	for _, block := range f.Blocks {
		var where position
		for at, rest := block.start, block.Instructions; len(rest) > 0; at += r.words[at] >> 16 {
			if !r.skip(at, &where) {
				rest = rest[1:]
			} else if d := r.describe(at); d.Op() == debugDeclare || d.Op() == debugValue {
				bindings[rest[0]] = append(bindings[rest[0]], Binding{d, r.describe(where.scope).Ref(1), values[d.decode().operand(1)]})
			}
		}
	}
	return bindings
}

func (f *Function) valuesByID(u *unit) map[uint32]*Value {
	values := map[uint32]*Value{}
	add := func(list []*Value) {
		for _, v := range list {
			if v.id != 0 && v.unit == u {
				values[v.id] = v
			}
		}
	}
	add(f.Params)
	add(f.globals)
	for _, block := range f.Blocks {
		add(block.Instructions)
	}
	return values
}
