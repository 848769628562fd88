package ur

import (
	"fmt"
	"unsafe"
)

// Ptr is a void pointer. It points to device memory, which the host cannot
// touch, or into a range of host memory, which it keeps alive and whose bounds it
// knows. The zero Ptr is null.
//
// Two Ptrs to one place are equal if they were derived from the same one. Compare
// [Ptr.Addr] otherwise.
type Ptr struct {
	// host is the start of the host range, of length size, or nil.
	host *byte
	size int
	// offset is the distance from host, which for a nil host is the address.
	offset uint64
	// watcher is nil unless it came from [Ptr.Watched].
	watcher *func()
}

// PtrTo returns a pointer to the elements of s, which must hold no Go pointers.
// A nil slice gives the null pointer.
func PtrTo[T any](s []T) Ptr {
	data := Bytes(s)
	return Ptr{host: unsafe.SliceData(data), size: len(data)}
}

// PtrAt returns a pointer that is only an address, as those to device memory are.
func PtrAt(addr uint64) Ptr { return Ptr{offset: addr} }

// PtrFromC returns a pointer that C code gave, to host memory of unknown extent.
// [Ptr.Spanning] gives it one.
func PtrFromC(addr uint64) Ptr { return Ptr{size: unknownSize, offset: addr} }

// PtrElsewhere returns a pointer to the host memory of another process, such as a
// native program whose call a hook is looking at. It cannot be followed.
func PtrElsewhere(addr uint64) Ptr { return Ptr{size: elsewhere, offset: addr} }

// The sizes that mark a pointer with no host range.
const (
	unknownSize = -1
	elsewhere   = -2
)

// Spanning takes the word of C code that a pointer from [PtrFromC] has size bytes
// behind it. It returns any other pointer as it is, and so one to the first page.
func (p Ptr) Spanning(size int) Ptr {
	const firstPage, lastAddress = 1 << 12, 1<<63 - 1
	if p.size != unknownSize || p.offset < firstPage || p.offset > lastAddress || uint(size) > lastAddress {
		return p
	}
	return Ptr{host: *(**byte)(unsafe.Pointer(&p.offset)), size: size}
}

// Watched returns p, but [Slice] of it or of a pointer derived from it first calls
// watcher. That is how a back end learns of the use of memory that it has freed.
func (p Ptr) Watched(watcher func()) Ptr {
	p.watcher = &watcher
	return p
}

// Addr returns the address, as a kernel sees it.
func (p Ptr) Addr() uint64 { return uint64(uintptr(unsafe.Pointer(p.host))) + p.offset }

// IsNil reports whether p is the null pointer.
func (p Ptr) IsNil() bool { return p.Addr() == 0 }

// Add returns p moved by n bytes. It may leave its range; using it there is the fault.
func (p Ptr) Add(n int) Ptr {
	p.offset += uint64(n)
	return p
}

// Host returns the range of host memory that p was derived from, and the offset
// of p from its start. It reports false if p is only an address.
func (p Ptr) Host() (whole []byte, offset int, ok bool) {
	if p.host == nil {
		return nil, 0, false
	}
	return unsafe.Slice(p.host, p.size), int(p.offset), true
}

// String returns a device address in hexadecimal. It gives no host address, as
// those differ from run to run.
func (p Ptr) String() string {
	whole, offset, isHost := p.Host()
	switch {
	case p.IsNil():
		return "null"
	case p.size < 0:
		return "host"
	case !isHost:
		return fmt.Sprintf("%#x", p.offset)
	case offset == 0:
		return fmt.Sprintf("host[%d]", len(whole))
	}
	return fmt.Sprintf("host[%d]%+d", len(whole), offset)
}

// Slice returns the n values of type T at p, such as those of a host or shared
// allocation. T must hold no Go pointers. Like a real program, it crashes, here
// with a panic, if p is device memory or the values do not fit its range.
func Slice[T any](p Ptr, n int) []T {
	var element T
	size := int(unsafe.Sizeof(element))
	whole, offset, isHost := p.Spanning(n * size).Host()
	switch {
	case n == 0:
		return []T{}
	case p.size == elsewhere:
		panic("ur.Slice: the memory is in another process; read USM with the mock's Inspect().ReadUSM")
	case !isHost:
		panic(fmt.Sprintf("ur.Slice: %v is not host memory; copy device memory to the host to see it", p))
	case n < 0 || offset < 0 || offset >= len(whole) || size > 0 && n > (len(whole)-offset)/size:
		panic(fmt.Sprintf("ur.Slice: %d values of type %T at %v are out of bounds", n, element, p))
	case p.watcher != nil:
		(*p.watcher)()
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&whole[offset])), n)
}

// Bytes returns the memory of s, not a copy. T must hold no Go pointers.
func Bytes[T any](s []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(element)))
}

// BytesOf returns the bytes of v, for a kernel argument or a fill pattern.
func BytesOf[T any](v T) []byte { return Bytes([]T{v}) }
