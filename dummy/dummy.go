// Package dummy is a back end on which every call succeeds. It makes, retains and
// releases dummy handles and does nothing else: it moves no data, checks no
// parameter, and answers a query with zeros, or with the object's reference count.
//
// It suits tests that script every answer that matters with hooks. It still
// reports a handle that was released, is of the wrong kind or is another mock's;
// null and made-up values pass. There is one adapter, one platform and one device.
// An object keeps alive what it was made from, as a kernel does its program, and is its own
// native object.
package dummy

import (
	"errors"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/internal/support/pruned"
	"github.com/urmock/urmock/ur"
)

// Backend is a [ur.API]. It is safe for concurrent use.
type Backend struct {
	ur.Handler
	friendAccess
	table  *handles.Table
	report func(finding.Finding)
	// zeros is as long as any answer of fixed size.
	zeros [64]byte
	// ranges counts the device addresses that were handed out.
	ranges atomic.Uint64
	// images counts the numbers that were handed out for bindless images and their memory.
	images   atomic.Uint64
	captures captures

	mu sync.Mutex
	// fixtures holds the one object of each kind that belongs to the mock.
	fixtures    map[handles.Kind]*handles.Object
	allocations pruned.Map[uint64, *handles.Object]
	natives     pruned.Map[ur.NativeHandle, handles.Handle]
}

// friends has the methods of a back end that are for urmock's own packages.
type friends struct{ backend *Backend }

type friendAccess = friend.Access[friends]

// New returns a back end that keeps its objects in table and gives its findings to report.
func New(table *handles.Table, report func(finding.Finding)) *Backend {
	b := &Backend{table: table, report: report}
	b.Handler, b.friendAccess = b.call, friend.Grant(friends{b})
	return b
}

func (b *Backend) call(p ur.Params) error {
	for field, h := range ur.Handles(p) {
		if err := b.use(field, h); err != nil && !errors.Is(err, handles.ErrMadeUp) {
			return misuse.Refuse(b.report, p.Function(), err)
		}
	}
	if query, ok := p.(ur.QueryParams); ok {
		return b.answer(query)
	}
	if b.reuseCall(p) {
		return nil
	}
	if err := b.memoryCall(p); err != nil || b.nativeCall(p) {
		return err
	}
	for field, value := range ur.Fields(p) {
		if field.Role.IsOutput() {
			b.fill(p, field, value)
		}
	}
	return nil
}

func (b *Backend) use(field ur.Field, h handles.Handle) (err error) {
	switch field.Role {
	case ur.RoleRetain:
		err = b.table.Retain(h, field.Kind)
	case ur.RoleRelease:
		err = b.table.Drop(h, field.Kind)
	case ur.RoleIn:
		_, err = b.table.Lookup(h, field.Kind)
	default:
	}
	return err
}

// fill gives a value to an output that is a handle, or the plain number of a bindless image.
func (b *Backend) fill(p ur.Params, field ur.Field, value reflect.Value) {
	if value.Type() == reflect.TypeFor[ur.ImageMemNativeHandle]() || value.Type() == reflect.TypeFor[ur.ImageNativeHandle]() {
		value.SetUint(b.images.Add(1))
	}
	if field.Kind == 0 || value.Kind() == reflect.Pointer && value.IsNil() {
		return
	}
	if value.Kind() == reflect.Slice {
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		value = value.Index(0)
	}
	isRoot := field.Kind == handles.Adapter || field.Kind == handles.Device && p.Function() != ur.FunctionDevicePartition
	if field.Role == ur.RoleNew && !isRoot {
		reflect.Indirect(value).SetUint(uint64(b.add(p, field.Kind)))
		return
	}
	fixture := b.fixture(field.Kind)
	if field.Role == ur.RoleNew {
		fixture.TryRetain()
	}
	reflect.Indirect(value).SetUint(uint64(fixture.Handle()))
}

// parent returns the input of p that a new object of that kind keeps alive, or nil.
func (b *Backend) parent(p ur.Params, child handles.Kind) (parent *handles.Object) {
	nearest := handles.Context
	switch child {
	case handles.Kernel:
		nearest = handles.Program
	case handles.Event, handles.USM:
		nearest = handles.Queue
	case handles.ExecutableGraph:
		nearest = handles.Graph
	case handles.Device, handles.Mem:
		nearest = child
	default:
	}
	for field, h := range ur.Handles(p) {
		if field.Role == ur.RoleIn && (field.Kind == nearest || field.Kind == handles.Context && parent == nil) {
			parent = b.table.Find(h)
		}
	}
	return parent
}

func (b *Backend) fixture(kind handles.Kind) *handles.Object {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.fixtures == nil {
		b.fixtures = map[handles.Kind]*handles.Object{}
	}
	if b.fixtures[kind] == nil {
		o := &handles.Object{}
		b.table.Add(o, kind, nil, nil, handles.Site{})
		o.Pin()
		o.Release()
		b.fixtures[kind] = o
	}
	return b.fixtures[kind]
}

func (b *Backend) answer(p ur.QueryParams) error {
	query := p.Query()
	size, isArray := query.Property.Width()
	if isArray && size > 1 {
		// An empty string has its terminator; an empty array has nothing.
		size = 0
	}
	value := b.zeros[:size]
	if asksReferenceCount(query.Property) {
		for field, h := range ur.Handles(p) {
			if o, err := b.table.Lookup(h, field.Kind); err == nil {
				value = ur.BytesOf(uint32(o.RefCount()))
			}
		}
	}
	return p.Answer(value)
}

func asksReferenceCount(property ur.Property) bool {
	switch property {
	case ur.AdapterInfoReferenceCount, ur.DeviceInfoReferenceCount, ur.ContextInfoReferenceCount,
		ur.MemInfoReferenceCount, ur.SamplerInfoReferenceCount, ur.USMPoolInfoReferenceCount,
		ur.PhysicalMemInfoReferenceCount, ur.ProgramInfoReferenceCount, ur.KernelInfoReferenceCount,
		ur.QueueInfoReferenceCount, ur.EventInfoReferenceCount, ur.CommandBufferInfoReferenceCount:
		return true
	}
	return false
}
