package ur

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/support/suggest"
)

// Function names an entry point. It is ur_function_t.
type Function uint32

type entryPoint struct {
	name string
	// params is a nil pointer of the entry point's Params type.
	params   Params
	releases bool
	variants []Function
	errors   []Result
}

// Functions returns the entry points of [API], in the order of an adapter's tables.
func Functions() []Function { return slices.Clone(tableOrder[:functionsInUR]) }

// AllFunctions returns [Functions], and then the entry points of [ExtensionAPI].
func AllFunctions() []Function { return slices.Clone(tableOrder[:]) }

// ParseFunction returns the entry point called name, such as "urContextGetInfo".
// The "ur" may be left out and case does not matter. The error for an unknown
// name suggests the nearest.
func ParseFunction(name string) (Function, error) {
	for _, f := range tableOrder {
		if known := f.String(); strings.EqualFold(name, known) || strings.EqualFold(name, known[len("ur"):]) {
			return f, nil
		}
	}
	known := make([]string, len(tableOrder))
	for i, f := range tableOrder {
		known[i] = f.String()
	}
	return 0, suggest.Unknown("entry point", name, known)
}

func (f Function) entry() *entryPoint {
	if int(f) >= len(entryPoints) {
		return &entryPoints[0]
	}
	return &entryPoints[f]
}

// String returns the C name.
func (f Function) String() string {
	if name := f.entry().name; name != "" {
		return name
	}
	return "Function(" + strconv.Itoa(int(f)) + ")"
}

// MarshalText returns the C name.
func (f Function) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText accepts what [ParseFunction] does.
func (f *Function) UnmarshalText(text []byte) (err error) {
	*f, err = ParseFunction(string(text))
	return err
}

// Errors returns the errors that the specification lists for the entry point.
func (f Function) Errors() []Result { return slices.Clone(f.entry().errors) }

// Variants returns the entry points that do the same job, and that a caller may use in
// f's place: urProgramBuildExp for urProgramBuild, or urEnqueueUSMFreeExp for urUSMFree.
func (f Function) Variants() []Function { return slices.Clone(f.entry().variants) }

// Releases reports whether the entry point releases, frees or destroys something.
func (f Function) Releases() bool { return f.entry().releases }

// NewParams returns zeroed parameters for the entry point, or nil if f is none.
func (f Function) NewParams() Params {
	prototype := f.entry().params
	if prototype == nil {
		return nil
	}
	return reflect.New(reflect.TypeOf(prototype).Elem()).Interface().(Params)
}
