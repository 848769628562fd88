package kernel

import (
	"fmt"
	"reflect"
	"slices"
	"unsafe"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// Array is a [Global] or a [Local].
type Array[T any] interface {
	Len() int
	Load(i int) T
	Store(i int, value T)
	memory() *array
}

// Global is a parameter that points to elements in global memory: a USM
// allocation or a buffer.
type Global[T any] struct{ array *array }

// Len returns the number of elements from the pointer to the end of its
// allocation, which is 0 for a null pointer.
func (g Global[T]) Len() int { return length[T](g.array) }

// Load returns element i. It is a finding if a number is uninitialised, or all
// of a struct or array is: use [Copy] to move such bytes.
func (g Global[T]) Load(i int) T { return load[T](g.array, i, g.array.run.step()) }

// Store sets element i.
func (g Global[T]) Store(i int, value T) { store(g.array, i, value, g.array.run.step()) }

func (g Global[T]) memory() *array { return g.array }

func (Global[T]) describe() (kind launch.Kind, self, element reflect.Type) {
	return launch.Pointer, reflect.TypeFor[Global[T]](), reflect.TypeFor[T]()
}

// Local is a parameter that points to elements shared by one work-group. Its
// argument is a size in bytes, and it starts uninitialised in each group.
type Local[T any] struct{ array *array }

// Len returns the number of elements.
func (l Local[T]) Len() int { return length[T](l.array) }

// Load returns element i, as [Global.Load] does.
func (l Local[T]) Load(i int) T { return load[T](l.array, i, l.array.run.step()) }

// Store sets element i.
func (l Local[T]) Store(i int, value T) { store(l.array, i, value, l.array.run.step()) }

func (l Local[T]) memory() *array { return l.array }

func (Local[T]) describe() (kind launch.Kind, self, element reflect.Type) {
	return launch.Local, reflect.TypeFor[Local[T]](), reflect.TypeFor[T]()
}

// array is a pointer argument.
type array struct {
	run      *run
	arg      *launch.Arg // for an image or a sampler
	address  uint64
	global   *check.Object // nil for local memory
	variable check.Variable
}

func (a *array) object() *check.Object {
	if a.global != nil {
		return a.global
	}
	return a.run.current.group.Variable(a.variable)
}

func length[T any](a *array) int {
	o := a.object()
	if !o.Exists() || !o.Holds(a.address, 0) {
		return 0
	}
	return int((o.Base + o.Size - a.address) / max(1, uint64(unsafe.Sizeof(*new(T)))))
}

// maxOffset keeps the address of a huge index from wrapping around into its allocation.
const maxOffset = 1 << 62

func element[T any](a *array, i int, site check.Site) check.Access {
	var zero T
	size := max(1, int(unsafe.Sizeof(zero)))
	return check.Access{
		Lane: a.run.current.lane, Site: site, Object: a.object(),
		Address: a.address + uint64(min(max(i, -maxOffset/size), maxOffset/size)*size),
		Align:   uint64(unsafe.Alignof(zero)),
	}
}

func load[T any](a *array, i int, site check.Site) (value T) {
	it, data := a.run.current, bytesOf(&value)
	origins := a.run.originsFor(len(data))
	if !it.group.Read(element[T](a, i, site), data, origins) {
		return value
	}
	// Padding and unused members may be uninitialised.
	if kind := reflect.TypeFor[T]().Kind(); kind != reflect.Struct && kind != reflect.Array || !slices.Contains(origins, nil) {
		first := slices.IndexFunc(origins, func(o *memory.Origin) bool { return o != nil })
		it.group.UninitializedLoad(element[T](a, i, site), origins[first])
	}
	return value
}

func store[T any](a *array, i int, value T, site check.Site) {
	a.run.current.group.Write(element[T](a, i, site), bytesOf(&value), nil)
}

// Copy sets dst[i] to src[j]. Unlike a load and a store, it may move
// uninitialised bytes, which stay so.
func Copy[T any](dst Array[T], i int, src Array[T], j int) {
	r := src.memory().run
	site, group := r.step(), r.current.group
	data := bytesOf(new(T))
	origins := r.originsFor(len(data))
	if !group.Read(element[T](src.memory(), j, site), data, origins) {
		origins = nil
	}
	group.Write(element[T](dst.memory(), i, site), data, origins)
}

// At returns the elements at an address that the kernel was given inside a
// value, or has loaded from memory.
func At[T any](it *Item, address uint64) Global[T] {
	mustBePlain(reflect.TypeFor[T](), "kernel.At")
	return Global[T]{&array{run: it.run, address: address, global: it.run.checker.Find(address)}}
}

// DeviceGlobal is an array that belongs to a program, starts as zeros, and which
// the host reads and writes by name. Pass it to [New] as an [Option] of each
// kernel that uses it.
type DeviceGlobal[T any] struct{ global launch.Global }

// NewDeviceGlobal describes a device global with a number of elements.
func NewDeviceGlobal[T any](name string, elements int) DeviceGlobal[T] {
	mustBePlain(reflect.TypeFor[T](), "device global "+name)
	return DeviceGlobal[T]{launch.Global{Name: name, Size: uint64(elements) * uint64(unsafe.Sizeof(*new(T)))}}
}

func (d DeviceGlobal[T]) apply(info *launch.Info) { info.Globals = append(info.Globals, d.global) }

// In returns the elements that belong to the running kernel's program.
func (d DeviceGlobal[T]) In(it *Item) Global[T] {
	view, ok := it.run.launch.Globals[d.global.Name]
	if !ok {
		panic(fmt.Sprintf("device global %s was not passed to kernel.New", d.global.Name))
	}
	o := it.run.checker.Bind(view, nil)
	return Global[T]{&array{run: it.run, address: o.Base, global: o}}
}

// SpecConstant returns the value of a specialization constant, or fallback if
// the program did not set it. It panics if the value is not as large as a T.
func SpecConstant[T Number | ~bool](it *Item, id uint32, fallback T) T {
	set, ok := it.run.launch.Constants[id]
	if ok && len(set) != int(unsafe.Sizeof(fallback)) {
		panic(fmt.Sprintf("specialization constant %d has %d bytes, which is not a %T", id, len(set), fallback))
	}
	copy(bytesOf(&fallback), set)
	return fallback
}
