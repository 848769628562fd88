package spirv

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// MaxNameBits bounds the length of a demangled name, as a power of two.
const MaxNameBits = 12

// Demangle returns a C++ symbol as the compiler spells it, without parameters, and any other
// name unchanged. The symbol for a type's name, which is what names a SYCL kernel, gives the type.
func Demangle(name string) string {
	full := demangle.Filter(name, demangle.NoParams, demangle.NoRust, demangle.MaxLength(MaxNameBits))
	return strings.TrimPrefix(full, "typeinfo name for ")
}
