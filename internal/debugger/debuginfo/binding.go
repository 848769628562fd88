package debuginfo

import "github.com/urmock/urmock/internal/compute/spirv"

// The operations of a DebugExpression, which are those of DWARF under other numbers.
const (
	deref      = 0
	plus       = 1
	minus      = 2
	plusConst  = 3
	swap       = 5
	xderef     = 6
	stackValue = 7
	constU     = 8
	fragment   = 9
	convert    = 10
	divide     = 28
	and        = 27
	multiply   = 30
	negate     = 31
	not        = 32
	or         = 33
	shiftLeft  = 34
	shiftRight = 35
	shiftSign  = 36
	xor        = 37
	literal0   = 46
	argument   = 165
)

// binding says how to get from an operand to a variable.
type binding struct {
	// declares is set if the operations give the variable's address.
	declares   bool
	operations []operation
	part       part
	// size is that of the operand in the mirror. If it is 0, constant has the operand, or is empty.
	size     uint64
	constant Contents
}

type operation struct {
	code int
	x, y uint64
}

func readBinding(from spirv.Binding) binding {
	b := binding{declares: from.Op() == opDeclare}
	if bits, isConstant := from.Constant(1); isConstant {
		b.constant = ContentsOf(bits, 8)
	}
	expression := from.Ref(2)
	for i := range expression.Len() {
		d := expression.Ref(i)
		op, n := operation{d.Number(0), uint64(d.Number(1)), uint64(d.Number(2))}, len(b.operations)
		switch {
		case op.code == fragment:
			b.part = part{op.x, op.y}
		case op.code == xderef && n >= 2 && b.operations[n-2].code == constU && b.operations[n-1].code == swap:
			b.operations = b.operations[:n-2] // These three only name the address space.
		default:
			b.operations = append(b.operations, op)
		}
	}
	return b
}

// evaluate calls a variable optimised out if its operations are not all known.
func (b *binding) evaluate(operand Contents, m Memory, t *Type) Location {
	operations, isAddress := b.operations, b.declares
	if len(operations) == 0 && !isAddress {
		return Location{Contents: operand, Missing: OptimizedOut}
	}
	if n := len(operations); n > 0 && operations[n-1].code == stackValue {
		operations, isAddress = operations[:n-1], false
	} else if !b.declares && operations[n-1].code == deref {
		operations, isAddress = operations[:n-1], true
	} else if !b.declares {
		return Location{Missing: OptimizedOut}
	}
	word, state := operand.Word()
	if state != Known {
		return Location{Missing: state}
	}
	c := calculator{operand: word, bits: 8 * uint64(min(len(operand.Bytes), 8)), memory: m, stack: []uint64{word}}
	for _, op := range operations {
		if !c.apply(op) {
			return Location{Missing: OptimizedOut}
		}
	}
	if isAddress {
		return Location{InMemory: true, Address: *c.top()}
	}
	return Location{Contents: ContentsOf(*c.top(), min(t.Size, 8)), Missing: OptimizedOut}
}

// calculator is the stack machine for the operations.
type calculator struct {
	operand uint64
	bits    uint64 // the width of the values, as far as that is known
	memory  Memory
	stack   []uint64 // never empty
}

func (c *calculator) top() *uint64 { return &c.stack[len(c.stack)-1] }

func (c *calculator) signed(x uint64) int64 { return int64(x<<(64-c.bits)) >> (64 - c.bits) }

// apply reports whether it could do an operation.
func (c *calculator) apply(op operation) bool {
	const dwarfSigned = 5
	switch top := c.top(); op.code {
	case argument: // A module keeps only the first operand of an expression that had several.
		c.stack = append(c.stack, c.operand)
		return op.x == 0
	case constU:
		c.stack = append(c.stack, op.x)
	case literal0:
		c.stack = append(c.stack, 0)
	case plusConst:
		*top += op.x
	case negate:
		*top = -*top
	case not:
		*top = ^*top
	case convert: // Two of these make a cast: the first names the old type, and the second the new.
		if op.x == 0 || op.x > 64 {
			return false
		}
		c.bits = op.x
		*top &= ^uint64(0) >> (64 - c.bits)
		if op.y == dwarfSigned {
			*top = uint64(c.signed(*top))
		}
	case deref:
		contents, err := c.memory.Read(*top, pointerSize)
		word, state := contents.Word()
		*top = word
		return err == nil && state == Known
	default:
		return c.combine(op.code)
	}
	return true
}

func (c *calculator) combine(code int) bool {
	if len(c.stack) < 2 {
		return false
	}
	y := *c.top()
	c.stack = c.stack[:len(c.stack)-1]
	switch x := c.top(); code {
	case plus:
		*x += y
	case minus:
		*x -= y
	case multiply:
		*x *= y
	case and:
		*x &= y
	case or:
		*x |= y
	case xor:
		*x ^= y
	case shiftLeft:
		*x <<= y
	case shiftRight:
		*x >>= y
	case shiftSign:
		*x = uint64(c.signed(*x) >> y)
	case divide:
		if c.signed(y) == 0 {
			return false
		}
		*x = uint64(c.signed(*x) / c.signed(y))
	default:
		return false
	}
	return true
}
