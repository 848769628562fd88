// Package effects says what each entry point does to memory and to the order of commands.
// Back ends, traces and sweeps treat all entry points alike, and ask it instead of keeping
// lists of their own.
//
// The answers are generated from the API's description and from
// internal/gen/model/overrides_effects.go.
package effects

import (
	"iter"
	"reflect"
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// Effects describes the calls to one entry point.
type Effects struct {
	// Queue is the queue to which the call gives a command. CommandBuffer is the command
	// buffer in which it records one instead.
	Queue, CommandBuffer Param
	// Blocking is the flag that makes the call wait for its command.
	Blocking Param
	// Waits is set if the call does nothing but wait for earlier commands.
	Waits bool
	// RunsKernels is set if the command runs the program's code, which may follow any pointer.
	RunsKernels bool

	// Operands are the parameters that stand for memory, in their order.
	Operands []Operand
	// Destination is the operand, if any, that is a slice for the command to fill.
	Destination Param
	// keepsIf is the flags that say whether the new object uses the host memory for good.
	keepsIf Param

	// Allocates is the kind of the pointer that the call returns, or empty. See [Allocated].
	Allocates Kind
	// OnHost is set if the host may read and write through that pointer.
	OnHost bool
}

var none Effects

// Of returns the effects of an entry point, which the caller must not change.
func Of(f ur.Function) *Effects {
	if int(f) >= len(table) || table[f] == nil {
		return &none
	}
	return table[f]
}

// IsCommand reports whether the call enqueues a command or records one.
func (e *Effects) IsCommand() bool { return e.Queue.Exists() || e.CommandBuffer.Exists() }

// Has reports whether any operand has one of the uses.
func (e *Effects) Has(uses ...Use) bool {
	for i := range e.Operands {
		if slices.Contains(uses, e.Operands[i].Use) {
			return true
		}
	}
	return false
}

// Operand returns the operand with that field name, and whether there is one.
func (e *Effects) Operand(name string) (Operand, bool) {
	if i := slices.IndexFunc(e.Operands, func(o Operand) bool { return o.Name == name }); i >= 0 {
		return e.Operands[i], true
	}
	return Operand{}, false
}

// Kind is what a returned pointer points to. Traces name pointers by it, as in "usm#1".
type Kind string

// The kinds.
const (
	USM         Kind = "usm"
	Reservation Kind = "virtual-mem" // a range of virtual addresses
	Mapping     Kind = "map"         // part of a buffer, until it is unmapped
	Global      Kind = "global"      // a variable that belongs to a program
	Code        Kind = "function"    // a function that belongs to a program
	Token       Kind = "token"       // bytes that name an object to another process, until they are put back
)

// Handle returns the kind of object that stands for an allocation until it is freed. It is
// zero for memory that belongs to something else, and that the caller does not free.
func (k Kind) Handle() handles.Kind {
	switch k {
	case USM:
		return handles.USM
	case Reservation:
		return handles.VirtualMem
	default:
		return 0
	}
}

// Use is what a call, or its command, does with an operand.
type Use uint8

// The uses.
const (
	Name   Use = iota // only says which memory is meant
	Read              // copies from it
	Write             // copies to it
	Fill              // writes a pattern over it
	Hint              // says where it will be used, and leaves the contents alone
	Bind              // makes it an argument of later kernels
	Pin               // lets the driver hold host memory until it is detached
	Detach            // undoes a pin, or the mapping of USM or virtual memory; the address stays valid
	Unmap             // ends a buffer's mapping, and with it the pointer
	Free              // ends the allocation
)

// Param is a field of an entry point's params struct. The zero Param is no field.
type Param struct {
	// Name is also the parameter's key in a trace.
	Name  string
	index int
}

// Exists reports whether the entry point has the parameter.
func (p Param) Exists() bool { return p.Name != "" }

// In returns the parameter's value in a call. The parameter must exist.
func (p Param) In(call ur.Params) reflect.Value { return reflect.ValueOf(call).Elem().Field(p.index) }

// Operand is a parameter that stands for memory: a pointer, a slice, a struct that holds
// pointers, or the handle of a buffer or an image.
type Operand struct {
	Param
	Use Use
	// Size is the parameter that is the number of bytes used, or a slice of that length. A
	// call has none if it uses rows with gaps between them, or does not say how much it uses.
	Size        Param
	IsMemObject bool
}

// SizeIn returns the number of bytes of the operand that a call uses, and whether it says.
func (o Operand) SizeIn(call ur.Params) (size int, ok bool) {
	if !o.Size.Exists() {
		return 0, false
	}
	value := o.Size.In(call)
	if value.Kind() == reflect.Slice {
		return value.Len(), true
	}
	return int(value.Int()), true
}

// Pointers yields the pointers that the operand has in a call. A memory object has none.
func (o Operand) Pointers(call ur.Params) iter.Seq[ur.Ptr] {
	return func(yield func(ur.Ptr) bool) {
		switch field := o.In(call).Addr().Interface().(type) {
		case *ur.Ptr:
			yield(*field)
		case *[]byte:
			yield(ur.PtrTo(*field))
		case **ur.BufferProperties:
			if *field != nil {
				yield((*field).Host)
			}
		case *[]ur.CommandBufferUpdateKernelLaunchDesc:
			for _, update := range *field {
				for _, argument := range update.NewPointerArgList {
					if !yield(argument.NewPointerArg) {
						return
					}
				}
			}
		case *[]ur.KernelArgProperties:
			for _, argument := range *field {
				if argument.Type == ur.KernelArgTypePointer && !yield(argument.Value.Pointer) {
					return
				}
			}
		}
	}
}

// QueueOf returns the queue to which a call gives a command, or null.
func QueueOf(call ur.Params) ur.Queue {
	if queue := Of(call.Function()).Queue; queue.Exists() {
		return ur.Queue(queue.In(call).Uint())
	}
	return 0
}

// Blocks reports whether a call asks to return only once its command has run.
func Blocks(call ur.Params) bool {
	blocking := Of(call.Function()).Blocking
	return blocking.Exists() && blocking.In(call).Bool()
}

// Freed returns the pointer that a call frees, and whether it is a call that frees one.
func Freed(call ur.Params) (ur.Ptr, bool) {
	for _, o := range Of(call.Function()).Operands {
		if o.Use == Free {
			return reflect.TypeAssert[ur.Ptr](o.In(call))
		}
	}
	return ur.Ptr{}, false
}

// KeepsForLater reports whether a call leaves its operands with the kernel or the command
// buffer that it names, for commands that are enqueued later.
func (e *Effects) KeepsForLater() bool { return e.CommandBuffer.Exists() || e.Has(Bind) }

// UsesHostPointer reports whether the buffer or image that a call makes lives in the host
// memory that it is given.
func UsesHostPointer(call ur.Params) bool {
	flags := Of(call.Function()).keepsIf
	return flags.Exists() && ur.MemFlags(flags.In(call).Uint())&ur.MemFlagUseHostPointer != 0
}

// Reused is the value of an object that a call may put in an output although the caller owns it
// already, as a barrier does with a reusable event.
type Reused interface {
	// HandsBack reports whether that is so for a call of f, which then gives no new reference.
	HandsBack(f ur.Function) bool
}

// after returns the wait list that orders a free after its allocation, if that has an event.
func after(allocated *ur.Event) []ur.Event {
	if allocated == nil {
		return nil
	}
	return []ur.Event{*allocated}
}
