package expr

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/support/lazy"
)

// literal reads a number or a character, and gives it the type that C does.
func literal(text string) (Value, error) {
	if text[0] == '\'' {
		code, _, rest, err := strconv.UnquoteChar(strings.Replace(text[1:], `\0'`, `\000'`, 1), '\'')
		if err != nil || rest != "'" || code > math.MaxUint8 {
			return Value{}, fmt.Errorf("%s is not a character of one byte", text)
		}
		return Scalar(debuginfo.Integer(1, true), uint64(code)), nil
	}
	lower := strings.ToLower(text)
	digits := strings.TrimRight(lower, "ul")
	if n, err := strconv.ParseUint(digits, 0, 64); err == nil {
		suffix, isDecimal := lower[len(digits):], digits[0] != '0'
		unsigned := strings.Contains(suffix, "u")
		if !strings.Contains(suffix, "l") && (n <= math.MaxInt32 || n <= math.MaxUint32 && (unsigned || !isDecimal)) {
			return Scalar(debuginfo.Integer(4, !unsigned && n <= math.MaxInt32), n), nil
		}
		return Scalar(debuginfo.Integer(8, !unsigned && n <= math.MaxInt64), n), nil
	}
	digits, size := lower, uint64(8)
	if rest, isSingle := strings.CutSuffix(lower, "f"); isSingle {
		digits, size = rest, 4
	}
	x, err := strconv.ParseFloat(digits, 8*int(size))
	if err != nil || !strings.ContainsAny(digits, ".ep") {
		return Value{}, fmt.Errorf("%s is not a number that fits in 64 bits", text)
	}
	return floating(debuginfo.Floating(size), x), nil
}

// builtInConstant returns the value of a name that every program has.
func builtInConstant(name string) (Value, bool) {
	switch name {
	case "true", "false":
		return boolean(name == "true"), true
	case "NULL", "nullptr":
		return Scalar(debuginfo.PointerTo(debuginfo.Void()), 0), true
	}
	return Value{}, false
}

var (
	vectorName   = lazy.Regexp(`^([a-z]+)(2|3|4|8|16)$`)
	fixedName    = lazy.Regexp(`^(u?)int(8|16|32|64)_t$`)
	integerSizes = map[string]uint64{"char": 1, "short": 2, "int": 4, "long": 8}
	floatSizes   = map[string]uint64{"half": 2, "float": 4, "double": 8}
)

// builtInType returns the type that C or OpenCL C has under a name of one word, or nil.
func builtInType(name string) *debuginfo.Type {
	name = strings.TrimPrefix(name, "std::")
	if parts := vectorName().FindStringSubmatch(name); parts != nil && builtInType(parts[1]) != nil {
		n, _ := strconv.ParseUint(parts[2], 10, 8)
		return debuginfo.VectorOf(builtInType(parts[1]), n)
	}
	if parts := fixedName().FindStringSubmatch(name); parts != nil {
		bits, _ := strconv.ParseUint(parts[2], 10, 8)
		return debuginfo.Integer(bits/8, parts[1] == "")
	}
	switch plain, unsigned := strings.CutPrefix(name, "u"); {
	case integerSizes[plain] != 0:
		return debuginfo.Integer(integerSizes[plain], !unsigned)
	case floatSizes[name] != 0:
		return debuginfo.Floating(floatSizes[name])
	case name == "unsigned" || name == "signed":
		return debuginfo.Integer(4, name == "signed")
	case name == "size_t" || name == "uintptr_t":
		return debuginfo.Integer(8, false)
	case name == "bool":
		return debuginfo.Boolean()
	case name == "void":
		return debuginfo.Void()
	}
	return nil
}

// TypeNamed returns the type that some words and stars spell.
func TypeNamed(env Env, text string) (*debuginfo.Type, error) {
	words := slices.DeleteFunc(strings.Fields(strings.ReplaceAll(text, "*", " ")), func(word string) bool {
		return slices.Contains([]string{"const", "volatile", "struct", "class", "union", "enum", "global", "local", "constant", "private"},
			strings.TrimPrefix(word, "__"))
	})
	name := strings.Join(words, " ")
	if len(words) > 1 { // as in "unsigned long long int"
		name = "int"
		for _, word := range words {
			if integerSizes[word] == 0 && word != "unsigned" && word != "signed" {
				return nil, fmt.Errorf("unknown type %q", text)
			}
			if integerSizes[word] != 0 && word != "int" {
				name = word
			}
		}
		if slices.Contains(words, "unsigned") {
			name = "u" + name
		}
	}
	t := builtInType(name)
	if t == nil {
		t = env.Type(name)
	}
	if t == nil {
		return nil, fmt.Errorf("unknown type %q", name)
	}
	for range strings.Count(text, "*") {
		t = debuginfo.PointerTo(t)
	}
	return t, nil
}
