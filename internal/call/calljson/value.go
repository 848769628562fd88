package calljson

import (
	"encoding"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// coder appends the JSON of a value of one type.
type coder func([]byte, reflect.Value) []byte

type kinded interface{ Kind() handles.Kind }

// AppendValue appends a value of any type that a call can hold.
func (e *Encoder) AppendValue(b []byte, v reflect.Value) []byte { return e.coderOf(v.Type())(b, v) }

func (e *Encoder) coderOf(t reflect.Type) coder {
	code := e.coders[t]
	if code == nil {
		if e.coders == nil {
			e.coders = map[reflect.Type]coder{}
		}
		code = e.newCoder(t)
		e.coders[t] = code
	}
	return code
}

func (e *Encoder) newCoder(t reflect.Type) coder {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[ur.Ptr]():
		return func(b []byte, v reflect.Value) []byte {
			ptr, _ := reflect.TypeAssert[ur.Ptr](v)
			return e.appendPtr(b, ptr)
		}
	case t == reflect.TypeFor[[]byte]():
		return func(b []byte, v reflect.Value) []byte { return e.appendBytes(b, v.Bytes(), true) }
	case kind == reflect.Uint64 && t.Implements(reflect.TypeFor[kinded]()):
		return e.appendHandle
	case kind == reflect.Uint32 && t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return enumCoder()
	case kind == reflect.Uintptr:
		return e.appendNative
	case kind == reflect.Slice, kind == reflect.Array:
		return listCoder(e.coderOf(t.Elem()))
	case kind == reflect.Pointer:
		return optionalCoder(e.coderOf(t.Elem()))
	case kind == reflect.Interface:
		return optionalCoder(e.appendExtension)
	case kind == reflect.Struct:
		return e.structCoder(t)
	}
	return appendScalar
}

func appendScalar(b []byte, v reflect.Value) []byte {
	switch {
	case v.CanInt():
		return strconv.AppendInt(b, v.Int(), 10)
	case v.CanUint():
		return strconv.AppendUint(b, v.Uint(), 10)
	case v.Kind() == reflect.Bool:
		return strconv.AppendBool(b, v.Bool())
	case v.Kind() == reflect.String:
		return gjson.AppendJSONString(b, v.String())
	case v.CanFloat():
		text := strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
		if math.IsInf(v.Float(), 0) || math.IsNaN(v.Float()) {
			text = strconv.Quote(text)
		}
		return append(b, text...)
	case v.IsZero():
		return append(b, "null"...)
	}
	return strconv.AppendQuote(b, v.Kind().String())
}

func enumCoder() coder {
	const maxKept = 1024
	names := map[uint64]string{}
	return func(b []byte, v reflect.Value) []byte {
		name, known := names[v.Uint()]
		if !known {
			text, _ := v.Interface().(encoding.TextMarshaler).MarshalText() // Those of package ur cannot fail.
			name = strconv.Quote(string(text))
			if len(names) < maxKept {
				names[v.Uint()] = name
			}
		}
		return append(b, name...)
	}
}

func listCoder(element coder) coder {
	return func(b []byte, v reflect.Value) []byte {
		b = append(b, '[')
		for i := range v.Len() {
			if i > 0 {
				b = append(b, ',')
			}
			b = element(b, v.Index(i))
		}
		return append(b, ']')
	}
}

func optionalCoder(element coder) coder {
	return func(b []byte, v reflect.Value) []byte {
		if v.IsNil() {
			return append(b, "null"...)
		}
		return element(b, v.Elem())
	}
}

func (e *Encoder) structCoder(t reflect.Type) coder {
	// A caller's own extension may refer to its type, so the members are planned late.
	var members []member
	return func(b []byte, v reflect.Value) []byte {
		if members == nil {
			for field := range t.Fields() {
				if field.IsExported() {
					members = append(members, newMember(field.Index[0], field.Name, e.coderOf(field.Type)))
				}
			}
		}
		return appendObject(b, members, v)
	}
}

// appendExtension writes a member of a chain under the name of its type.
func (e *Encoder) appendExtension(b []byte, v reflect.Value) []byte {
	t := v.Type()
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	b = append(gjson.AppendJSONString(append(b, '{'), t.Name()), ':')
	return append(e.AppendValue(b, v), '}')
}

func (e *Encoder) appendHandle(b []byte, v reflect.Value) []byte {
	h := handles.Handle(v.Uint())
	if h == 0 {
		return append(b, "null"...)
	}
	if recorded, isRenamed := e.renamed[h]; isRenamed {
		return gjson.AppendJSONString(b, recorded)
	}
	recent := &e.recent[(h.Serial()*8+uint64(h.Kind()))%uint64(len(e.recent))]
	if recent.handle != h {
		recent.handle, recent.name = h, h.String()
	}
	name := recent.name
	if strings.HasPrefix(name, "0x") {
		// A made-up handle is often an address.
		return e.appendNumbered(b, "made-up", uint64(h))
	}
	return append(append(append(b, '"'), name...), '"')
}

// appendNative names a native handle, which is an address on a real driver.
func (e *Encoder) appendNative(b []byte, v reflect.Value) []byte {
	if v.Uint() == 0 {
		return append(b, "null"...)
	}
	if a := e.memory.find(v.Uint()); a != nil {
		return e.appendPtr(b, ur.PtrAt(v.Uint()))
	}
	return e.appendNumbered(b, "native", v.Uint())
}

func (e *Encoder) appendNumbered(b []byte, kind string, value uint64) []byte {
	return append(append(append(b, '"'), e.memory.nameOpaque(kind, value)...), '"')
}
