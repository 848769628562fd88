package cxxname

import (
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/urmock/urmock/internal/compute/spirv"
)

const (
	// DPC++ launches some of the program's kernels inside templates from this namespace: to
	// round a range up, or to add a reduction.
	wrapperPrefix = "sycl::_V1::detail::"
	// Its own kernels for fills and copies are there too. Their template argument is the type
	// of the elements.
	ownKernelPrefix = wrapperPrefix + "__usm"
	// reductionData is the template that holds a reduction's value type and operation.
	reductionData = wrapperPrefix + "reduction_impl<"
	// freeFunctionPrefix starts the name of the kernel that is made for a free function.
	freeFunctionPrefix = "__sycl_kernel_"
)

// Kernel returns the name that a kernel's author would use for it, given its symbol: that of
// its name class, function object or lambda, whatever SYCL has wrapped that in.
func Kernel(symbol string) string {
	name := spirv.Demangle(symbol)
	if strings.HasPrefix(name, wrapperPrefix) && !strings.HasPrefix(name, ownKernelPrefix) {
		isData := func(argument string) bool { return strings.HasPrefix(argument, reductionData) }
		if types := ownTypes(symbol, isData); len(types) > 0 {
			name = types[0]
		}
	}
	return Shorten(strings.TrimPrefix(name, freeFunctionPrefix))
}

// FullKernel returns a kernel's symbol as the compiler spells it. Where SYCL wraps the
// program's types in a very long template of its own, only the wrapper and those types are kept.
//
// Users' suppressions and filters hold these names, so they must not change.
func FullKernel(symbol string) string {
	const longest = 160
	name := spirv.Demangle(symbol)
	if len(name) <= longest || !strings.HasPrefix(name, "sycl::") || !strings.HasPrefix(symbol, "_ZTS") {
		return name
	}
	wrapper, _, _ := strings.Cut(name, "<")
	types := ownTypes(symbol, func(string) bool { return false })
	return wrapper + "<" + strings.Join(append(types, "..."), ", ") + ">"
}

// ownTypes returns the template arguments in a symbol that are the program's types, not those of
// sycl or std. It does not look inside the arguments that skip picks.
func ownTypes(symbol string, skip func(argument string) bool) (types []string) {
	tree, err := demangle.ToAST(symbol)
	if err != nil {
		return nil
	}
	seen := map[demangle.AST]bool{}
	tree.Traverse(func(node demangle.AST) bool {
		if seen[node] {
			return false
		}
		seen[node] = true
		for _, argument := range templateArguments(node) {
			name := typeName(argument)
			isOwn := name != "" && !strings.HasPrefix(name, "sycl::") && !strings.HasPrefix(name, "std::")
			seen[argument] = seen[argument] || isOwn || skip(name)
			if isOwn && !slices.Contains(types, name) {
				types = append(types, name)
			}
		}
		return true
	})
	return types
}

func templateArguments(node demangle.AST) []demangle.AST {
	switch n := node.(type) {
	case *demangle.Template:
		return n.Args
	case *demangle.ArgumentPack:
		return n.Args
	}
	return nil
}

// typeName returns the name of a class, or "" for any other template argument.
func typeName(node demangle.AST) string {
	switch node.(type) {
	case *demangle.Name, *demangle.Qualified, *demangle.Template:
		return demangle.ASTToString(node, demangle.MaxLength(spirv.MaxNameBits))
	}
	return ""
}
