package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/gen/spec"
)

// Enum is an enumeration or a flag set.
type Enum struct {
	C    spec.Enum
	Name string
	// Prefix starts the C name of every value.
	Prefix string
	Values []Value
	// IsProperty is set if the values name what a call gets or sets.
	IsProperty bool
	// Askers are the queries that take these values: the core one and, for USM
	// pools, an experimental one after it.
	Askers []*Function
}

// Value is an enumerator.
type Value struct {
	C    spec.Value
	Name string
	// Short is its C name without the enum's prefix.
	Short string
}

func newEnum(c spec.Enum) *Enum {
	e := &Enum{C: c, Name: typeName(c.Name), Prefix: strings.ToUpper(strings.TrimSuffix(c.Name, "t"))}
	for _, v := range c.Values {
		e.Values = append(e.Values, Value{v, constantName(v.Name), strings.TrimPrefix(v.Name, e.Prefix)})
	}
	return e
}

// CType returns the C type that holds a value of the enum.
func (e *Enum) CType() string {
	if e.C.Flags {
		return strings.TrimSuffix(e.C.Name, "_t") + "s_t"
	}
	return e.C.Name
}

// Sorted returns the values in ascending order.
func (e *Enum) Sorted() []Value {
	return slices.SortedStableFunc(slices.Values(e.Values), func(a, b Value) int { return cmp.Compare(a.C.Value, b.C.Value) })
}

// Asker returns the entry point that answers v.
func (e *Enum) Asker(v Value) *Function {
	if strings.HasSuffix(v.Short, "_EXP") {
		return e.Askers[len(e.Askers)-1]
	}
	return e.Askers[0]
}

// KeyName returns the name of v's key in package info.
func (e *Enum) KeyName(v Value) string {
	return strings.TrimSuffix(e.Name, "Info") + strings.TrimPrefix(v.Name, e.Name)
}

// splitAnswer takes the C type of an answer apart. The length is 0 for a single
// value and -1 for an array of any length.
func splitAnswer(c string) (element string, length int) {
	element, bounds, isArray := strings.Cut(c, "[")
	if !isArray {
		return element, 0
	}
	length, err := strconv.Atoi(strings.TrimSuffix(bounds, "]"))
	if err != nil {
		return element, -1
	}
	return element, length
}

// AnswerType returns the Go type of the answer to v.
func (v Value) AnswerType() string {
	if special, ok := answerTypes[v.C.Type]; ok {
		return special
	}
	element, _ := splitAnswer(v.C.Type)
	return strings.TrimPrefix(v.C.Type, element) + goType(element, 0)
}

// Width is the size of the answers to some properties.
type Width struct {
	Size    int
	IsArray bool
	Values  []Value
}

// Widths groups the properties of e by the size of their answers.
func (api *API) Widths(e *Enum) []*Width {
	var widths []*Width
	for _, v := range e.Values {
		element, length := splitAnswer(v.C.Type)
		size, _ := api.C.Layout(element)
		if v.AnswerType() == "[]byte" {
			size = 1
		}
		size *= max(length, 1)
		i := slices.IndexFunc(widths, func(w *Width) bool { return w.Size == size && w.IsArray == (length < 0) })
		if i < 0 {
			i, widths = len(widths), append(widths, &Width{Size: size, IsArray: length < 0})
		}
		widths[i].Values = append(widths[i].Values, v)
	}
	return widths
}
