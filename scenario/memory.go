package scenario

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// maxMemory is the most memory that a scenario may hold at once.
const maxMemory = 1 << 30

// ledger counts the memory that a scenario holds. The heap's own statistics cannot be used,
// since scenarios run in parallel. It is safe for concurrent use.
type ledger struct {
	limit int

	mu      sync.Mutex
	total   int
	charges []charge
	// counted has the first byte of each piece that addBytes has counted.
	counted sync.Map
}

type charge struct {
	size   int
	isHeld func() bool
}

// add counts size bytes for as long as they are held, or fails if there is no room for them.
func (l *ledger) add(size int, isHeld func() bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if size > l.limit-l.total {
		runtime.GC() // This clears the weak pointers to data that is no longer used.
		l.recount()
	} else if len(l.charges) == cap(l.charges) {
		l.recount()
	}
	if size > l.limit-l.total {
		return fmt.Errorf("a scenario may hold up to %d MiB of memory: this one has %d bytes, and needs %d more", l.limit>>20, l.total, size)
	}
	if size > 0 {
		l.total, l.charges = l.total+size, append(l.charges, charge{size, isHeld})
	}
	return nil
}

// recount drops the charges that are no longer held, and leaves capacity for as many again.
func (l *ledger) recount() {
	held := slices.DeleteFunc(l.charges, func(c charge) bool { return !c.isHeld() })
	l.total, l.charges = 0, slices.Grow(held, len(held))
	for _, c := range held {
		l.total += c.size
	}
}

// addBytes counts bytes once, for as long as anything refers to them.
func (l *ledger) addBytes(data []byte) error {
	// Small pieces are not counted: the limit on a script's size bounds their total.
	const negligible = 64
	if len(data) <= negligible {
		return nil
	}
	first := weak.Make(&data[0])
	if _, known := l.counted.LoadOrStore(first, nil); known {
		return nil
	}
	return l.add(len(data), func() bool {
		if first.Value() != nil {
			return true
		}
		l.counted.Delete(first)
		return false
	})
}

// allocation is memory in the simulator. It counts towards the limit only once it is written
// to.
type allocation struct {
	size, counted int
	onHost        bool
	// first is the first byte of host memory. A name or a logged call that points into that
	// keeps it in the heap even after it is freed.
	first weak.Pointer[byte]
}

// poisoned is how much of a host allocation the simulator fills when it is made or freed.
const poisoned = 64 << 20

// countWritten counts size more bytes of an allocation, up to its whole size.
func (s *script) countWritten(h handles.Handle, size int) error {
	a, object := s.allocations[h], s.mock.Handles.Find(h)
	if a == nil || object == nil {
		return nil
	}
	size = min(size, a.size-a.counted)
	err := s.memory.add(size, func() bool { return object.Alive() || a.first.Value() != nil })
	if err == nil {
		a.counted += size
	}
	return err
}

// allocationIn returns the handle that a parameter is or points into, or null.
func (s *script) allocationIn(field ur.Field, value reflect.Value) handles.Handle {
	if ptr, isPtr := reflect.TypeAssert[ur.Ptr](value); isPtr {
		return s.mock.Sim.Allocation(ptr)
	}
	if field.Kind != 0 && value.CanUint() {
		return handles.Handle(value.Uint())
	}
	return 0
}

// extentOf returns the size in bytes that a call's parameters state, or -1 if they state none.
func extentOf(p ur.Params) int {
	if ptr, size := effects.Allocated(p); ptr != nil {
		return size
	}
	for _, operand := range effects.Of(p.Function()).Operands {
		if size, ok := operand.SizeIn(p); ok {
			return size
		}
	}
	return -1
}

// countUse counts what a call may write, before it is made. A kernel may write all that it is given.
func (s *script) countUse(p ur.Params) error {
	e := effects.Of(p.Function())
	mayWrite := e.Has(effects.Bind) || e.IsCommand() && !e.Has(effects.Free, effects.Hint)
	if s.open().Sim == nil || !mayWrite {
		return nil
	}
	size := extentOf(p)
	// Device pages that are filled with one pattern share their memory.
	isFill := e.Queue.Exists() && e.Has(effects.Fill) && size >= 0
	for field, value := range ur.Fields(p) {
		h := s.allocationIn(field, value)
		a := s.allocations[h]
		if a == nil || isFill && !a.onHost {
			continue
		}
		written := size
		if size < 0 {
			written = a.size
		}
		if err := s.countWritten(h, written); err != nil {
			return err
		}
	}
	return nil
}

// countMade records the memory that a call has allocated, and counts the part that is written
// at once.
func (s *script) countMade(p ur.Params) error {
	if s.mock.Sim == nil {
		return nil
	}
	if mapping, ok := p.(*ur.EnqueueMemBufferMapParams); ok {
		mapped, _, _ := mapping.Mapped.Host()
		return s.memory.addBytes(mapped)
	}
	for field, value := range ur.Fields(p) {
		h := s.allocationIn(field, value)
		if !field.Role.IsOutput() || h == 0 || s.allocations[h] != nil {
			continue
		}
		a, written := &allocation{size: max(extentOf(p), 0)}, 0
		if e := effects.Of(p.Function()); e.Allocates == effects.USM && e.OnHost {
			a.onHost, written = true, poisoned
			if whole, _, _ := value.Interface().(ur.Ptr).Host(); len(whole) > 0 {
				a.first = weak.Make(&whole[0])
			}
		}
		switch p := p.(type) {
		case *ur.PhysicalMemCreateParams:
			a.size = p.Size
		case *ur.MemBufferCreateParams:
			if p.Flags&(ur.MemFlagUseHostPointer|ur.MemFlagAllocCopyHostPointer) != 0 {
				written = a.size
			}
		case *ur.MemImageCreateParams:
			a.size = s.sizeOf(p.Mem)
			if !p.Host.IsNil() {
				written = a.size
			}
		case *ur.ProgramCreateWithILParams:
			a.size, written = len(p.IL), len(p.IL)
		case *ur.ProgramCreateWithBinaryParams:
			for _, binary := range p.Binaries {
				a.size += len(binary)
			}
			written = a.size
		}
		if a.size == 0 {
			return nil
		}
		s.allocations[h] = a
		return s.countWritten(h, written)
	}
	return nil
}

// sizeOf returns the size of a buffer or an image, or 0 if it is none of the simulator's.
func (s *script) sizeOf(mem ur.Mem) int {
	if s.mock.Handles.Peek(handles.Handle(mem), handles.Mem) == nil {
		return 0
	}
	size, _ := info.Get(s.mock.Sim, mem, info.MemSize)
	return size
}
