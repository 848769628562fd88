package model

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/gen/spec"
)

// Load models the union of UR's revisions, with the extensions.
func Load() (*API, error) {
	revisions, err := spec.Revisions()
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(revisions, func(a, b *spec.Revision) int { return strings.Compare(a.Date, b.Date) })
	union, err := unite(revisions)
	if err != nil {
		return nil, err
	}
	if err := union.LoadExtensions(); err != nil {
		return nil, err
	}
	api, err := newAPI(union)
	if err != nil {
		return nil, err
	}
	api.Revisions = revisions
	return api, nil
}

// unite returns the declarations that Go has, from revisions in the order of their dates. The
// first source that has a name defines it, so that a new revision never changes what users have.
func unite(revisions []*spec.Revision) (*spec.API, error) {
	var sources []*spec.Revision
	for i, r := range revisions {
		switch r.Name {
		case firstSource:
			sources = append(sources, r)
		case laterSourcesFrom:
			sources = append(sources, revisions[i:]...)
		}
	}
	union := &spec.API{}
	for _, source := range sources {
		union.Absorb(source.API)
		for _, f := range source.Functions {
			// The checks are the newest, as they name the last value of each enum.
			if have := union.Function(f.Name); sameParams(have.Params, f.Params) {
				have.Errors = f.Errors
			}
		}
	}
	for _, longer := range longerForms {
		i := slices.IndexFunc(sources, func(r *spec.Revision) bool {
			f := r.Function(longer.cName)
			return f != nil && !sameParams(f.Params, union.Function(f.Name).Params)
		})
		if i < 0 {
			return nil, fmt.Errorf("no revision gives %s other parameters", longer.cName)
		}
		f := *sources[i].Function(longer.cName)
		f.Name, f.ID = longer.name, longer.id
		union.Functions = append(union.Functions, f)
	}
	return union, nil
}

// sameParams reports whether two lists of parameters or fields are the same to a C compiler.
func sameParams(a, b []spec.Var) bool {
	return slices.EqualFunc(a, b, func(a, b spec.Var) bool {
		return strings.TrimPrefix(a.Type, "const ") == strings.TrimPrefix(b.Type, "const ") && a.Len == b.Len
	})
}
