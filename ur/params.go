package ur

import (
	"iter"
	"reflect"
	"sync"

	"github.com/urmock/urmock/handles"
)

// Params is the arguments and results of one call: a pointer to a struct such as
// [ContextCreateParams], whose fields are the method's arguments and then its results.
type Params interface {
	Function() Function
	// Call makes the call on api and stores its results.
	Call(api API) error
}

// counter is an [API] that can tell its hooks of a call whose caller wants only a count.
type counter interface{ CountingOnly() API }

// Role is what a call does with a parameter.
type Role string

// The roles.
const (
	RoleIn      Role = ""        // reads it
	RoleRetain  Role = "retain"  // adds a reference to it
	RoleRelease Role = "release" // releases or frees it
	RoleOut     Role = "out"     // writes it
	RoleNew     Role = "new"     // writes a handle with a reference that the caller must release
	RoleCount   Role = "count"   // is no parameter in Go, but says that C has asked only for a count
)

// IsOutput reports whether the call writes the parameter.
func (r Role) IsOutput() bool { return r == RoleOut || r == RoleNew }

// Field describes a field of a [Params] struct.
type Field struct {
	Name string
	Role Role
	// Kind is not zero if the field is a handle, or a pointer to or slice of handles.
	Kind handles.Kind
}

// Fields yields the fields of p with their values, which can be set. It serves
// code that treats all entry points alike.
func Fields(p Params) iter.Seq2[Field, reflect.Value] {
	return func(yield func(Field, reflect.Value) bool) {
		call := reflect.ValueOf(p).Elem()
		for i, field := range allFields()[p.Function()] {
			if !yield(field, call.Field(i)) {
				return
			}
		}
	}
}

// Handles yields the handles among the fields of p that are not null, without
// looking inside structs.
func Handles(p Params) iter.Seq2[Field, handles.Handle] {
	return func(yield func(Field, handles.Handle) bool) { eachHandle(p, yield) }
}

// eachHandle stands apart so that Handles is inlined, and a loop over it allocates nothing.
func eachHandle(p Params, yield func(Field, handles.Handle) bool) {
	call, fields := reflect.ValueOf(p).Elem(), allFields()[p.Function()]
	for i := range fields {
		if fields[i].Kind == 0 {
			continue
		}
		switch value := reflect.Indirect(call.Field(i)); value.Kind() {
		case reflect.Slice:
			for j := range value.Len() {
				if h := value.Index(j).Uint(); h != 0 && !yield(fields[i], handles.Handle(h)) {
					return
				}
			}
		case reflect.Uint64:
			if h := value.Uint(); h != 0 && !yield(fields[i], handles.Handle(h)) {
				return
			}
		}
	}
}

var allFields = sync.OnceValue(func() *[len(entryPoints)][]Field {
	var all [len(entryPoints)][]Field
	for _, f := range tableOrder {
		for field := range reflect.TypeOf(f.entry().params).Elem().Fields() {
			all[f] = append(all[f], Field{field.Name, Role(field.Tag.Get("ur")), kindIn(field.Type)})
		}
	}
	return &all
})

func kindIn(t reflect.Type) handles.Kind {
	if t.Kind() == reflect.Slice || t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if handle, ok := reflect.TypeAssert[interface{ Kind() handles.Kind }](reflect.Zero(t)); ok {
		return handle.Kind()
	}
	return 0
}
