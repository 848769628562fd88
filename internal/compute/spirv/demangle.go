package spirv

import (
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

const (
	// maxNameBits bounds the length of a demangled name, as a power of two.
	maxNameBits = 12
	// readableLength is the longest name from the sycl namespace that is shown in full.
	readableLength = 160
	typePrefix     = "typeinfo name for "
)

// Demangle returns a C++ symbol as its source spells it, without parameters, and any other
// name unchanged. A SYCL kernel's name becomes that of its type. Where SYCL wraps the
// program's types in a very long template of its own, as for a reduction, only the program's
// types are kept.
func Demangle(name string) string {
	full := demangle.Filter(name, demangle.NoParams, demangle.NoRust, demangle.MaxLength(maxNameBits))
	full, isType := strings.CutPrefix(full, typePrefix)
	if !isType || len(full) <= readableLength || !strings.HasPrefix(full, "sycl::") {
		return full
	}
	tree, err := demangle.ToAST(name)
	if err != nil {
		return full
	}
	wrapper, _, _ := strings.Cut(full, "<")
	return wrapper + "<" + strings.Join(append(ownTypes(tree), "..."), ", ") + ">"
}

// ownTypes returns the template arguments in a name that are the program's types, not those of
// sycl or std.
func ownTypes(tree demangle.AST) (types []string) {
	seen := map[demangle.AST]bool{}
	tree.Traverse(func(node demangle.AST) bool {
		if seen[node] {
			return false
		}
		seen[node] = true
		var arguments []demangle.AST
		switch n := node.(type) {
		case *demangle.Template:
			arguments = n.Args
		case *demangle.ArgumentPack:
			arguments = n.Args
		}
		for _, argument := range arguments {
			if text, own := ownType(argument); own {
				seen[argument] = true
				if !slices.Contains(types, text) {
					types = append(types, text)
				}
			}
		}
		return true
	})
	return types
}

func ownType(node demangle.AST) (text string, own bool) {
	switch node.(type) {
	case *demangle.Name, *demangle.Qualified, *demangle.Template:
		text = demangle.ASTToString(node, demangle.MaxLength(maxNameBits))
		return text, !strings.HasPrefix(text, "sycl::") && !strings.HasPrefix(text, "std::")
	default:
		return "", false
	}
}
