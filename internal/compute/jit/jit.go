// Package jit compiles straight-line calculations on a register file into x86-64 code with
// AVX-512. It only accelerates: packages alu and clstd define each operation, and the code here
// gives the same bits or declines.
//
// A [Builder] describes one routine, which loads registers, applies operations and stores
// results. The routine works through the lanes in chunks of [ChunkLanes], with its temporaries
// in the processor's registers. If an active lane has an operand that the code does not handle,
// such as a divisor of zero, the routine leaves that whole chunk untouched for the caller.
//
// Operations are written as methods on vectors (basic.go and its neighbours), which add machine
// instructions to a graph. Equal instructions are merged, unused ones are dropped, and those that
// do not depend on the lane are moved before the loop (routine.go). The same operations serve a
// single lane, whose routines have no loop and jump to one another (lone.go). They also make
// the loads and stores that the checker has allowed beforehand (access.go).
//
// The one freedom that the code has is which NaN comes out when an addition or a multiplication
// meets two. That is unspecified in Go as well.
package jit

import (
	"encoding/binary"
	"runtime"
	"unsafe"

	"github.com/urmock/urmock/internal/compute/pattern"
)

// ChunkLanes is how many lanes a routine handles at once. It reads whole chunks, so the
// register file must extend that far beyond the start of the last chunk of any row.
const ChunkLanes = 16

// Code is a set of routines. Its machine code is freed when it becomes unreachable.
type Code struct {
	assembler assembler
	pool      pool
	spills    int
	segments  map[int]*label // by step

	text, constants uintptr
}

// Routine identifies a routine within its [Code].
type Routine uint32

// Begin starts the description of a routine.
func (c *Code) Begin() *Builder {
	if c.pool.offsets == nil {
		c.pool.offsets = map[contents]int32{}
	}
	return &Builder{graph: graph{nodes: make([]node, 1, 32), numbers: map[node]id{}, pool: &c.pool}}
}

// Add compiles a routine.
func (c *Code) Add(b *Builder) Routine {
	start := len(c.assembler.text)
	b.writeOutputs()
	c.spills = max(c.spills, b.assemble(&c.assembler))
	c.assembler.align()
	return Routine(start)
}

// Seal makes the routines ready to run, after which none can be added. It fails unless machine
// code is [Available] and the system grants executable memory.
func (c *Code) Seal() error {
	c.assembler.align()
	image := c.assembler.text
	for _, vector := range c.pool.vectors {
		for _, word := range vector {
			image = binary.LittleEndian.AppendUint64(image, word)
		}
	}
	mapped, err := mapExecutable(image)
	if err != nil {
		return err
	}
	runtime.AddCleanup(c, unmap, mapped)
	c.text = uintptr(unsafe.Pointer(unsafe.SliceData(mapped)))
	c.constants = c.text + uintptr(len(c.assembler.text))
	c.assembler, c.pool, c.segments = assembler{}, pool{}, nil
	return nil
}

// Status says how much of its work a routine did.
type Status uint8

// Unless a routine is Done, it has stored no uniform result.
const (
	Done    Status = iota
	Partly         // it did nothing for the lanes that it added to [Frame.Left]
	Refused        // it did nothing
)

// Frame is what one goroutine needs to call the routines of a [Code]. Each set of lanes has a bit
// for each, starting with the lowest bit of its first word.
type Frame struct {
	// Active points to the lanes to work on. A routine adds lanes to Taken and Left.
	Active, Taken, Left *uint64
	// Windows points to the first of those that [Access.Window] counts.
	Windows *pattern.Window

	file, spills    *uint64
	text, constants uintptr
	code            *Code // keeps the machine code mapped
	status          Status
}

// NewFrame returns a frame for a register file.
func (c *Code) NewFrame(file []uint64) *Frame {
	return &Frame{file: &file[0], spills: &Aligned(8*c.spills + 1)[0], text: c.text, constants: c.constants, code: c}
}

// Run calls a routine for the active lanes, which must all lie between first and last inclusive.
// The status is Partly if the caller has left some lanes out already, and otherwise Done.
func (f *Frame) Run(r Routine, first, last int, status Status) Status {
	f.status = status
	call(f, r, uint(first)/ChunkLanes, uint(last)/ChunkLanes+1)
	return f.status
}

// Aligned returns n words that start on a cache line, where vectors are fastest to access.
func Aligned(n int) []uint64 {
	words := make([]uint64, n+vectorBytes/8-1)
	return words[-uintptr(unsafe.Pointer(&words[0]))%vectorBytes/8:][:n]
}
