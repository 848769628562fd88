package callbacks

import (
	"reflect"
	"unsafe"
)

// Clone returns a deep copy of a call's parameters, for a hook that wants to keep
// them: their slices and pointers are the caller's, who may reuse them. Functions
// and unexported fields are shared.
//
// If params has a method Pending() []byte, that slice is still being filled, and
// its copy holds zeros.
func Clone[P any](params P) P {
	c := cloner{copies: map[any]reflect.Value{}}
	if call, ok := any(params).(interface{ Pending() []byte }); ok {
		c.pending = reflect.ValueOf(call.Pending()).UnsafePointer()
	}
	c.unshare(reflect.ValueOf(&params).Elem())
	return params
}

type cloner struct {
	// copies maps the pointers being followed to their copies, so that a chain that
	// loops is copied as a loop.
	copies  map[any]reflect.Value
	pending unsafe.Pointer
}

// unshare gives v, which can be set, its own copy of all that it points to.
func (c cloner) unshare(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Slice:
		if !v.IsNil() {
			v.Set(c.copyOf(v))
		}
	case reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Value.Fields also describes each, which costs more than the copy.
			if field := v.Field(i); field.CanSet() {
				c.unshare(field)
			}
		}
	case reflect.Array:
		c.unshareElements(v)
	}
}

func (c cloner) copyOf(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Slice {
		copied := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		if v.UnsafePointer() != c.pending {
			reflect.Copy(copied, v)
		}
		c.unshareElements(copied)
		return copied
	}
	if v.Kind() == reflect.Pointer {
		if copied, ok := c.copies[v.Interface()]; ok {
			return copied
		}
	}
	copied := reflect.New(v.Elem().Type())
	copied.Elem().Set(v.Elem())
	if v.Kind() == reflect.Interface {
		c.unshare(copied.Elem())
		return copied.Elem()
	}
	c.copies[v.Interface()] = copied
	c.unshare(copied.Elem())
	return copied
}

func (c cloner) unshareElements(v reflect.Value) {
	// The kinds up to Complex128 are numbers, and a buffer may hold a great many.
	if v.Type().Elem().Kind() > reflect.Complex128 {
		for i := range v.Len() {
			c.unshare(v.Index(i))
		}
	}
}
