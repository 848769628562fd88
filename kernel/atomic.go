package kernel

import (
	"unsafe"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/itt"
)

// Number is an integer or floating-point type.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64
}

// Order is the memory order of an atomic access or a fence. What a work-item did
// before it released a word is ordered before what another does after it has
// acquired that word.
type Order = itt.Order

// The memory orders.
const (
	Relaxed        = itt.Relaxed
	Acquire        = itt.Acquire
	Release        = itt.Release
	AcquireRelease = itt.AcquireRelease
)

// Atomic is one element, accessed atomically. Each update returns the old value.
// A work-item that keeps polling an element lets the others run.
type Atomic[T Number] struct {
	array *array
	index int
	order Order
}

// AtomicAt returns element i of an array, for accesses with a memory order.
func AtomicAt[T Number](array Array[T], i int, order Order) Atomic[T] {
	return Atomic[T]{array.memory(), i, order}
}

// Load returns the value.
func (a Atomic[T]) Load() T { return a.access(a.array.run.step(), itt.Load, nil) }

// Store sets the value.
func (a Atomic[T]) Store(value T) {
	a.access(a.array.run.step(), itt.Store, func(T) (T, bool) { return value, true })
}

// Swap sets the value.
func (a Atomic[T]) Swap(value T) T {
	return a.access(a.array.run.step(), itt.Update, func(T) (T, bool) { return value, true })
}

// Add adds to the value.
func (a Atomic[T]) Add(delta T) T {
	return a.access(a.array.run.step(), itt.Update, func(old T) (T, bool) { return old + delta, true })
}

// Min lowers the value to at most limit.
func (a Atomic[T]) Min(limit T) T {
	return a.access(a.array.run.step(), itt.Update, func(old T) (T, bool) { return min(old, limit), true })
}

// Max raises the value to at least limit.
func (a Atomic[T]) Max(limit T) T {
	return a.access(a.array.run.step(), itt.Update, func(old T) (T, bool) { return max(old, limit), true })
}

// Update replaces the value by what change makes of it, such as old|mask. Change is called
// again if the host alters the value meanwhile.
func (a Atomic[T]) Update(change func(old T) T) T {
	return a.access(a.array.run.step(), itt.Update, func(old T) (T, bool) { return change(old), true })
}

// CompareAndSwap sets the value if its bits are those of want, and reports
// whether they were.
func (a Atomic[T]) CompareAndSwap(want, value T) bool {
	old := a.access(a.array.run.step(), itt.Update, func(old T) (T, bool) { return value, toBits(old) == toBits(want) })
	return toBits(old) == toBits(want)
}

func (a Atomic[T]) access(site check.Site, kind itt.AtomicOp, update func(T) (T, bool)) T {
	it, at := a.array.run.current, element[T](a.array, a.index, site)
	op := check.Atomic{Size: uint64(unsafe.Sizeof(T(0))), Order: check.Order(a.order), SystemWide: true, Overwrites: kind == itt.Store}
	// The checker cannot see what Go code does with the old value. An atomic with an order, or
	// one after a fence, is assumed to be able to decide a later non-atomic access.
	op.Awaited = kind != itt.Store && (a.order != Relaxed || it.fenced)
	if update != nil {
		op.Update = func(_ int, old uint64) (uint64, bool) {
			value, store := update(fromBits[T](old))
			return toBits(value), store
		}
	}
	it.annotateMemory(itt.Event{Kind: itt.AtomicStart, Op: kind, Order: a.order}, at)
	old, undefined, changed := it.group.Atomic(at, &op)
	it.annotateMemory(itt.Event{Kind: itt.AtomicFinish, Op: kind, Order: a.order}, at)
	if undefined != nil && kind != itt.Store {
		it.group.Uninitialized(it.lane, site, "is loaded", undefined)
	}
	it.polled(changed)
	return fromBits[T](old)
}

func toBits[T Number](value T) (bits uint64) {
	copy(bytesOf(&bits), bytesOf(&value))
	return bits
}

func fromBits[T Number](bits uint64) (value T) {
	copy(bytesOf(&value), bytesOf(&bits))
	return value
}

// Fence gives the work-item's relaxed atomics the fence's order: those before it acquire, and
// those after it release.
func (it *Item) Fence(order Order) {
	it.fenced = true
	it.group.MemoryFence(it.lane, check.Order(order), check.GlobalFence|check.LocalFence, check.ScopeDevice)
}
