package testutil

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/ur"
)

// Matcher accepts or rejects a value. It is the Matcher of github.com/golang/mock
// and of go.uber.org/mock, so theirs serve here and these serve there.
type Matcher interface {
	Matches(x any) bool
	String() string
}

type matcher struct {
	text    string
	matches func(x any) bool
	// fits reports whether values of a type can ever match.
	fits func(reflect.Type) bool
	// field is the name given to [Field], if that made the matcher.
	field string
}

func (m matcher) Matches(x any) bool { return m.matches(x) }
func (m matcher) String() string     { return m.text }

// Got shows gomock the value that did not match.
func (matcher) Got(x any) string { return format(x) }

// checkFit catches a matcher that no call to f can satisfy, with which NotCalled
// would always pass.
func checkFit(m Matcher, f ur.Function) error {
	params := f.NewParams()
	if params == nil {
		return fmt.Errorf("%v is no entry point", f)
	}
	own, ok := m.(matcher)
	if !ok || own.fits(reflect.TypeOf(params)) {
		return nil
	}
	var names []string
	for field := range ur.Fields(params) {
		names = append(names, field.Name)
	}
	if own.field != "" && !slices.Contains(names, own.field) {
		return fmt.Errorf("no %T ever %v: %w", params, m, suggest.Unknown("field", own.field, names))
	}
	return fmt.Errorf("no %T ever %v", params, m)
}

// Where matches a T for which holds is true. The text completes "a value that …".
func Where[T any](text string, holds func(T) bool) Matcher {
	return matcher{
		text: text,
		matches: func(x any) bool {
			value, ok := x.(T)
			return ok && holds(value)
		},
		fits: func(t reflect.Type) bool { return t.AssignableTo(reflect.TypeFor[T]()) },
	}
}

// OfKind matches a handle that was made as an object of that kind, whatever its Go
// type. It does not match null.
func OfKind(kind handles.Kind) Matcher {
	return Where(fmt.Sprintf("is a handle of kind %v", kind), func(h Handle) bool {
		return untyped(h) != 0 && untyped(h).Kind() == kind
	})
}

// HasFlags matches a set of flags that has all of these.
func HasFlags[F ~uint32](flags F) Matcher {
	return Where(fmt.Sprintf("has the flags %v", flags), func(got F) bool { return got&flags == flags })
}

// LacksFlags matches a set of flags that has none of these.
func LacksFlags[F ~uint32](flags F) Matcher {
	return Where(fmt.Sprintf("lacks the flags %v", flags), func(got F) bool { return got&flags == 0 })
}

// WaitList matches a wait list of exactly these events, in any order. With none, it
// matches an empty one.
func WaitList(events ...ur.Event) Matcher {
	return Where(fmt.Sprintf("is the wait list %v", events), func(got []ur.Event) bool {
		return containsAll(got, events) && containsAll(events, got)
	})
}

// WaitsFor matches a wait list that has at least these events.
func WaitsFor(events ...ur.Event) Matcher {
	return Where(fmt.Sprintf("waits for %v", events), func(got []ur.Event) bool { return containsAll(got, events) })
}

func containsAll(list, events []ur.Event) bool {
	return !slices.ContainsFunc(events, func(e ur.Event) bool { return !slices.Contains(list, e) })
}

// Field matches a struct, or a pointer to one, whose field of that name satisfies
// want, if that is a [Matcher], or else equals it. Nil stands for the zero value.
func Field(name string, want any) Matcher {
	inner, isMatcher := want.(Matcher)
	if !isMatcher {
		inner = equalTo(want)
	}
	fits := func(t reflect.Type) bool {
		if t.Kind() == reflect.Pointer {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct {
			return false
		}
		field, ok := t.FieldByName(name)
		own, isOwn := inner.(matcher)
		return ok && field.IsExported() && (!isOwn || field.Type.Kind() == reflect.Interface || own.fits(field.Type))
	}
	return matcher{fmt.Sprintf("has a field %s that %v", name, inner), func(x any) bool {
		v := reflect.Indirect(reflect.ValueOf(x))
		return v.IsValid() && fits(v.Type()) && inner.Matches(v.FieldByName(name).Interface())
	}, fits, name}
}

// equalTo lets a plain int stand for any integer, as an untyped constant would.
func equalTo(want any) matcher {
	w := reflect.ValueOf(want)
	constant, isConstant := want.(int)
	return matcher{
		text: "is " + format(want),
		matches: func(x any) bool {
			switch v := reflect.ValueOf(x); {
			case want == nil:
				return x == nil || v.IsZero()
			case isConstant && v.CanInt():
				return v.Int() == int64(constant)
			case isConstant && v.CanUint():
				return constant >= 0 && v.Uint() == uint64(constant)
			default:
				return alike(w, v, false)
			}
		},
		fits: func(t reflect.Type) bool {
			return want == nil || t == w.Type() || isConstant && (reflect.Zero(t).CanInt() || reflect.Zero(t).CanUint())
		},
	}
}

// Like matches a value that agrees with want in every struct field that want sets,
// at any depth. It suits parameter structs and properties. A zero field matches
// anything; use [Field] to demand a zero.
func Like(want any) Matcher {
	return matcher{
		text:    "is like " + format(want),
		matches: func(x any) bool { return alike(reflect.ValueOf(want), reflect.ValueOf(x), true) },
		fits:    func(t reflect.Type) bool { return t == reflect.TypeOf(want) },
	}
}

// alike is deep equality, except that pointers into memory compare by address, an
// empty slice equals a nil one and, if partial, zero fields of want are skipped.
func alike(want, got reflect.Value, partial bool) bool {
	if !want.IsValid() || !got.IsValid() || want.Type() != got.Type() {
		return !want.IsValid() && !got.IsValid()
	}
	if ptr, ok := reflect.TypeAssert[ur.Ptr](want); ok {
		return ptr.Addr() == got.Interface().(ur.Ptr).Addr()
	}
	switch want.Kind() {
	case reflect.Pointer, reflect.Interface:
		return alike(want.Elem(), got.Elem(), partial)
	case reflect.Func:
		return want.IsNil() == got.IsNil()
	case reflect.Struct:
		for field, value := range want.Fields() {
			if field.IsExported() && (!partial || !value.IsZero()) && !alike(value, got.FieldByIndex(field.Index), partial) {
				return false
			}
		}
		return true
	case reflect.Slice, reflect.Array:
		same := want.Len() == got.Len()
		for i := 0; same && i < want.Len(); i++ {
			same = alike(want.Index(i), got.Index(i), partial)
		}
		return same
	default:
		return reflect.DeepEqual(want.Interface(), got.Interface())
	}
}

// format shows a value, and of a struct only the fields that are set.
func format(x any) string {
	v := reflect.Indirect(reflect.ValueOf(x))
	if !v.IsValid() {
		return "nil"
	}
	if _, named := x.(fmt.Stringer); named || v.Kind() != reflect.Struct {
		return fmt.Sprint(v)
	}
	var set []string
	for field, value := range v.Fields() {
		if field.IsExported() && !value.IsZero() {
			set = append(set, field.Name+": "+format(value.Interface()))
		}
	}
	return v.Type().Name() + "{" + strings.Join(set, ", ") + "}"
}
