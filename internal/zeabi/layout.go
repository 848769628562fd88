package zeabi

import (
	"iter"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"github.com/urmock/urmock/internal/abi"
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

// view returns the memory at address as a value whose layout is the same in Go and C.
func view(t reflect.Type, address uintptr) reflect.Value {
	return reflect.NewAt(t, unsafe.Pointer(abi.At[byte](address))).Elem()
}

// load fills in a struct that has no struct or array of characters in it.
func (c *call) load(into reflect.Value, address uintptr) {
	for field, offset := range fields(into.Type()) {
		if value := into.FieldByIndex(field.Index); value.Kind() == reflect.String {
			value.SetString(c.text(*abi.At[uintptr](address + offset)))
		} else {
			value.Set(view(field.Type, address+offset))
		}
	}
}

func (c *call) store(address uintptr, value reflect.Value, tag reflect.StructTag) {
	switch t := value.Type(); {
	case t == reflect.TypeFor[ur.Ptr]():
		*abi.At[uint64](address) = value.Interface().(ur.Ptr).Addr()
	case t.Kind() == reflect.String && tag != "":
		size, _ := measure(t, tag)
		text := abi.Slice[byte](address, int(size))
		clear(text[copy(text[:size-1], value.String()):])
	case t.Kind() == reflect.String:
		*abi.At[uintptr](address) = c.strings.Intern(value.String())
	case t.Kind() == reflect.Struct:
		for field, offset := range fields(t) {
			c.store(address+offset, value.FieldByIndex(field.Index), field.Tag)
		}
	default:
		view(t, address).Set(value)
	}
}
