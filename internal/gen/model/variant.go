package model

import "strings"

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

// job returns the name without what the specification adds to mark a variant.
func (f *Function) job() string {
	name := f.Name
	for _, prefix := range variantPrefixes {
		name = strings.TrimPrefix(name, prefix)
	}
	for _, suffix := range variantSuffixes {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}
