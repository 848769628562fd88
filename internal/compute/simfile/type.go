package simfile

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Class is the way that a type's bits are read.
type Class uint8

// The classes of type.
const (
	Signed Class = iota + 1
	Unsigned
	Float
	// Integer is of unknown sign, as in SPIR-V. It takes the values of both, and prints as signed.
	Integer
)

// Type is the type of an argument's elements. The zero Type is none.
type Type struct {
	Class Class
	Size  int
}

var types = [...]struct {
	name string
	Type
}{
	{"char", Type{Signed, 1}},
	{"uchar", Type{Unsigned, 1}},
	{"short", Type{Signed, 2}},
	{"ushort", Type{Unsigned, 2}},
	{"int", Type{Signed, 4}},
	{"uint", Type{Unsigned, 4}},
	{"long", Type{Signed, 8}},
	{"ulong", Type{Unsigned, 8}},
	{"float", Type{Float, 4}},
	{"double", Type{Float, 8}},
}

func typeNamed(name string) Type {
	for _, t := range types {
		if t.name == name {
			return t.Type
		}
	}
	return Type{}
}

// TypeOf returns the element type of a parameter that OpenCL C declares with that
// name, such as "uint4*", or the zero Type if the format has none for it.
func TypeOf(name string) Type {
	if name == "void*" {
		name = "uchar"
	}
	return typeNamed(strings.TrimRight(name, "0123456789* "))
}

func (t Type) String() string {
	if t.Class == Integer {
		t.Class = Signed
	}
	for _, known := range types {
		if known.Type == t {
			return known.name
		}
	}
	return "no type"
}

// parse returns the bits of a float, or an integer extended to 64 bits. As in
// Oclgrind, an unsigned one may be negative, and hex does not apply to floats.
func (t Type) parse(word string, hex bool) (uint64, error) {
	if t.Class == Float {
		x, err := strconv.ParseFloat(word, 8*t.Size)
		if err != nil {
			return 0, t.invalid(word)
		}
		return t.fromFloat(x), nil
	}
	digits, negative := strings.CutPrefix(word, "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	base := 10
	if hex {
		base, digits = 16, strings.TrimPrefix(strings.ToLower(digits), "0x")
	}
	x, err := strconv.ParseUint(digits, base, 8*t.Size)
	sign := uint64(1) << (8*t.Size - 1)
	switch {
	case err != nil, negative && x > sign, !negative && x >= sign && t.Class == Signed && !hex:
		return 0, t.invalid(word)
	case negative:
		return -x, nil
	}
	return x, nil
}

func (t Type) invalid(word string) error {
	return fmt.Errorf("want a value of type %s, found %s", t, describe(word))
}

func (t Type) fromFloat(x float64) uint64 {
	if t.Size == 4 {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func (t Type) toFloat(x uint64) float64 {
	if t.Size == 4 {
		return float64(math.Float32frombits(uint32(x)))
	}
	return math.Float64frombits(x)
}

func (t Type) append(data []byte, x uint64) []byte {
	return binary.LittleEndian.AppendUint64(data, x)[:len(data)+t.Size]
}
