package model

import (
	"slices"
	"strings"
)

// Variants returns the other entry points that do the job of f, so that a caller may use
// one of them in its place.
func (api *API) Variants(f *Function) (variants []*Function) {
	for _, other := range api.Functions {
		if other != f && other.job() == f.job() {
			variants = append(variants, other)
		}
	}
	return variants
}

// IsSuccessor reports whether f has taken the place of an older entry point. Package
// internal/call/successor must then know it.
func (f *Function) IsSuccessor() bool {
	return slices.ContainsFunc(successorSuffixes, func(suffix string) bool { return strings.HasSuffix(strings.TrimSuffix(f.Name, "Exp"), suffix) })
}

// job returns the name without what the specification adds to mark a variant.
func (f *Function) job() string {
	name := f.Name
	for _, prefix := range variantPrefixes {
		name = strings.TrimPrefix(name, prefix)
	}
	for _, suffix := range slices.Concat(variantSuffixes, successorSuffixes) {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}
