package lower

import (
	"fmt"
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/memory"
)

// Functions that call each other cannot be inlined. So they are translated once for each call that
// enters their cycle, and the calls within it become jumps. As in a machine's own code, each call
// has a record on a stack in private memory, with its variables, the values that outlive a block
// or a call, and the place to return to.

// word is the size of the stack pointer, and of the place to return to that starts each record.
const word = 8

// callStack is the state for translating recursive calls.
type callStack struct {
	cycles map[*spirv.Function]int
	// These are private variables, and nil until needed. The pointer holds the offset in memory
	// of the running routine's record.
	memory, pointer *ir.Value
	// generation is a private variable too, which holds that of the last call that needed one.
	generation *ir.Value
	// running is the routine whose record is on top, or nil.
	running *routine
}

// cycle is one translation of some functions that call each other.
type cycle struct {
	number   int
	routines []*routine
}

// routine is a function of a cycle.
type routine struct {
	*spirv.Function
	cycle *cycle
	entry *ir.Block
	// returns are the blocks that follow its calls. A record holds an index into them.
	returns []*ir.Block
	result  *ir.Value // the private variable in which it leaves its result
	// offsets says where the record has each value. For a variable, and for a parameter that is
	// passed by value, it has what that points to.
	offsets map[*spirv.Value]uint64
	size    uint64
	// variables gives those an address apart from the stack's, so that they keep their bounds.
	variables map[*spirv.Value]*ir.Value
	// marked is set if a pointer to one of them may outlive the call, so the record has a mark.
	marked bool
}

// keeps reports whether the record has a place for a value. The routine may be nil.
func (r *routine) keeps(v *spirv.Value) bool { return r != nil && r.offsets[v] != 0 }

// isInRecord reports whether a value is a pointer into its function's record.
func isInRecord(v *spirv.Value) bool {
	return v.Op == spirv.OpVariable || v.Op == spirv.OpFunctionParameter && isByValue(v)
}

func (l *lowerer) routineFor(c *cycle, f *spirv.Function) *routine {
	if i := slices.IndexFunc(c.routines, func(r *routine) bool { return r.Function == f }); i >= 0 {
		return c.routines[i]
	}
	r := &routine{Function: f, cycle: c, entry: l.NewBlock(), offsets: map[*spirv.Value]uint64{}, size: word, variables: map[*spirv.Value]*ir.Value{}}
	l.refuseMatrix(f.Result, "in a recursive function")
	r.result = l.hidden(uint64(f.Result.Size), "the result of a call")
	escaping := escapingVariables(f)
	if len(escaping) > 0 {
		r.marked, r.size = true, check.MarkOffset+word
	}
	for _, v := range slices.Concat(f.Params, l.outliving(r)) {
		if r.keeps(v) {
			continue
		}
		t := v.Type
		if isInRecord(v) {
			t = t.Elem
		}
		l.refuseMatrix(t, "in a recursive function")
		r.offsets[v] = alignUp(r.size, uint64(t.Align))
		r.size = r.offsets[v] + uint64(t.Size)
		if isInRecord(v) {
			r.variables[v] = l.private(v, nil)
			r.variables[v].Storage().OnStack = &ir.StackPlace{Stack: l.stack.memory, Offset: r.offsets[v], HasGenerations: escaping[v]}
		}
	}
	r.size, c.routines = alignUp(r.size, word), append(c.routines, r)
	return r
}

func alignUp(n, alignment uint64) uint64 { return (n + alignment - 1) / alignment * alignment }

// outliving returns a routine's variables, and the values that are used in another block than
// their own, or after a call that may run the routine again. A phi uses its operands at the ends of
// the blocks before it.
func (l *lowerer) outliving(r *routine) (values []*spirv.Value) {
	for _, b := range r.Blocks {
		fresh := map[*spirv.Value]bool{}
		for _, v := range b.Instructions {
			for _, arg := range v.Args {
				if arg.Block != nil && (!fresh[arg] || v.Op == spirv.OpPhi) {
					values = append(values, arg)
				}
			}
			if slices.ContainsFunc(v.Callees(), func(f *spirv.Function) bool { return l.stack.cycles[f] == r.cycle.number }) {
				clear(fresh)
			}
			fresh[v] = true
			if v.Op == spirv.OpVariable {
				values = append(values, v)
			}
		}
	}
	return values
}

// hidden returns a private variable that the module does not have.
func (l *lowerer) hidden(size uint64, name memory.Label) *ir.Value {
	return l.variable(&ir.Storage{Space: check.Private, Size: size, Param: -1, Owner: name})
}

func (l *lowerer) loadWord(address *ir.Value) (x *ir.Value) {
	l.bookkeeping(func() { x = l.Emit(ir.Load, 8*word, &ir.Access{Size: word}, address) })
	return x
}

func (l *lowerer) storeWord(address, x *ir.Value) {
	l.bookkeeping(func() { l.Emit(ir.Store, 0, &ir.Access{Size: word}, address, x) })
}

// spill keeps a value in memory until [lowerer.reload] fetches it.
func (l *lowerer) spill(slot value, t *spirv.Type, x value) {
	l.bookkeeping(func() { l.store(slot, t, x.parts, ir.Access{}) })
}

func (l *lowerer) reload(slot value, t *spirv.Type) (x value) {
	l.bookkeeping(func() { x = l.load(slot, t, ir.Access{}) })
	return x
}

// inRecord returns the address of an offset in the record on top of the stack.
func (l *lowerer) inRecord(offset uint64) *ir.Value {
	return l.Displace(l.Offset(l.stack.memory, l.loadWord(l.stack.pointer), 1), offset)
}

// slot returns the address of a routine's value in the record on top of the stack.
func (l *lowerer) slot(r *routine, v *spirv.Value) value {
	variable := r.variables[v]
	if variable == nil {
		return one(l.inRecord(r.offsets[v]))
	}
	address := l.Offset(variable, l.loadWord(l.stack.pointer), check.RecordDistance)
	if variable.Storage().OnStack.HasGenerations {
		address = l.Offset(address, l.With(alu.Sub, l.loadWord(l.inRecord(check.MarkOffset)), check.RunningMark), check.GenerationDistance)
	}
	return one(address)
}

// callRecursive translates a call of a function that is in a cycle.
func (l *lowerer) callRecursive(f *spirv.Function, args []value) value {
	s := &l.stack
	if s.memory == nil {
		s.memory, s.pointer = l.hidden(check.StackBytes, "the call stack"), l.hidden(word, "the stack pointer")
		s.generation = l.hidden(word, "the generation of calls")
		l.atEntry(func() {
			l.storeWord(s.pointer, l.Const(64, 0))
			l.storeWord(s.generation, l.Const(64, 0))
		})
	}
	var below uint64
	c := &cycle{number: s.cycles[f]}
	if s.running != nil {
		below = s.running.size
		if s.running.cycle.number == c.number {
			c = s.running.cycle
		}
	}
	enters := len(c.routines) == 0
	r, after := l.routineFor(c, f), l.NewBlock()
	l.push(r, below, args)
	l.storeWord(l.inRecord(0), l.Const(64, uint64(len(r.returns))))
	r.returns = append(r.returns, after)
	l.branch(nil, r.entry, r.entry)
	if enters {
		l.translateCycle(c)
	}
	l.Block = after
	l.storeWord(s.pointer, l.With(alu.Sub, l.loadWord(s.pointer), below))
	return l.reload(one(r.result), f.Result)
}

// push makes a record for a routine, above one of the given size, and puts the arguments in it.
func (l *lowerer) push(r *routine, below uint64, args []value) {
	start := l.With(alu.Add, l.loadWord(l.stack.pointer), below)
	fits, overflows := l.NewBlock(), l.NewBlock()
	l.branch(l.With(alu.ULess, l.With(alu.Add, start, r.size), check.StackBytes+1), fits, overflows)
	l.Block = overflows
	l.Emit(ir.Call, 0, ir.Trap(fmt.Sprintf("recursion has overflowed the work-item's stack of %d bytes", check.StackBytes)))
	l.Block = fits
	l.storeWord(l.stack.pointer, start)
	if r.marked {
		next := l.With(alu.Add, l.loadWord(l.stack.generation), 1)
		next = l.Select(l.With(alu.Equal, next, check.Generations), l.Const(64, 0), next)
		l.storeWord(l.stack.generation, next)
		l.storeWord(l.inRecord(check.MarkOffset), l.With(alu.Add, next, check.RunningMark))
	}
	for i, param := range r.Params {
		if slot := l.slot(r, param); isInRecord(param) {
			l.copyWhole(slot, args[i], param.Type.Elem)
		} else {
			l.spill(slot, param.Type, args[i])
		}
	}
}

// translateCycle translates the routines of a cycle, as calls add them, and then their returns.
func (l *lowerer) translateCycle(c *cycle) {
	outer := l.stack.running
	var exits []*ir.Block
	for i := 0; i < len(c.routines); i++ { //nolint:intrange // The list grows as it is read.
		r := c.routines[i]
		l.stack.running, l.Block = r, r.entry
		result := l.body(r.Function, nil, r)
		l.spill(one(r.result), r.Result, result)
		if r.marked {
			l.storeWord(l.inRecord(check.MarkOffset), l.Const(64, 0))
		}
		exits = append(exits, l.Block)
	}
	l.stack.running = outer
	for i, r := range c.routines {
		l.Block = exits[i]
		place := l.loadWord(l.inRecord(0))
		for index, after := range r.returns {
			next := l.NewBlock()
			l.branch(l.With(alu.Equal, place, uint64(index)), after, next)
			l.Block = next
		}
		l.Emit(ir.Call, 0, ir.Trap("a write past the end of a private variable has damaged the work-item's stack"))
	}
}

// recorded returns a value that the running routine keeps in its record.
func (l *lowerer) recorded(v *spirv.Value) value {
	slot := l.slot(l.frame.routine, v)
	if isInRecord(v) {
		return slot
	}
	return l.reload(slot, v.Type)
}

// record keeps the result of an instruction in its routine's record, if it has a place there.
func (l *lowerer) record(v *spirv.Value, result value) {
	if !l.frame.routine.keeps(v) {
		return
	}
	slot := l.slot(l.frame.routine, v)
	if v.Op == spirv.OpVariable {
		// The variable that was made as for an inlined call holds its first value, or none.
		l.bookkeeping(func() { l.copyWhole(slot, result, v.Type.Elem) })
		return
	}
	l.spill(slot, v.Type, result)
}
