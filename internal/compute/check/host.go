package check

import (
	"sync/atomic"
	"unsafe"

	"github.com/urmock/urmock/internal/device/memory"
)

// This file supports kernels that communicate with the host while they run. Host threads
// really do run in parallel with the kernel, so a system-wide atomic must use the processor's
// atomic instructions.

// isSharedWithHost reports whether the operation must be atomic to threads of the host, which
// can access the object's bytes directly.
func (op *Atomic) isSharedWithHost(o *Object) bool {
	return op.SystemWide && o.Space == Global && o.store != nil && o.store.block.Kind() == memory.Host
}

// hasProcessorAtomics reports whether a word is wide and aligned enough for [Atomic.applyShared].
func hasProcessorAtomics(word []byte) bool {
	return len(word) >= 4 && uintptr(unsafe.Pointer(&word[0]))&uintptr(len(word)-1) == 0
}

// applyShared does an atomic operation on a word that the host may be changing. It returns the
// word's old and new values, and whether the operation stored.
func (op *Atomic) applyShared(lane int, word []byte) (old, value uint64, stored bool) {
	address := unsafe.Pointer(&word[0])
	if op.Size == 4 {
		return update(op, lane, (*atomic.Uint32)(address))
	}
	return update(op, lane, (*atomic.Uint64)(address))
}

// atomicWord is [atomic.Uint32] or [atomic.Uint64].
type atomicWord[W uint32 | uint64] interface {
	Load() W
	CompareAndSwap(old, value W) bool
}

func update[W uint32 | uint64](op *Atomic, lane int, word atomicWord[W]) (old, value uint64, stored bool) {
	for {
		old = uint64(word.Load())
		if op.Update != nil {
			value, stored = op.Update(lane, old)
		}
		if !stored {
			return old, old, false
		}
		if word.CompareAndSwap(W(old), W(value)) {
			return old, value, true
		}
	}
}

// AwaitsHost reports whether a work-group that has used up its step budget should get a new
// one, because it has been polling memory that the host can still change.
func (c *Checker) AwaitsHost() bool {
	if !c.polledHost || c.hostIsStuck || c.launch.HostCanAct == nil {
		return false
	}
	// The host may have written just before it blocked, so the group gets one more budget even
	// then.
	c.polledHost, c.hostIsStuck = false, !c.launch.HostCanAct()
	return true
}
