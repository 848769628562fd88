package bridge

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/ur"
)

// Both ends are one version of urmock and know the types, so values carry none.
// Unlike gob and JSON, the encoding tells nil from empty, as UR does.

// ErrLocalMemory is the error of a call that hands a program the test's own memory.
var ErrLocalMemory = fmt.Errorf("a native program cannot reach the test's memory: %w", ur.ErrUnsupportedFeature)

var (
	errorType = reflect.TypeFor[error]()
	ptrType   = reflect.TypeFor[ur.Ptr]()
	bytesType = reflect.TypeFor[[]byte]()
)

// causes are the errors, beside results, that [errors.Is] finds after a crossing.
var causes = []error{handles.ErrNull, handles.ErrMadeUp, handles.ErrWrongKind, handles.ErrForeign, handles.ErrReleased}

// foreignError is an error from the other end.
type foreignError struct {
	text   string
	causes []error
}

func (e *foreignError) Error() string   { return e.text }
func (e *foreignError) Unwrap() []error { return e.causes }

type encoder struct {
	peer *peer
	data []byte
	err  error
}

func (e *encoder) number(n uint64) { e.data = binary.AppendUvarint(e.data, n) }

func (e *encoder) flag(set bool) bool {
	e.data = append(e.data, 0)
	if set {
		e.data[len(e.data)-1] = 1
	}
	return set
}

func (e *encoder) bytes(data []byte) {
	e.number(uint64(len(data)))
	e.data = append(e.data, data...)
}

func (e *encoder) values(values []reflect.Value) {
	for _, v := range values {
		e.value(v)
	}
}

func (e *encoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanUint():
		e.number(v.Uint())
	case v.CanInt():
		e.number(uint64(v.Int()))
	case v.CanFloat():
		e.number(math.Float64bits(v.Float()))
	case kind == reflect.Bool:
		e.flag(v.Bool())
	case kind == reflect.String:
		e.bytes([]byte(v.String()))
	case kind == reflect.Func:
		e.number(e.peer.export(v))
	case v.Type() == ptrType:
		e.ptr(v.Interface().(ur.Ptr))
	case kind == reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields allocates.
			e.value(v.Field(i))
		}
	case kind == reflect.Array:
		e.elements(v)
	case e.flag(!v.IsNil()):
		e.referent(v)
	}
}

func (e *encoder) elements(v reflect.Value) {
	for i := range v.Len() {
		e.value(v.Index(i))
	}
}

// referent encodes a slice, pointer or interface that is not nil.
func (e *encoder) referent(v reflect.Value) {
	switch {
	case v.Type() == bytesType:
		// It is for the machine to report a bad pointer of the program's.
		e.bytes(memory.ReadablePart(v.Bytes()))
	case v.Kind() == reflect.Slice:
		e.number(uint64(v.Len()))
		e.elements(v)
	case v.Kind() == reflect.Pointer:
		e.value(v.Elem())
	case v.Type() == errorType:
		err := v.Interface().(error)
		e.number(uint64(ur.ResultOf(err)))
		e.bytes([]byte(err.Error()))
		e.number(uint64(1 + slices.IndexFunc(causes, func(cause error) bool { return errors.Is(err, cause) })))
	default:
		known := slices.IndexFunc(ur.NewExtensions(), func(x ur.Extension) bool { return reflect.TypeOf(x) == v.Elem().Type() })
		if known < 0 {
			e.err = fmt.Errorf("a native program knows no %v: %w", v.Elem().Type(), ur.ErrUnsupportedFeature)
			return
		}
		e.number(uint64(known))
		e.value(v.Elem())
	}
}

func (e *encoder) ptr(p ur.Ptr) {
	if _, _, isHere := p.Host(); isHere && e.peer.side == testSide {
		e.err = ErrLocalMemory
	}
	e.flag(p != ur.PtrAt(p.Addr()))
	e.number(p.Addr())
}

// decoder is the reverse of encoder. It sets values to memory of their own.
type decoder struct {
	peer *peer
	data []byte
}

func (d *decoder) number() uint64 {
	n, size := binary.Uvarint(d.data)
	d.data = d.data[size:]
	return n
}

func (d *decoder) flag() bool { return d.number() != 0 }

func (d *decoder) bytes() []byte {
	length := d.number()
	data := d.data[:length]
	d.data = d.data[length:]
	return data
}

func (d *decoder) values(values []reflect.Value) {
	for _, v := range values {
		d.value(v)
	}
}

func (d *decoder) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanUint():
		v.SetUint(d.number())
	case v.CanInt():
		v.SetInt(int64(d.number()))
	case v.CanFloat():
		v.SetFloat(math.Float64frombits(d.number()))
	case kind == reflect.Bool:
		v.SetBool(d.flag())
	case kind == reflect.String:
		v.SetString(string(d.bytes()))
	case kind == reflect.Func:
		v.Set(d.peer.resolve(d.number(), v.Type()))
	case v.Type() == ptrType:
		d.ptr(v.Addr().Interface().(*ur.Ptr))
	case kind == reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields allocates.
			d.value(v.Field(i))
		}
	case kind == reflect.Array:
		d.elements(v)
	case d.flag():
		d.referent(v)
	default:
		v.SetZero()
	}
}

func (d *decoder) elements(v reflect.Value) {
	for i := range v.Len() {
		d.value(v.Index(i))
	}
}

func (d *decoder) referent(v reflect.Value) {
	switch {
	case v.Type() == bytesType:
		v.SetBytes(slices.Clone(d.bytes()))
	case v.Kind() == reflect.Slice:
		length := int(d.number())
		v.Set(reflect.MakeSlice(v.Type(), length, length))
		d.elements(v)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		d.value(v.Elem())
	case v.Type() == errorType:
		v.Set(reflect.ValueOf(d.error()))
	default:
		extension := reflect.New(reflect.TypeOf(ur.NewExtensions()[d.number()])).Elem()
		d.value(extension)
		v.Set(extension)
	}
}

func (d *decoder) error() error {
	result, text, cause := ur.Result(d.number()), string(d.bytes()), d.number()
	switch {
	case cause > 0:
		return &foreignError{text, []error{result, causes[cause-1]}}
	case text != result.Error():
		return &foreignError{text, []error{result}}
	}
	return result
}

func (d *decoder) ptr(p *ur.Ptr) {
	switch isHost, address := d.flag(), d.number(); {
	case !isHost:
		*p = ur.PtrAt(address)
	case d.peer.side == testSide:
		*p = ur.PtrElsewhere(address)
	case address != p.Addr():
		// One that has not moved keeps its bounds.
		*p = ur.PtrFromC(address)
	}
}
