package ur

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// shownElements is how much of a long slice Format shows.
const shownElements = 16

// Format returns a call as one line, with handles, enums and flags by name:
//
//	urContextCreate(Devices: [device#1], Properties: nil) = Context: context#1
//
// Err is what the call returned.
func Format(p Params, err error) string {
	var inputs, outputs []string
	var pending []byte
	if read, ok := p.(interface{ Pending() []byte }); ok {
		pending = read.Pending()
	}
	for field, value := range Fields(p) {
		switch {
		case field.Role == RoleCount && value.IsZero():
		case pending != nil && value.Type() == reflect.TypeOf(pending) && value.UnsafePointer() == reflect.ValueOf(pending).UnsafePointer():
			inputs = append(inputs, fmt.Sprintf("%s: <%d bytes to come>", field.Name, value.Len()))
		case !field.Role.IsOutput():
			inputs = append(inputs, field.Name+": "+formatValue(value))
		case !value.IsZero() || value.Kind() != reflect.Pointer && value.Kind() != reflect.Slice:
			outputs = append(outputs, field.Name+": "+formatValue(value))
		}
	}
	call := fmt.Sprintf("%v(%s)", p.Function(), strings.Join(inputs, ", "))
	switch {
	case err != nil:
		return call + " = " + err.Error()
	case len(outputs) > 0:
		return call + " = " + strings.Join(outputs, ", ")
	}
	return call
}

// FormatValue returns a parameter or an answer as [Format] shows it.
func FormatValue(value any) string { return formatValue(reflect.ValueOf(&value).Elem()) }

// formatValue shows v, which was reached through the pointers in path.
func formatValue(v reflect.Value, path ...any) string {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Slice, reflect.Func:
		if v.IsNil() {
			return "nil"
		}
		if v.Kind() == reflect.Pointer {
			if slices.Contains(path, v.Interface()) {
				return "<loop>"
			}
			return formatValue(v.Elem(), append(path, v.Interface())...)
		}
		if v.Kind() == reflect.Interface {
			return formatValue(v.Elem(), path...)
		}
	}
	switch value := v.Interface().(type) {
	case encoding.TextMarshaler:
		text, _ := value.MarshalText() // Those of this package cannot fail.
		return string(text)
	case fmt.Stringer:
		return value.String()
	case string:
		return fmt.Sprintf("%q", value)
	case []byte:
		return fmt.Sprintf("<%.*x%s>", shownElements, value, more(len(value)))
	}
	var parts []string
	switch v.Kind() {
	case reflect.Func:
		return "func"
	case reflect.Slice, reflect.Array:
		for i := range min(v.Len(), shownElements) {
			parts = append(parts, formatValue(v.Index(i), path...))
		}
		return "[" + strings.Join(parts, " ") + more(v.Len()) + "]"
	case reflect.Struct:
		for field, value := range v.Fields() {
			if !value.IsZero() {
				parts = append(parts, field.Name+": "+formatValue(value, path...))
			}
		}
		return v.Type().Name() + "{" + strings.Join(parts, ", ") + "}"
	}
	return fmt.Sprint(v.Interface())
}

func more(length int) string {
	if length <= shownElements {
		return ""
	}
	return fmt.Sprintf(" and %d more", length-shownElements)
}
