package ir

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
)

// Verify returns the first rule of the IR that the function breaks, among those that
// hold after the passes so far. The passes and the executor rely on these rules without
// checking them, so tests call it from [Debug.AfterPass].
func (f *Func) Verify() error {
	for i, b := range f.Blocks {
		if err := f.verifyEdges(i, b); err != nil {
			return fmt.Errorf("%v: %w", b, err)
		}
	}
	c := verifier{Func: f, dominators: findDominators(f), positions: map[*Value]int{}}
	for _, b := range f.Blocks {
		for i, v := range slices.Concat(b.Phis, b.Code) {
			if _, listed := c.positions[v]; listed || v.Block != b || v.ID >= f.NumValues || (v.Op == Phi) != (i < len(b.Phis)) {
				return fmt.Errorf("%v: %v: it is listed in the wrong place", b, v)
			}
			c.positions[v] = i
		}
	}
	for _, b := range f.Blocks {
		if err := c.block(b); err != nil {
			return fmt.Errorf("%v: %w", b, err)
		}
	}
	return nil
}

func (f *Func) verifyEdges(index int, b *Block) error {
	foreign := func(other *Block) bool { return other.Index >= len(f.Blocks) || f.Blocks[other.Index] != other }
	switch {
	case b.Index != index:
		return fmt.Errorf("it is at index %d", index)
	case slices.ContainsFunc(b.Succs, foreign) || slices.ContainsFunc(b.Preds, foreign):
		return errors.New("an edge joins it to a block that is not in the function")
	case len(b.Succs) > 2 || (len(b.Succs) == 2) != (b.Cond != nil) || b.Cond != nil && b.Succs[0] == b.Succs[1]:
		return errors.New("its successors do not suit its condition")
	case slices.ContainsFunc(b.Succs, func(next *Block) bool { return !slices.Contains(next.Preds, b) }),
		slices.ContainsFunc(b.Preds, func(pred *Block) bool { return !slices.Contains(pred.Succs, b) }):
		return errors.New("an edge is recorded at one end only")
	case f.stage < ordered:
		return nil
	case b.Loop != nil && !b.Loop.Contains(b):
		return errors.New("it lies outside its loop")
	}
	for _, next := range b.Succs {
		if next.Index <= b.Index && (next.Loop == nil || next.Loop.Header != next || next.Loop.Latch != b) {
			return fmt.Errorf("it goes back to %v without being the latch of that loop", next)
		}
	}
	return nil
}

type verifier struct {
	*Func
	dominators dominators
	positions  map[*Value]int // in the value's block, where the phis come first
}

func (c verifier) block(b *Block) error {
	values := slices.Concat(b.Phis, b.Code)
	for i, v := range values {
		if err := c.value(v, values[:i]); err != nil {
			return fmt.Errorf("%v: %w", v, err)
		}
	}
	if b.Cond != nil && (b.Cond.current().Bits != 1 || !c.available(b.Cond.current(), b, len(values))) {
		return fmt.Errorf("its condition %s is not a bool that is computed before the branch", b.Cond.operand())
	}
	return nil
}

// value checks v, given the values before it in its block.
func (c verifier) value(v *Value, before []*Value) error {
	if slices.Contains(v.Args, nil) || v.Op == Phi && len(v.Args) != len(v.Block.Preds) {
		return errors.New("it has the wrong number of arguments")
	}
	args := make([]*Value, len(v.Args))
	for i, arg := range v.Args {
		args[i] = arg.current()
		user, position := v.Block, len(before)
		if v.Op == Phi {
			user = user.Preds[i]
			position = len(user.Phis) + len(user.Code)
		}
		if !c.available(args[i], user, position) {
			return fmt.Errorf("%s is not computed on every path to it", arg.operand())
		}
	}
	switch {
	case v.replacement != nil:
		return errors.New("it has been replaced")
	case !c.wellFormed(v, args):
		return errors.New("its arguments or its width do not suit it")
	case v.Op == result && !followsCall(args[0], before):
		return errors.New("something comes between it and its call")
	case c.stage >= ordered && v.Gate() != Active && !opensBlock(v):
		return errors.New("work-items wait at it, but it does not start its block")
	case c.stage >= prepared && v.Bits != 0 && !v.Varying && slices.ContainsFunc(args, func(arg *Value) bool { return arg.Varying }):
		return errors.New("it is uniform, but has a varying argument")
	case c.stage >= legalized && v.Op == Phi && slices.ContainsFunc(args, func(arg *Value) bool { return arg != v && arg.Op == Phi && arg.Block == v.Block }):
		return errors.New("it takes another phi of its own block")
	}
	return nil
}

// available reports whether v has been computed whenever a position in a block is reached.
func (c verifier) available(v *Value, b *Block, position int) bool {
	if v.Block == nil {
		return v.Op <= Variable || c.stage >= legalized
	}
	at, listed := c.positions[v]
	if v.Block == b {
		return listed && at < position
	}
	return listed && c.dominators.dominates(v.Block, b)
}

// followsCall reports whether some code ends with a call and nothing but its results.
func followsCall(call *Value, code []*Value) bool {
	if len(code) == 0 {
		return false
	}
	last := code[len(code)-1]
	return last == call || last.Op == result && last.Args[0] == call
}

// opensBlock reports whether a gate is the first instruction of its block. A comparison of
// iterations need not be, because it is added after the gate that it belongs to.
func opensBlock(gate *Value) bool {
	first := gate.Block.Code[0]
	joint, _ := gate.Detail.(Joint)
	return first == gate || joint.Op == SameIteration && first.Gate() == joint.Scope
}

// wellFormed checks the number and the widths of v's arguments.
func (c verifier) wellFormed(v *Value, args []*Value) bool {
	if v.Op == result {
		return len(args) == 1 && args[0].Op == Call && v.Bits != 0
	}
	widths := make([]uint8, len(args))
	for i, arg := range args {
		widths[i] = arg.Bits
		if arg.Bits == 0 || arg.Bits > 64 {
			return false
		}
	}
	switch v.Op {
	case Const, Input, Variable:
		return false // these are in no block
	case Phi, Keep, Splat:
		return (v.Op == Phi || len(args) == 1) && !slices.ContainsFunc(widths, func(bits uint8) bool { return bits != v.Bits })
	case Calc:
		return calcWellFormed(v.Calc, v.Bits, widths)
	case Load, Store, Touch, Atomic:
		return c.accessWellFormed(v, widths)
	case Copy:
		return len(args) >= 3 && slices.Min(widths) == 64
	case Forget:
		return len(args) == 1 && args[0].Op == Variable
	case Collective:
		return len(args) > 0 && widths[0] == v.Bits
	case Undef:
		return len(args) == 0 && v.Bits != 0
	}
	return v.Bits == 0
}

func calcWellFormed(op alu.Op, bits uint8, widths []uint8) bool {
	are := func(want ...uint8) bool { return slices.Equal(widths, want) }
	if len(widths) == 0 || len(widths) > 3 || bits == 0 {
		return false
	}
	switch x, y := widths[0], widths[len(widths)-1]; op.Code {
	case alu.ShiftLeft, alu.ShiftRight, alu.ShiftRightSigned:
		return are(bits, y) && op.Bits == bits
	case alu.Offset:
		return are(64, 64) && bits == 64
	case alu.Extract:
		return are(x) && op.Bits == bits && op.Imm+uint64(bits) <= uint64(x)
	case alu.Concat:
		return are(uint8(op.Imm), y) && x+y == bits
	case alu.ZeroExtend:
		return are(op.Bits) && x < bits
	case alu.SignExtend:
		return are(op.Bits) && x < bits && op.Imm == uint64(bits)
	case alu.SToF32:
		return are(x) && x <= op.Bits && bits == 32
	case alu.Select:
		return are(1, bits, bits)
	case alu.FMA32:
		return are(32, 32, 32) && bits == 32
	case alu.Call:
		return op.Func != nil
	}
	if op.Code.Compares() {
		return are(op.Bits, op.Bits) && bits == 1
	}
	return are(bits, bits) && op.Bits == bits
}

func (c verifier) accessWellFormed(v *Value, widths []uint8) bool {
	address := 1
	if c.stage >= legalized {
		address = 3
	}
	if v.Access() == nil || len(widths) < address || widths[0] != 64 {
		return false
	}
	switch bits, rest := uint8(8*v.Access().Size), widths[address:]; v.Op {
	case Load:
		return len(rest) == 0 && v.Bits == bits
	case Store:
		return len(rest) > 0 && rest[0] == bits
	case Touch:
		return slices.Equal(rest, []uint8{1})
	default:
		return len(rest) > 0 && v.Bits == bits && !slices.ContainsFunc(rest[1:], func(operand uint8) bool { return operand != bits })
	}
}
