package scenario

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/ur"
)

// maxElements is the length of the longest list that a path can make.
const maxElements = 1 << 16

// field returns the part of p at a path such as "properties.flags",
// "specConstants.0.id" or "desc.USMHostDesc.flags". It makes what is missing on the
// way, so a caller that only reads must give it a copy.
func field(p ur.Params, path string) (reflect.Value, error) {
	v := reflect.ValueOf(p)
	for step := range strings.SplitSeq(path, ".") {
		if v.Kind() == reflect.Pointer {
			if v.IsNil() {
				v.Set(reflect.New(v.Type().Elem()))
			}
			v = v.Elem()
		}
		var err error
		switch {
		case v.Kind() == reflect.Struct && v.Type() != ptrType:
			v, err = member(v, step)
		case v.Kind() == reflect.Slice || v.Kind() == reflect.Array:
			v, err = element(v, step)
		default:
			err = fmt.Errorf("%s: a %v has no part %q", path, v.Type(), step)
		}
		if err != nil {
			return v, err
		}
	}
	return v, nil
}

// member returns a field of a struct, or a struct in its extension chain.
func member(v reflect.Value, name string) (reflect.Value, error) {
	known := fieldNames(v.Type())
	if i := slices.IndexFunc(known, func(field string) bool { return strings.EqualFold(field, name) }); i >= 0 {
		return v.Field(i), nil
	}
	if next := v.FieldByName("Next"); next.IsValid() {
		chain := next.Addr().Interface().(*[]ur.Extension)
		for i, extension := range slices.Concat(*chain, ur.NewExtensions()) {
			if extension == nil {
				continue
			}
			value := reflect.ValueOf(extension).Elem()
			known = append(known, value.Type().Name())
			if strings.EqualFold(value.Type().Name(), name) {
				if i >= len(*chain) {
					*chain = append(*chain, extension)
				}
				return value, nil
			}
		}
	}
	return v, suggest.Unknown("parameter", name, known)
}

func fieldNames(t reflect.Type) []string {
	names := make([]string, t.NumField())
	for i := range names {
		names[i] = t.Field(i).Name
	}
	return names
}

func element(v reflect.Value, index string) (reflect.Value, error) {
	limit := maxElements
	if v.Kind() == reflect.Array {
		limit = v.Len()
	}
	i, err := strconv.Atoi(index)
	if err != nil || i < 0 || i >= limit {
		return v, fmt.Errorf("%q is not an index below %d", index, limit)
	}
	if missing := i + 1 - v.Len(); missing > 0 {
		v.Set(reflect.AppendSlice(v, reflect.MakeSlice(v.Type(), missing, missing)))
	}
	return v.Index(i), nil
}

// assignment is a word of the form path=value.
type assignment struct{ path, value string }

func cutAssignment(word string) (assignment, bool) {
	path, value, ok := strings.Cut(word, "=")
	first, _, _ := strings.Cut(path, ".")
	return assignment{path, value}, ok && validName().MatchString(first)
}

// assignments takes the leading assignments off words, and checks their paths.
func assignments(f ur.Function, words []string) (taken []assignment, rest []string, err error) {
	for ; len(words) > 0; words = words[1:] {
		a, ok := cutAssignment(words[0])
		if !ok {
			break
		}
		if _, err := field(f.NewParams(), a.path); err != nil {
			return nil, nil, err
		}
		taken = append(taken, a)
	}
	return taken, words, nil
}

func (s *script) assign(p ur.Params, a assignment) error {
	v, err := field(p, a.path)
	if err == nil {
		err = s.set(v, a.value)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", a.path, err)
	}
	return nil
}

// matches reports whether p has all the given values.
func (s *script) matches(p ur.Params, conditions []assignment) (bool, error) {
	// Copy p if a path reaches inside a field, since following it creates missing parts.
	if slices.ContainsFunc(conditions, func(a assignment) bool { return strings.Contains(a.path, ".") }) {
		p = callbacks.Clone(p)
	}
	for _, condition := range conditions {
		got, err := field(p, condition.path)
		if err != nil {
			return false, err
		}
		want, err := s.parse(got.Type(), condition.value)
		if err != nil {
			return false, fmt.Errorf("%s: %w", condition.path, err)
		}
		if create, ok := p.(*ur.KernelCreateParams); ok && got.Kind() == reflect.String && kernelname.Matches(want.String(), create.KernelName) {
			continue
		}
		if !equal(got, want) {
			return false, nil
		}
	}
	return true, nil
}
