// Package handles allocates the dummy handles that stand for a driver's objects.
//
// A [Table] hands out typed, reference-counted handles and can tell, for any
// value, whether it is live, null, of another kind, from another table or
// already released. Values are deterministic: the second context of every table
// prints as context#2. A released value does not come back unless
// [Table.ReuseValues] asks for it.
//
// Tests use [Table.New], [Table.Retain] and [Table.Release]. A back end embeds
// an [Object] in its own state and registers it with [Table.Add].
package handles

import (
	"fmt"
	"slices"
	"strconv"
)

// Handle names an object. It holds a tag for its table, a kind and a serial
// number. Zero is the null handle.
type Handle uint64

const (
	serialBits = 36
	kindBits   = 5
	tagBits    = 64 - kindBits - serialBits
)

func makeHandle(tag uint32, kind Kind, serial uint64) Handle {
	return Handle(tag)<<(kindBits+serialBits) | Handle(kind)<<serialBits | Handle(serial)
}

func (h Handle) tag() uint32 { return uint32(h >> (kindBits + serialBits)) }

// Kind returns the kind of object that h was made for.
func (h Handle) Kind() Kind { return Kind(h>>serialBits) & (1<<kindBits - 1) }

// Serial returns the position of h among its table's handles of that kind, from 1.
func (h Handle) Serial() uint64 { return uint64(h) & (1<<serialBits - 1) }

// wellFormed reports whether some table could have made h.
func (h Handle) wellFormed() bool {
	return h.tag()>>prefixShift == tagPrefix && h.Kind() != 0 && h.Kind() < numKinds && h.Serial() != 0
}

// IsMadeUp reports whether h is neither null nor in the form of a table's handles, as is so of
// any address and any small number. Its kind and serial then mean nothing.
func (h Handle) IsMadeUp() bool { return h != 0 && !h.wellFormed() }

// IsDummy reports whether h was made by [Table.New] or by the dummy back end.
func (h Handle) IsDummy() bool { return h.wellFormed() && h.tag()&dummyTag != 0 }

// String returns a name such as "context#2". It leaves the table's tag out, so
// that equal runs print alike.
func (h Handle) String() string {
	switch {
	case h == 0:
		return "null"
	case !h.wellFormed():
		return fmt.Sprintf("%#x", uint64(h))
	}
	return h.Kind().String() + "#" + strconv.FormatUint(h.Serial(), 10)
}

// Kind is the type of object that a handle names.
type Kind uint8

// The kinds of object. USM and VirtualMem stand for allocations, which callers
// know by address. Those from CommandList to BuildLog are Level Zero's. ImageMem and Image are
// the memory and the handle of a bindless image, which callers know by plain numbers.
const (
	Adapter Kind = iota + 1
	Platform
	Device
	Context
	Queue
	Event
	Mem
	Sampler
	Program
	Kernel
	USM
	USMPool
	PhysicalMem
	VirtualMem
	CommandBuffer
	CommandBufferCommand
	ExternalMem
	ExternalSemaphore
	CommandList
	EventPool
	PoolEvent
	Fence
	BuildLog
	Graph
	ExecutableGraph
	ImageMem
	Image
	numKinds
)

var kindNames = [numKinds]string{
	Adapter:              "adapter",
	Platform:             "platform",
	Device:               "device",
	Context:              "context",
	Queue:                "queue",
	Event:                "event",
	Mem:                  "mem",
	Sampler:              "sampler",
	Program:              "program",
	Kernel:               "kernel",
	USM:                  "usm",
	USMPool:              "usm-pool",
	PhysicalMem:          "physical-mem",
	VirtualMem:           "virtual-mem",
	CommandBuffer:        "command-buffer",
	CommandBufferCommand: "buffered-command",
	ExternalMem:          "external-mem",
	ExternalSemaphore:    "external-semaphore",
	CommandList:          "command-list",
	EventPool:            "event-pool",
	PoolEvent:            "pool-event",
	Fence:                "fence",
	BuildLog:             "build-log",
	Graph:                "graph",
	ExecutableGraph:      "executable-graph",
	ImageMem:             "image-mem",
	Image:                "image",
}

// String returns the word that starts the names of handles of this kind.
func (k Kind) String() string {
	if k == 0 || k >= numKinds {
		return "kind(" + strconv.Itoa(int(k)) + ")"
	}
	return kindNames[k]
}

// ParseKind is the inverse of [Kind.String].
func ParseKind(name string) (Kind, error) {
	if i := slices.Index(kindNames[:], name); i > 0 {
		return Kind(i), nil
	}
	return 0, fmt.Errorf("%.40q is no kind of handle", name)
}
