package info

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/urmock/urmock/ur"
)

// Encode returns the bytes that C would hold for value, which must have the type
// of some key's answer.
func Encode(value any) []byte {
	switch value := value.(type) {
	case string:
		return append([]byte(value), 0)
	case []ur.DevicePartitionProperty:
		words := make([][2]uint32, len(value))
		for i, property := range value {
			words[i] = [2]uint32{uint32(property.Type), *selected(&property)}
		}
		return ur.Bytes(words)
	case ur.PhysicalMemProperties:
		return extensible(&value, ur.BytesOf(value.Flags))
	case ur.CommandBufferDesc:
		return extensible(&value, ur.Bytes([]bool{value.IsUpdatable, value.IsInOrder, value.EnableProfiling}))
	}
	v := reflect.ValueOf(value)
	if v.Kind() != reflect.Slice {
		addressable := reflect.New(v.Type()).Elem()
		addressable.Set(v)
		return memoryOf(addressable)
	}
	return bytes.Clone(memoryOf(v))
}

// Decode is the reverse of [Encode]. Into points to a value of the answer's type.
func Decode(data []byte, into any) error {
	switch into := into.(type) {
	case *string:
		text, _, _ := bytes.Cut(data, []byte{0})
		*into = string(text)
		return nil
	case *bool:
		// Go leaves a bool undefined that holds anything but 0 or 1.
		var b byte
		err := Decode(data, &b)
		*into = b != 0
		return err
	case *[]ur.DevicePartitionProperty:
		var words [][2]uint32
		err := Decode(data, &words)
		*into = make([]ur.DevicePartitionProperty, len(words))
		for i, word := range words {
			(*into)[i].Type = ur.DevicePartition(word[0])
			*selected(&(*into)[i]) = word[1]
		}
		return err
	case *ur.PhysicalMemProperties:
		var c cStruct
		err := Decode(data, &c)
		*into = ur.PhysicalMemProperties{Flags: ur.PhysicalMemFlags(binary.NativeEndian.Uint32(c.body[:]))}
		return err
	case *ur.CommandBufferDesc:
		var c cStruct
		err := Decode(data, &c)
		*into = ur.CommandBufferDesc{IsUpdatable: c.body[0] != 0, IsInOrder: c.body[1] != 0, EnableProfiling: c.body[2] != 0}
		return err
	}
	v := reflect.ValueOf(into).Elem()
	if v.Kind() == reflect.Slice {
		length := len(data) / int(v.Type().Elem().Size())
		v.Set(reflect.MakeSlice(v.Type(), length, length))
	}
	if memory := memoryOf(v); copy(memory, data) != len(data) || len(memory) != len(data) {
		return fmt.Errorf("%d bytes do not make a %v: %w", len(data), v.Type(), ur.ErrInvalidSize)
	}
	return nil
}

// decode is [Decode] for an answer of a known type. It copies those that [put] does.
func decode[T any](data []byte) (value T, err error) {
	_, isBool := any((*T)(nil)).(*bool)
	if size := int(unsafe.Sizeof(value)); (size <= 8 || isArray[T]()) && len(data) == size && (!isBool || data[0] <= 1) {
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&value)), size), data)
		return value, nil
	}
	decoded := new(T)
	err = Decode(data, decoded)
	return *decoded, err
}

// cStruct is the layout of the two answers that are structs with an stype.
type cStruct struct {
	stype uint64
	_     uint64 // pNext
	body  [8]byte
}

func extensible(value ur.Extension, body []byte) []byte {
	c := cStruct{stype: uint64(value.StructureType())}
	copy(c.body[:], body)
	return ur.BytesOf(c)
}

// selected returns the member of the property's union that its type selects.
func selected(property *ur.DevicePartitionProperty) *uint32 {
	switch property.Type {
	case ur.DevicePartitionEqually:
		return &property.Value.Equally
	case ur.DevicePartitionByAffinityDomain:
		return (*uint32)(&property.Value.AffinityDomain)
	default:
		return &property.Value.Count
	}
}

// memoryOf returns the bytes of a slice's elements, or of an addressable value.
// Apart from the types that Encode singles out, Go lays answers out as C does.
func memoryOf(v reflect.Value) []byte {
	if v.Kind() == reflect.Slice {
		return unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size()))
	}
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}

func isArray[T any]() bool { return reflect.TypeFor[T]().Kind() == reflect.Array }

// put is [ur.PutAnswer] for a value. C holds an array as Go does, and likewise a number, bool,
// enum or handle, which are the answers that fit a word. Those need neither reflection nor a copy.
func put[T any](dst []byte, value T) (int, error) {
	size := int(unsafe.Sizeof(value))
	switch {
	case size > 8 && !isArray[T]():
		return ur.PutAnswer(dst, Encode(value))
	case len(dst) >= size:
		*(*T)(unsafe.Pointer(unsafe.SliceData(dst))) = value
	case dst != nil:
		return 0, ur.ErrInvalidSize
	}
	return size, nil
}
