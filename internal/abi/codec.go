// Package abi is the boundary between [ur.API] and UR's C interface, in both
// directions. A [Server] answers calls that C code makes; [Call] makes one on a
// C driver. It needs no cgo.
//
// The C arguments of a call are a frame: one word for each, and three for a
// rectangle. Each frame and struct has one generated function that pairs its C
// fields with the Go ones, and a codec says which way the values flow.
package abi

import (
	"cmp"
	"unsafe"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/ur"
)

// word is a C argument, handle or void pointer.
type word = uintptr

// ptr is a C pointer. It is a number, because a bad one must not reach Go's collector.
type ptr[T any] uintptr

// at returns what p points to. Using that may fault, which [Guard] catches.
func (p ptr[T]) at() *T {
	// The fault for a device address would not say which address it was.
	if memory.IsDeviceAddress(uint64(p)) {
		panic(badPointer(p))
	}
	return &p.slice(1)[0]
}

func (p ptr[T]) slice(length int) []T {
	var element T
	data, _, ok := ur.PtrFromC(uint64(p)).Spanning(length * int(unsafe.Sizeof(element))).Host()
	if !ok {
		panic(badPointer(p))
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), length)
}

// frame is the C arguments of one entry point.
type frame interface {
	// check makes those of the specification's checks that only C can fail.
	check() error
	convert(x *codec, p ur.Params)
}

type unchecked struct{}

func (unchecked) check() error { return nil }

// codec carries one call across the boundary, and its outputs back. It has either
// a server or a driver.
type codec struct {
	server *Server
	driver Driver

	// returning is set once the call has been made.
	returning bool
	err       error
	// lent keeps alive, and on the heap, the Go memory that C is given for the call.
	lent []unsafe.Pointer
	// listed is the number of handles that an enumeration on a driver has found.
	listed int
}

// converter converts between a C value and a Go value, the way that x says.
type converter[C, G any] func(x *codec, c *C, g *G)

// toGo reports whether values now flow from C to Go.
func (x *codec) toGo() bool { return (x.server != nil) != x.returning }

func (x *codec) fail(err error) { x.err = cmp.Or(x.err, err) }

// lend returns a pointer to s that is good until the call returns.
func lend[T any](x *codec, s []T) ptr[T] {
	if len(s) == 0 {
		return 0
	}
	x.lent = append(x.lent, unsafe.Pointer(&s[0]))
	return ptr[T](uintptr(unsafe.Pointer(&s[0])))
}

func (x *codec) handleToGo(c word, kind handles.Kind, isNew bool) handles.Handle {
	switch {
	case c == 0:
		return 0
	case x.server != nil:
		return x.server.Handles.Handle(c)
	}
	return x.driver.Handle(c, kind, isNew)
}

func (x *codec) handleToC(h handles.Handle, kind handles.Kind) word {
	switch {
	case h == 0:
		return 0
	case x.server != nil:
		return x.server.Handles.Address(h)
	}
	c, err := x.driver.Address(h, kind)
	x.fail(err)
	return c
}

// hasOutputs reports whether a call that ended with err wrote its outputs. A link
// that fails may still give a program, which holds the log.
func hasOutputs(f ur.Function, err error) bool {
	return err == nil || f == ur.FunctionProgramLink || f == ur.FunctionProgramLinkExp
}
