package spirv

// Value is a constant, a variable, a parameter or an instruction.
//
// Its operands are sorted by what they are, each list in the order of the
// specification. These differ from the binary form:
//
//   - OpExtInst is always OpenCL.std: Std says which, and Args and Literals hold only
//     its own operands.
//   - OpSpecConstantOp appears as the operation that it wraps, at module scope.
//   - OpPhi pairs Args[i] with Targets[i], which is Block.Preds[i].
//   - OpSwitch has its default in Targets[0], and Targets[i+1] for [Value.Case] i.
//   - Memory operands are read with [Value.Access].
//   - Image operands put their mask, if any, last in Literals and their ids last in Args.
type Value struct {
	Op  Op
	Std Std
	// Index is dense among a function's parameters and instructions, below
	// [Function.NumValues], or among the values at module scope.
	Index int
	// Type is the result's; it is of [KindVoid] if there is none.
	Type     *Type
	Args     []*Value
	Literals []uint32
	// Targets are the blocks that the instruction names.
	Targets []*Block
	// Callee is the function that the instruction names.
	Callee *Function
	// Block is nil at module scope. Parameters belong to the entry block.
	Block *Block

	unit        *unit
	id          uint32
	line, scope uint32 // word offsets of its line and scope instructions, or 0
}

// Uint returns the bits of a scalar constant, zero-extended, and whether v is one.
func (v *Value) Uint() (bits uint64, ok bool) {
	switch v.Op {
	case OpConstant:
		return v.Type.truncate(join(v.Literals)), true
	case OpConstantTrue:
		return 1, true
	case OpConstantFalse, OpConstantNull:
		return 0, v.Type.IsScalar()
	}
	return 0, false
}

// Case returns the zero-extended selector for which an OpSwitch goes to Targets[i+1].
func (v *Value) Case(i int) uint64 { return v.Args[0].Type.truncate(join(v.Literals[2*i:])) }

func join(words []uint32) uint64 {
	if len(words) == 1 {
		return uint64(words[0])
	}
	return uint64(words[0]) | uint64(words[1])<<32
}

// Access returns the memory operands for the pointer Args[i] of a load, a store
// or a copy. The alignment is 0 if the instruction promises none.
func (v *Value) Access(i int) (flags MemoryAccess, align int) {
	return MemoryAccess(v.Literals[2*i]), int(v.Literals[2*i+1])
}

// Decoration returns the operands of v's first decoration of that kind. There are
// at least as many as the grammar demands.
func (v *Value) Decoration(kind Decoration) (operands []uint32, ok bool) {
	return v.unit.decoration(v.id, kind)
}

// BuiltIn returns which built-in a variable is, if it is one.
func (v *Value) BuiltIn() (BuiltIn, bool) {
	if operands, ok := v.Decoration(DecorationBuiltIn); ok {
		return BuiltIn(operands[0]), true
	}
	return 0, false
}

// Has reports whether a parameter has the attribute.
func (v *Value) Has(attribute FunctionParameterAttribute) bool {
	for operands := range v.unit.decorations(v.id, DecorationFuncParamAttr) {
		if FunctionParameterAttribute(operands[0]) == attribute {
			return true
		}
	}
	return false
}

// Origin identifies a value across the modules that are made from its own, by linking or by
// specializing.
type Origin struct {
	source *uint32
	id     uint32
}

// Origin returns where v was declared.
func (v *Value) Origin() Origin { return Origin{&v.unit.words[0], v.id} }

// linkName returns the name under which a variable is linked, or "".
func (v *Value) linkName() string {
	name, _, _ := v.unit.linkage(v.id)
	return name
}

// HostName returns the name by which the host addresses a device global: that of
// its HostAccessINTEL decoration, or else its symbol.
func (v *Value) HostName() string {
	// DPC++ still emits the number from the extension's draft.
	const draftHostAccess Decoration = 6147
	for _, kind := range []Decoration{DecorationHostAccessINTEL, draftHostAccess} {
		if operands, ok := v.Decoration(kind); ok && len(operands) > 1 {
			return literalString(operands[1:])
		}
	}
	return v.linkName()
}

// Function is a function's definition or, if it has no blocks, an unresolved import.
type Function struct {
	// Name is the mangled name, from the linkage or OpName; it may be empty.
	Name   string
	Result *Type
	Params []*Value
	// Blocks are the reachable blocks in reverse postorder, so the entry comes first.
	Blocks []*Block
	// NumValues bounds the [Value.Index] of parameters, which come first, and instructions.
	NumValues int

	language Language // of the module that declares it
	index    int      // among those of the module
	globals  []*Value // the module-scope values that it uses
	callees  []*Function
	err      error // why the function cannot be run
}

// Block is a basic block.
type Block struct {
	Function *Function
	// Index is the block's place in [Function.Blocks].
	Index int
	// Instructions leave out what has no effect: debug information, merge and loop
	// hints, and alias declarations.
	Instructions []*Value
	// Preds are the blocks that branch here, each once.
	Preds []*Block

	start uint32 // the word offset of what follows its label
}

// Terminator returns the block's last instruction, whose Targets are its successors.
func (b *Block) Terminator() *Value { return b.Instructions[len(b.Instructions)-1] }

// DerivesPointer reports whether an instruction makes a pointer from its first operand by a cast or
// an offset.
func (op Op) DerivesPointer() bool {
	switch op {
	case OpBitcast, OpPtrCastToGeneric, OpGenericCastToPtr, OpAccessChain, OpInBoundsAccessChain, OpPtrAccessChain, OpInBoundsPtrAccessChain:
		return true
	}
	return false
}
