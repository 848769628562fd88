package expr

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/debugger/debuginfo"
)

// Style is one of gdb's letters for how to print scalars, or 0 for the way of their type.
type Style byte

// Styles has each letter: hexadecimal, signed, unsigned, octal, binary, character and float.
const Styles = "xduotcf"

// MaxShown is how many scalars of one value are printed.
const MaxShown = 256

// Format returns a value as gdb would print it. It fails only if none of the value can be read.
func Format(env Env, v Value, style Style) (string, error) {
	v = env.Present(v)
	if v.InMemory && v.Bytes == nil && v.Type.Size > 0 {
		if _, err := env.Read(v.Address, 1); err != nil {
			return "", err
		}
	}
	f := formatter{env: env, style: style, left: MaxShown}
	if v.Type.Kind == debuginfo.Pointer && style == 0 {
		if _, err := v.Bits(env); err == nil {
			f.printf("(%s) ", v.Type.Name)
		}
	}
	f.value(v, 0)
	return f.String(), nil
}

// Brief returns a value as it is printed among others: without a pointer's type, and with a mark
// for what cannot be read.
func Brief(env Env, v Value) string {
	f := formatter{env: env, left: MaxShown}
	f.value(v, 0)
	return f.String()
}

type formatter struct {
	strings.Builder
	env   Env
	style Style
	left  int
}

func (f *formatter) printf(format string, args ...any) { fmt.Fprintf(&f.Builder, format, args...) }

func (f *formatter) failure(err error) {
	if unknown, is := errors.AsType[*UnknownError](err); is {
		f.WriteString(unknown.State.String())
	} else {
		f.WriteString("<unreadable>")
	}
}

func (f *formatter) value(v Value, depth int) {
	v, err := v.resolve(f.env)
	if err != nil {
		f.failure(err)
		return
	}
	v = f.env.Present(v)
	if fetched, err := v.Fetch(f.env); err == nil {
		v = fetched
	}
	switch t := v.Type; {
	case v.unknown() != debuginfo.Known:
		f.left--
		f.WriteString(v.unknown().String())
	case t.IsScalar():
		f.left--
		f.scalar(v)
	case t.Kind == debuginfo.Opaque || depth == maxNesting:
		f.left--
		f.printf("<%s>", t.Name)
	case t.Kind == debuginfo.Struct:
		f.structure(v, depth)
	case !f.text(v):
		f.list(t.Len, func(i uint64) { f.value(v.Part(t.Elem, i*t.Stride), depth+1) })
	}
}

func (f *formatter) list(n uint64, element func(i uint64)) {
	f.WriteByte('{')
	if n == 0 {
		f.left--
	}
	for i := range n {
		if i > 0 {
			f.WriteString(", ")
		}
		if f.left <= 0 {
			f.printf("... %d more", n-i)
			break
		}
		element(i)
	}
	f.WriteByte('}')
}

func (f *formatter) structure(v Value, depth int) {
	var names []string
	var values []Value
	for name, member := range v.Members {
		names, values = append(names, name), append(values, member)
	}
	f.list(uint64(len(names)), func(i uint64) {
		f.WriteString(names[i] + " = ")
		f.value(values[i], depth+1)
	})
}

// text prints an array of char that holds a string, and reports whether it did.
func (f *formatter) text(v Value) bool {
	t := v.Type
	if t.Kind != debuginfo.Array || f.style != 0 || strings.TrimPrefix(t.Elem.Name, "const ") != "char" || len(v.States) == 0 || slices.Max(v.States) != debuginfo.Known {
		return false
	}
	text := bytes.TrimRight(v.Bytes, "\x00")
	if len(text) == 0 || len(text) > MaxShown || slices.ContainsFunc(text, func(c byte) bool { return (c < ' ' || c > '~') && c != '\n' && c != '\t' }) {
		return false
	}
	f.WriteString(strconv.Quote(string(text)))
	return true
}

func (f *formatter) scalar(v Value) {
	bits, err := v.Bits(f.env)
	if err != nil {
		f.failure(err)
		return
	}
	t, style := v.Type, f.style
	if t.Kind == debuginfo.Float && strings.ContainsRune("duc", rune(style)) {
		bits = uint64(int64(clstd.ToFloat(bits, 8*int(t.Size))))
	}
	own := bits & (math.MaxUint64 >> (64 - 8*t.Size))
	switch {
	case style == 'x':
		f.printf("%#x", own)
	case style == 'o':
		f.printf("%#o", own)
	case style == 't':
		f.printf("%b", own)
	case style == 'u':
		f.printf("%v", own)
	case style == 'd':
		f.printf("%v", int64(own<<(64-8*t.Size))>>(64-8*t.Size))
	case t.Kind == debuginfo.Float && style != 'c':
		f.WriteString(formatFloat(clstd.ToFloat(bits, 8*int(t.Size)), t.Size))
	case t.Kind == debuginfo.Bool && own <= 1:
		f.printf("%v", own == 1)
	case t.Kind == debuginfo.Pointer:
		f.printf("%#x", own)
		if target := f.env.Describe(own); target != "" {
			f.printf(" <%s>", target)
		}
	default:
		f.integer(t, bits, own)
	}
}

// integer takes the bits both with and without the extension of their sign.
func (f *formatter) integer(t *debuginfo.Type, bits, own uint64) {
	for _, e := range t.Enumerators {
		if f.style == 0 && (e.Value == own || e.Value == bits) {
			f.WriteString(e.Name)
			return
		}
	}
	if t.Signed {
		f.printf("%v", int64(bits))
	} else {
		f.printf("%v", bits)
	}
	// Kernels mostly use bytes as small numbers, so only a plain char is taken for a character.
	if (f.style == 'c' || strings.TrimPrefix(t.Name, "const ") == "char") && bits >= ' ' && bits <= '~' {
		f.WriteString(" " + strconv.QuoteRune(rune(bits)))
	}
}

// formatFloat gives the fewest digits that tell a float or a double from its neighbours.
func formatFloat(x float64, size uint64) string {
	switch {
	case math.IsNaN(x):
		return "nan"
	case math.IsInf(x, 0):
		return strings.TrimPrefix(strings.ToLower(fmt.Sprint(x)), "+")
	case size == 2:
		return strconv.FormatFloat(x, 'g', 5, 32)
	case size == 4:
		return fmt.Sprint(float32(x))
	}
	return fmt.Sprint(x)
}
