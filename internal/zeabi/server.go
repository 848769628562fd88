// Package zeabi turns the C calls of a Level Zero loader into calls on a [ze.API].
//
// A handle in C is the Go handle's own value, since the loader never looks inside one.
package zeabi

import (
	"reflect"
	"strings"
	"sync"
	"unsafe"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/internal/front"
)

// Server answers the calls of C code. It is safe for concurrent use.
type Server struct {
	API    ze.API
	Report func(finding.Finding)

	// layouts has the pieces of each type that has crossed.
	layouts sync.Map
}

// entry is an entry point, whose parameters C passes as so many words.
type entry struct {
	name  string
	words int
	serve func(c *call, words []uintptr) error
}

func (e *entry) String() string { return e.name }

// Releases returns the numbers of the entry points that destroy an object or free memory.
func Releases() (numbers []int) {
	for number, e := range entries {
		if strings.HasSuffix(e.name, "Destroy") || strings.HasPrefix(e.name, "zeMemFree") {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// Serve makes the call to the numbered entry point whose words lie at frame.
func (s *Server) Serve(number uint32, frame unsafe.Pointer) ze.Result {
	e := &entries[number]
	return ze.ResultOf(cabi.Guard(e, s.Report, func() error {
		return e.serve(&call{Server: s}, unsafe.Slice((*uintptr)(frame), e.words))
	}))
}

// call is a call in progress.
type call struct {
	*Server
	// err is set if C's arguments cannot be converted.
	err error
}

func (c *call) require(pointer uintptr) {
	if pointer == 0 {
		c.err = ze.ErrInvalidNullPointer
	}
}

func (c *call) text(address uintptr) string {
	c.require(address)
	return cabi.String(address)
}

// array returns a copy of an array of words, whose count has 32 bits.
func array[T ~uint64 | ~int](c *call, count, address uintptr) []T {
	if uint32(count) > 0 && address == 0 {
		c.err = ze.ErrInvalidSize
	}
	return front.Copy(cabi.Slice[T](address, int(uint32(count))))
}

// putList follows the protocol for arrays: a count of zero, or no array, asks how many there are.
func putList[T any](c *call, countAddress, address uintptr, values []T) {
	count := cabi.At[uint32](countAddress)
	if *count == 0 || address == 0 {
		*count = uint32(len(values))
		return
	}
	*count = min(*count, uint32(len(values)))
	stride, _ := measure(reflect.TypeFor[T](), "")
	for i, value := range values[:*count] {
		put(c, address+uintptr(i)*stride, value)
	}
}

// putBytes follows the protocol for bytes, and returns those that it wrote. A size of
// zero, or no array, asks how many there are.
func putBytes(sizeAddress, address uintptr, data []byte) (written []byte) {
	size := cabi.At[uint64](sizeAddress)
	if *size == 0 || address == 0 {
		*size = uint64(len(data))
		return nil
	}
	*size = min(*size, uint64(len(data)))
	written = cabi.Slice[byte](address, int(*size))
	copy(written, data)
	return written
}

// putText is putBytes for a string, which ends in a null even if it is cut short.
func putText(sizeAddress, address uintptr, text string) {
	if written := putBytes(sizeAddress, address, append([]byte(text), 0)); len(written) > 0 {
		written[len(written)-1] = 0
	}
}
