// Package cabi is the codec for calls that cross between C and Go. It needs no cgo and
// knows no entry point: each API has a generated binding that is made of its converters.
//
// The C arguments of a call are a frame: a struct with one word for each. For each frame
// and each C struct, a binding has one function that pairs its fields with Go's:
//
//	func convertQueueIndexProperties(x *cabi.Codec, c *cQueueIndexProperties, g *ur.QueueIndexProperties) {
//		cabi.Number(x, &c.computeIndex, &g.ComputeIndex)
//	}
//
// The [Codec] says which way the values flow, so that function serves both for a call that
// C makes and for one that Go makes.
package cabi

import (
	"cmp"
	"unsafe"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// Peer knows which value C has for each handle. Neither method sees a null handle.
type Peer interface {
	// Address returns C's value for a handle.
	Address(h handles.Handle, kind handles.Kind) (uintptr, error)
	// Handle is the reverse of Address. A new handle comes with a reference.
	Handle(address uintptr, kind handles.Kind, isNew bool) handles.Handle
}

// Driver is the peer of a call that Go makes.
type Driver interface {
	Peer
	// Keep is told of each pointer that the driver may use after the call has returned.
	Keep(ur.Ptr)
}

// Codec carries one call across the boundary, and its outputs back. The zero value
// serves a call from C whose handles are plain numbers.
type Codec struct {
	Peer Peer
	// Calling is set if Go makes the call. The peer is then a [Driver].
	Calling bool
	// Returning is set once the call has been made.
	Returning bool
	// Err is the first failure. The converters fail with UR's errors, which each front
	// turns into its own.
	Err error
	// Listed is the number of items that a driver has said an enumeration has.
	Listed int
	// Preview is nil unless the call is being shown to a hook.
	Preview *Preview
	// Unsized is the buffer into which that hook has put handles without stating their size.
	Unsized []byte

	// lent keeps alive, and on the heap, the Go memory that C is given for the call.
	lent []unsafe.Pointer
}

// Converter converts between a C value and a Go value, the way that x says.
type Converter[C, G any] func(x *Codec, c *C, g *G)

// ToGo reports whether values now flow from C to Go.
func (x *Codec) ToGo() bool { return x.Calling == x.Returning }

// Fail records err, unless it is nil or an earlier error is recorded.
func (x *Codec) Fail(err error) { x.Err = cmp.Or(x.Err, err) }

// FrameIn returns the frame that the words start with. It panics if they are too few.
func FrameIn[F any](words []uintptr) *F {
	var frame F
	needed := unsafe.Sizeof(frame) / unsafe.Sizeof(words[0])
	return (*F)(unsafe.Pointer(unsafe.SliceData(words[:needed:len(words)])))
}

// Lend returns a pointer to s that is good for as long as x is alive.
func Lend[T any](x *Codec, s []T) Ptr[T] {
	if len(s) == 0 {
		return 0
	}
	x.lent = append(x.lent, unsafe.Pointer(&s[0]))
	return Ptr[T](uintptr(unsafe.Pointer(&s[0])))
}

// keep tells a driver, if the call is made on one, that it may go on using p.
func (x *Codec) keep(p ur.Ptr) {
	if x.Calling {
		x.Peer.(Driver).Keep(p)
	}
}

// HandleToGo returns the handle that C's value stands for.
func (x *Codec) HandleToGo(c uintptr, kind handles.Kind, isNew bool) handles.Handle {
	if c == 0 {
		return 0
	}
	return x.Peer.Handle(c, kind, isNew)
}

// HandleToC returns C's value for a handle.
func (x *Codec) HandleToC(h handles.Handle, kind handles.Kind) uintptr {
	if h == 0 {
		return 0
	}
	c, err := x.Peer.Address(h, kind)
	x.Fail(err)
	return c
}
