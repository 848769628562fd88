package spec

import (
	"cmp"
	"slices"
	"strings"
)

// SplitType takes a C type apart into its base and its number of stars.
func SplitType(c string) (base string, stars int) {
	c = strings.TrimPrefix(c, "const ")
	return strings.TrimRight(c, " *"), strings.Count(c, "*")
}

// Resolve follows aliases to the type that has a definition of its own.
func (api *API) Resolve(name string) string {
	if i := slices.IndexFunc(api.Aliases, func(a Var) bool { return a.Name == name }); i >= 0 {
		return api.Resolve(api.Aliases[i].Type)
	}
	return name
}

// Struct returns the struct or union with that name, or nil.
func (api *API) Struct(name string) *Struct {
	if i := slices.IndexFunc(api.Structs, func(s Struct) bool { return s.Name == name }); i >= 0 {
		return &api.Structs[i]
	}
	return nil
}

// IsOpaque reports whether a type is a pointer that is never followed: a handle or a callback.
func (api *API) IsOpaque(name string) bool {
	name = api.Resolve(name)
	return slices.Contains(api.Handles, name) || slices.ContainsFunc(api.Callbacks, func(f Function) bool { return f.Name == name })
}

// sizes lists the numbers that do not have 32 bits, as enums and all others do.
var sizes = map[string]int{
	"bool": 1, "char": 1, "uint8_t": 1,
	"double": 8, "int64_t": 8, "uint64_t": 8, "size_t": 8, "intptr_t": 8, "uintptr_t": 8,
}

// Layout returns the size and alignment of a C type on a 64-bit machine.
func (api *API) Layout(c string) (size, align int) {
	base, stars := SplitType(c)
	if stars > 0 || api.IsOpaque(base) {
		return 8, 8
	}
	s := api.Struct(api.Resolve(base))
	if s == nil {
		size = cmp.Or(sizes[api.Resolve(base)], 4)
		return size, size
	}
	for _, field := range s.Fields {
		fieldSize, fieldAlign := api.Layout(field.Type)
		fieldSize *= max(field.Len, 1)
		align = max(align, fieldAlign)
		if s.Union {
			size = max(size, fieldSize)
		} else {
			size = roundUp(size, fieldAlign) + fieldSize
		}
	}
	return roundUp(size, align), align
}

func roundUp(n, multiple int) int { return (n + multiple - 1) / multiple * multiple }
