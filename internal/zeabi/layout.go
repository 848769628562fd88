package zeabi

import (
	"iter"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/ur"
)

// A struct of package ze has the fields of its C namesake, so C's layout follows from
// the Go type. A string is an array of the size in its tag, or else a pointer.

const (
	wordSize = 8
	// headerSize is that of stype and pNext, which belong to the caller.
	headerSize = 2 * wordSize
)

func hasHeader(t reflect.Type) bool {
	name := t.Name()
	return strings.HasSuffix(name, "Desc") || strings.HasSuffix(name, "Properties") || strings.HasSuffix(name, "State")
}

func roundUp(n, align uintptr) uintptr { return (n + align - 1) &^ (align - 1) }

// measure returns the size and alignment in C of a type with that tag.
func measure(t reflect.Type, tag reflect.StructTag) (size, align uintptr) {
	switch {
	case t.Kind() == reflect.String && tag != "":
		length, _ := strconv.Atoi(tag.Get("c"))
		return uintptr(length), 1
	case t.Kind() == reflect.String:
		return wordSize, wordSize
	case t.Kind() != reflect.Struct:
		return t.Size(), uintptr(t.Align())
	}
	if align = 1; hasHeader(t) {
		align = wordSize
	}
	for field, offset := range fields(t) {
		fieldSize, fieldAlign := measure(field.Type, field.Tag)
		size, align = offset+fieldSize, max(align, fieldAlign)
	}
	return roundUp(size, align), align
}

// fields yields a struct's fields with their offsets in C.
func fields(t reflect.Type) iter.Seq2[reflect.StructField, uintptr] {
	return func(yield func(reflect.StructField, uintptr) bool) {
		var end uintptr
		if hasHeader(t) {
			end = headerSize
		}
		for field := range t.Fields() {
			size, align := measure(field.Type, field.Tag)
			offset := roundUp(end, align)
			if end = offset + size; !yield(field, offset) {
				return
			}
		}
	}
}

// piece is a number, an array of numbers, a string or a pointer within a value.
type piece struct {
	inGo, inC, size uintptr
	form            form
}

type form uint8

const (
	sameBytes form = iota
	// characters is a string that C has in an array, and text one that it points to.
	characters
	text
	pointer
	// truth is a bool, which in C may be any byte.
	truth
)

// piecesOf returns the pieces of a type with that tag.
func piecesOf(t reflect.Type, tag reflect.StructTag) (pieces []piece) {
	size, _ := measure(t, tag)
	switch {
	case t == reflect.TypeFor[ur.Ptr]():
		return []piece{{form: pointer}}
	case t.Kind() == reflect.String && tag != "":
		return []piece{{size: size, form: characters}}
	case t.Kind() == reflect.String:
		return []piece{{form: text}}
	case t.Kind() == reflect.Bool:
		return []piece{{size: size, form: truth}}
	case t.Kind() != reflect.Struct:
		return []piece{{size: size}}
	}
	for field, offset := range fields(t) {
		for _, p := range piecesOf(field.Type, field.Tag) {
			pieces = append(pieces, piece{field.Offset + p.inGo, offset + p.inC, p.size, p.form})
		}
	}
	return pieces
}

// layoutOf is piecesOf, which is worked out once for each type.
func layoutOf[T any](s *Server) []piece {
	t := reflect.TypeFor[T]()
	pieces, ok := s.layouts.Load(t)
	if !ok {
		pieces, _ = s.layouts.LoadOrStore(t, piecesOf(t, ""))
	}
	return pieces.([]piece)
}

// read returns a copy of the descriptor at address, or nil for the null pointer.
func read[T any](c *call, address uintptr) *T {
	if address == 0 {
		return nil
	}
	value := new(T)
	for _, p := range layoutOf[T](c.Server) {
		switch to := unsafe.Add(unsafe.Pointer(value), p.inGo); p.form {
		case text:
			*(*string)(to) = c.text(*cabi.At[uintptr](address + p.inC))
		case truth:
			*(*bool)(to) = *cabi.At[byte](address + p.inC) != 0
		default:
			copy(unsafe.Slice((*byte)(to), p.size), cabi.Slice[byte](address+p.inC, int(p.size)))
		}
	}
	return value
}

// put writes a value, unless the pointer is null.
func put[T any](c *call, address uintptr, value T) {
	if address == 0 {
		return
	}
	for _, p := range layoutOf[T](c.Server) {
		switch from, to := unsafe.Add(unsafe.Pointer(&value), p.inGo), address+p.inC; p.form {
		case sameBytes, truth:
			copy(cabi.Slice[byte](to, int(p.size)), unsafe.Slice((*byte)(from), p.size))
		case characters:
			room := cabi.Slice[byte](to, int(p.size))
			clear(room[copy(room[:p.size-1], *(*string)(from)):])
		case text:
			*cabi.At[uintptr](to) = cabi.Intern(*(*string)(from))
		case pointer:
			*cabi.At[uint64](to) = (*ur.Ptr)(from).Addr()
		}
	}
}
