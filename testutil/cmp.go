package testutil

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/calljson"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// Name gives an object a role, such as "upload queue". Under [CmpOptions] it stands
// for the handle, so objects of two mocks that play one role are equal.
func (s *Spy) Name(h Handle, role string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.roles[untyped(h)] = role
}

// NameMemory is [Spy.Name] for the USM allocation that ptr points into. It panics
// if there is none.
func (s *Spy) NameMemory(ptr ur.Ptr, role string) {
	at, _ := s.locate(ptr)
	if at.allocation == 0 {
		panic(fmt.Sprintf("testutil: %v points into no allocation of the simulated device", ptr))
	}
	s.Name(at.allocation, role)
}

// CmpOptions makes go-cmp compare and show parameter structs, [Call] values and
// [sim.Snapshot] values, even those of different mocks:
//
//   - a handle as its role in one of the spies, or else as "queue#2";
//   - a pointer as an allocation and an offset, and one to Go memory by its size;
//   - the answer to a query as a value of its type;
//   - a callback by whether it is set, and an error by its text.
//
// A Call knows its own mock's memory. Other pointers are looked up in the spies in order.
func CmpOptions(spies ...*Spy) cmp.Option {
	n := namer(spies)
	isHandle := func(p cmp.Path) bool {
		t := p.Last().Type()
		return t != nil && t.Kind() == reflect.Uint64 && t.Implements(reflect.TypeFor[Handle]())
	}
	isFunc := func(p cmp.Path) bool { return p.Last().Type() != nil && p.Last().Type().Kind() == reflect.Func }
	return cmp.Options{
		cmpopts.EquateEmpty(),
		cmp.FilterPath(isHandle, cmp.Transformer("Role", func(h Handle) string { return n.role(untyped(h)) })),
		cmp.FilterPath(isFunc, cmp.Transformer("IsSet", func(f any) bool { return !reflect.ValueOf(f).IsNil() })),
		cmp.Transformer("Place", n.pointer),
		cmp.Transformer("Call", n.call),
		cmp.Transformer("Query", decodeQuery),
		cmp.FilterPath(isErrorField, cmp.Transformer("Text", func(err any) string { return fmt.Sprint(err) })),
	}
}

func isErrorField(p cmp.Path) bool { return p.Last().Type() == reflect.TypeFor[error]() }

// IgnoreTimestamps adds to [CmpOptions] that virtual times do not count.
func IgnoreTimestamps() cmp.Option {
	return cmp.Options{
		cmpopts.IgnoreFields(sim.Snapshot{}, "Now"),
		cmpopts.IgnoreFields(sim.Completed{}, "Queued", "Start", "End"),
		cmpopts.IgnoreFields(ur.DeviceGetGlobalTimestampsParams{}, "DeviceTimestamp", "HostTimestamp"),
		cmpopts.IgnoreTypes(timestamp(0)),
	}
}

type namer []*Spy

func (n namer) named(h handles.Handle) (string, bool) {
	for _, s := range n {
		s.mu.Lock()
		role, ok := s.roles[h]
		s.mu.Unlock()
		if ok {
			return role, true
		}
	}
	return "", false
}

func (n namer) role(h handles.Handle) string {
	if role, ok := n.named(h); ok {
		return role
	}
	return h.String()
}

func (n namer) place(at place) string {
	if role, ok := n.named(at.allocation); ok {
		at.location.Allocation = role
	}
	return at.location.String()
}

func (n namer) pointer(ptr ur.Ptr) string {
	for _, s := range n {
		if at, ok := s.locate(ptr); ok {
			return n.place(at)
		}
	}
	return ptr.String()
}

// comparedCall is a call with the pointers taken out of its parameters, since two
// mocks may use one address for different things.
type comparedCall struct {
	Params   ur.Params
	Pointers map[string]string
	Err      error
}

func (n namer) call(c Call) comparedCall {
	compared := comparedCall{callbacks.Clone(c.Params), map[string]string{}, c.Err}
	if c.Params == nil {
		return compared
	}
	for field, value := range ur.Fields(compared.Params) {
		ptr, isPtr := reflect.TypeAssert[ur.Ptr](value)
		if !isPtr {
			continue
		}
		value.SetZero()
		if at, ok := c.places[field.Name]; ok {
			compared.Pointers[field.Name] = n.place(at)
		} else {
			compared.Pointers[field.Name] = n.pointer(ptr)
		}
	}
	return compared
}

// comparedQuery is a query with its answer decoded.
type comparedQuery struct {
	ur.Query
	// Room is the size of the caller's buffer, and Size that of the answer.
	Room, Size int
	Answer     any
}

type timestamp uint64

func decodeQuery(p ur.QueryParams) comparedQuery {
	call := reflect.ValueOf(p).Elem()
	if !call.IsValid() {
		return comparedQuery{}
	}
	buffer, size := call.FieldByName("PropValue").Bytes(), int(call.FieldByName("PropSize").Int())
	data := slices.Clip(buffer[:min(max(size, 0), len(buffer))])
	compared := comparedQuery{p.Query(), len(buffer), size, data}
	t := calljson.AnswerType(compared.Property)
	if compared.Function == ur.FunctionEventGetProfilingInfo {
		t = reflect.TypeFor[timestamp]()
	}
	if t != nil && len(data) > 0 {
		if answer := reflect.New(t); info.Decode(data, answer.Interface()) == nil {
			compared.Answer = answer.Elem().Interface()
		}
	}
	return compared
}
