package spirv

import (
	"fmt"
	"slices"
)

// codeAddresses is the top of every function's address, which no memory has.
const codeAddresses = 0xF << 60

// addressable holds the functions of a module that pointers may lead to.
type addressable struct {
	// defined are those that have a body, in the order of the input.
	defined   []*Function
	addresses map[*Function]uint64
}

// resolveIndirectCalls gives an address to each function that a pointer may lead to, and adds
// those to the callees of the functions that call through one. As a method, it would have every
// importer compile the reader's generic pools.
func resolveIndirectCalls(m *Module, readers []*reader) {
	all := &addressable{addresses: map[*Function]uint64{}}
	m.addressable = all
	for _, r := range readers {
		r.addressable = all
		r.addAddressable()
	}
	if len(all.defined) == 0 {
		return
	}
	for _, f := range m.Functions {
		for _, b := range f.Blocks {
			for _, v := range b.Instructions {
				if v.Op == OpFunctionPointerCallINTEL {
					f.callees = append(f.callees, v.Callees()...)
				}
			}
		}
	}
}

func (r *reader) addAddressable() {
	var contents uint64 // a hash of the unit, once it is needed
	for _, at := range r.declarations {
		op, operands := r.instruction(at)
		var id uint32
		switch op {
		case OpConstantFunctionPointerINTEL:
			id = operands[2]
		case OpFunction:
			if _, decorated := r.decoration(operands[1], DecorationReferencedIndirectlyINTEL); decorated {
				id = operands[1]
			}
		}
		if r.entity(id).class != classFunction {
			continue
		}
		f := r.functions[r.ids[id].slot]
		if r.addressable.addresses[f] != 0 {
			continue
		}
		// A pointer may be made by a kernel of one program and called by one of another, so the
		// address depends only on which function it is.
		name, _, linked := r.linkage(id)
		if !linked {
			if contents == 0 {
				contents = checksumOf(r.words)
			}
			name = fmt.Sprint(contents, id)
		}
		const alignment = 16 // C++ takes an odd pointer to a member for a place in a virtual table.
		r.addressable.addresses[f] = codeAddresses | Checksum([]byte(name))&^(alignment-1)
		if len(f.Blocks) > 0 || f.err != nil {
			r.addressable.defined = append(r.addressable.defined, f)
		}
	}
}

// AddressOf returns the value of a pointer to a function of v's module, or 0 if none is ever made.
func (v *Value) AddressOf(f *Function) uint64 { return v.unit.addressable.addresses[f] }

// FunctionAddress returns the value of a pointer to the function with a linked name, if the module
// lets pointers lead to it.
func (m *Module) FunctionAddress(name string) (address uint64, ok bool) {
	for _, f := range m.addressable.defined {
		if f.Name == name {
			return m.addressable.addresses[f], true
		}
	}
	return 0, false
}

// Callees returns the functions that an instruction may call. For a call through a pointer,
// those are all of its type that a pointer may lead to.
func (v *Value) Callees() (callees []*Function) {
	switch v.Op {
	case OpFunctionCall:
		return []*Function{v.Callee}
	case OpFunctionPointerCallINTEL:
		for _, f := range v.unit.addressable.defined {
			if f.takes(v.Args[1:], v.Type) {
				callees = append(callees, f)
			}
		}
	}
	return callees
}

// takes reports whether f can be called with some arguments, for a result of a type.
func (f *Function) takes(args []*Value, result *Type) bool {
	return result.like(f.Result) && slices.EqualFunc(args, f.Params, func(arg, param *Value) bool { return arg.Type.like(param.Type) })
}

// Cycles numbers the recursive functions that the kernel can reach, from 1. Two have the same
// number if each may call the other, directly or not.
func (k *Kernel) Cycles() map[*Function]int {
	s := cycleSearch{order: map[*Function]int{}, cycles: map[*Function]int{}}
	s.visit(k.Function)
	return s.cycles
}

// cycleSearch is the state of Tarjan's search for strongly connected components.
type cycleSearch struct {
	// order says when each function was reached, from 1. It is -1 once its component is complete.
	order  map[*Function]int
	open   []*Function
	cycles map[*Function]int
}

// visit returns the earliest order among the open functions that f leads to.
func (s *cycleSearch) visit(f *Function) (earliest int) {
	own, start := len(s.order)+1, len(s.open)
	earliest, s.order[f], s.open = own, own, append(s.open, f)
	for _, callee := range f.callees {
		switch order := s.order[callee]; {
		case order == 0:
			earliest = min(earliest, s.visit(callee))
		case order > 0:
			earliest = min(earliest, order)
		}
	}
	if earliest == own {
		recursive := len(s.open) > start+1 || slices.Contains(f.callees, f)
		for _, member := range s.open[start:] {
			s.order[member] = -1
			if recursive {
				s.cycles[member] = own
			}
		}
		s.open = s.open[:start]
	}
	return earliest
}
