package kernel

import (
	"unsafe"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/itt"
)

// SyncAcquired tells ITT subscribers that the work-item has taken the lock at
// element i. It orders nothing: atomics do that.
func SyncAcquired[T any](lock Array[T], i int) {
	annotateElement(itt.Event{Kind: itt.SyncAcquired}, lock, i)
}

// SyncReleasing tells ITT subscribers that the work-item is about to give up the
// lock at element i.
func SyncReleasing[T any](lock Array[T], i int) {
	annotateElement(itt.Event{Kind: itt.SyncReleasing}, lock, i)
}

// Annotate tells ITT subscribers of this range of local memory.
func (l Local[T]) Annotate() {
	annotateElement(itt.Event{Kind: itt.LocalRange, Size: uint64(l.Len()) * uint64(unsafe.Sizeof(*new(T)))}, l, 0)
}

func annotateElement[T any](event itt.Event, elements Array[T], i int) {
	a := elements.memory()
	a.run.current.annotateMemory(event, element[T](a, i, 0))
}

func (it *Item) annotateMemory(event itt.Event, at check.Access) {
	if it.run.subscriber != nil {
		event.Object, event.Offset = at.Object.Locate(at.Address)
		it.send(event)
	}
}

func (it *Item) annotate(kind itt.Kind) {
	if it.run.subscriber != nil {
		it.send(itt.Event{Kind: kind})
	}
}

func (it *Item) send(event itt.Event) {
	r := it.run
	event.Kernel, event.Group, event.Item = r.Name(), it.group.id, uint64(it.GlobalLinearID())
	if event.Kind == itt.Start {
		event.Size = r.launch.GroupSize()
	}
	r.subscriber(event)
}
