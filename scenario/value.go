package scenario

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

type handle interface{ Kind() handles.Kind }

var (
	ptrType   = reflect.TypeFor[ur.Ptr]()
	bytesType = reflect.TypeFor[[]byte]()
)

func isNull(text string) bool {
	return strings.EqualFold(text, "null") || strings.EqualFold(text, "nil")
}

// parse returns the value of type t that text stands for.
func (s *script) parse(t reflect.Type, text string) (reflect.Value, error) {
	v := reflect.New(t).Elem()
	return v, s.set(v, text)
}

func parseAs[T any](s *script, text string) (value T, err error) {
	err = s.set(reflect.ValueOf(&value).Elem(), text)
	return value, err
}

// set gives v the value that text stands for.
func (s *script) set(v reflect.Value, text string) error {
	if v.Kind() == reflect.String {
		v.SetString(text)
		return nil
	}
	if isNull(text) {
		v.SetZero()
		return nil
	}
	if named, ok := s.named(text); ok && convert(v, named) {
		return nil
	}
	if parser, ok := reflect.TypeAssert[encoding.TextUnmarshaler](v.Addr()); ok {
		return parser.UnmarshalText([]byte(text))
	}
	switch {
	case v.Type() == ptrType:
		ptr, err := s.pointer(text)
		v.Set(reflect.ValueOf(ptr))
		return err
	case v.Type() == bytesType:
		data, err := s.data(text)
		v.SetBytes(data.bytes)
		return err
	case v.Kind() == reflect.Func:
		v.Set(s.callback(v.Type(), text))
		return nil
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return s.set(v.Elem(), text)
	case v.Kind() == reflect.Slice || v.Kind() == reflect.Array || v.Kind() == reflect.Struct:
		return s.setParts(v, text)
	}
	return s.setNumber(v, text)
}

// convert gives v a named value, and reports false if that is of an unrelated type.
// A handle of the wrong kind passes, so that a script can make that mistake.
func convert(v, named reflect.Value) bool {
	isNumber := func(v reflect.Value) bool { return v.CanInt() || v.CanUint() }
	// A name must not shadow an enumerator, as "gpu" would.
	_, isEnum := reflect.TypeAssert[encoding.TextUnmarshaler](v.Addr())
	switch {
	case named.Type() == v.Type() || isNumber(named) && isNumber(v) && !isEnum:
		v.Set(named.Convert(v.Type()))
	case named.Type() == ptrType && v.Type() == reflect.TypeFor[uint64]():
		v.SetUint(named.Interface().(ur.Ptr).Addr())
	default:
		return false
	}
	return true
}

// setParts fills a list, or the fields of a struct in order, from values with commas between.
func (s *script) setParts(v reflect.Value, text string) error {
	var parts []string
	if text != "" {
		parts = strings.Split(text, ",")
	}
	if v.Kind() == reflect.Slice {
		if v.Type().Elem() == bytesType {
			// Data has commas of its own.
			parts = strings.Split(text, ";")
		}
		v.Set(reflect.MakeSlice(v.Type(), len(parts), len(parts)))
	}
	part, size := v.Index, v.Len
	if v.Kind() == reflect.Struct {
		part, size = v.Field, v.NumField
	}
	if len(parts) > size() {
		return fmt.Errorf("%q has more than the %d parts of a %v", text, size(), v.Type())
	}
	for i, text := range parts {
		if err := s.set(part(i), text); err != nil {
			return err
		}
	}
	return nil
}

func (s *script) setNumber(v reflect.Value, text string) error {
	err := setLiteral(v, text)
	if _, isNamed := s.named(text); err != nil && !isNamed && validName().MatchString(text) && v.Kind() != reflect.Bool {
		return s.unknownName(text)
	}
	return err
}

// setLiteral parses a bool or a number into v.
func setLiteral(v reflect.Value, text string) error {
	digits, unit := splitUnit(text)
	ok := false
	switch {
	case v.Kind() == reflect.Bool:
		b, err := strconv.ParseBool(strings.ToLower(text))
		v.SetBool(b)
		ok = err == nil
	case v.CanFloat():
		f, err := strconv.ParseFloat(text, v.Type().Bits())
		v.SetFloat(f)
		ok = err == nil
	case v.CanInt():
		n, err := strconv.ParseInt(digits, base(digits), 64)
		v.SetInt(n * unit)
		ok = err == nil && v.Int()/unit == n
	case v.CanUint():
		n, err := strconv.ParseUint(digits, base(digits), 64)
		v.SetUint(n * uint64(unit))
		ok = err == nil && n <= math.MaxUint64/uint64(unit) && v.Uint()/uint64(unit) == n
	}
	if !ok {
		return fmt.Errorf("%q is not a %v", text, v.Type())
	}
	return nil
}

// base keeps a leading zero from meaning octal.
func base(digits string) int {
	if strings.ContainsAny(digits, "xX") {
		return 0
	}
	return 10
}

func splitUnit(text string) (digits string, unit int64) {
	for i, suffix := range []string{"kib", "mib", "gib"} {
		if digits, ok := strings.CutSuffix(strings.ToLower(text), suffix); ok {
			return digits, 1 << (10 * (i + 1))
		}
	}
	return text, 1
}

// pointer parses a name with an optional offset, an address, or data for new host memory.
func (s *script) pointer(text string) (ur.Ptr, error) {
	if isData(text) {
		data, err := s.data(text)
		return ur.PtrTo(data.bytes), err
	}
	start, offsetText, hasOffset := strings.Cut(text, "+")
	if !hasOffset {
		address, err := parseAs[uint64](s, text)
		return ur.PtrAt(address), err
	}
	ptr, err := parseAs[ur.Ptr](s, start)
	if err != nil {
		return ptr, err
	}
	offset, err := parseAs[int](s, offsetText)
	return ptr.Add(offset), err
}

// callback returns a function of type t whose calls count under name.
func (s *script) callback(t reflect.Type, name string) reflect.Value {
	count := func(calls int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.called[name] += calls
	}
	count(0)
	return reflect.MakeFunc(t, func([]reflect.Value) (results []reflect.Value) {
		count(1)
		for result := range t.Outs() {
			results = append(results, reflect.Zero(result))
		}
		return results
	})
}

// equal reports whether two values of one type are the same to a script.
func equal(a, b reflect.Value) bool {
	switch {
	case a.Type() == ptrType:
		return a.Interface().(ur.Ptr).Addr() == b.Interface().(ur.Ptr).Addr()
	case a.Kind() == reflect.Slice && a.Len() == 0:
		return b.Len() == 0
	}
	return reflect.DeepEqual(a.Interface(), b.Interface())
}
