package handles

import (
	"strconv"
	"sync/atomic"
)

// Object is what a handle names. Its methods are safe for concurrent use.
//
// An object counts two things. References belong to the code under test, which
// must release each. Holds belong to other objects, as a queue holds its
// context. The handle is valid while there are references; the object lives
// until the holds are gone too.
type Object struct {
	state  atomic.Uint64
	handle Handle
	table  *Table
	parent *Object
	value  any
	// order is the object's place among all of its table's objects.
	order          uint64
	made, released siteCell
	// destructors is the newest of the functions given to [Object.OnDestroy].
	destructors atomic.Pointer[destructor]
	attachments atomic.Pointer[attachment]
	nickname    atomic.Pointer[string]
}

type destructor struct {
	call  func()
	older *destructor
}

// The fields of Object.state. They share a word so that exactly one caller sees
// the object die.
const (
	refMask   = 1<<31 - 1
	oneHold   = 1 << 31
	lentBit   = 1 << 62
	pinnedBit = 1 << 63
)

func isAlive(state uint64) bool { return state&^lentBit != 0 }

func isValid(state uint64) bool {
	return state&(refMask|pinnedBit) != 0 || state > lentBit
}

// Finalizer is implemented by a value given to [Table.Add] that has something
// to undo when its object dies.
type Finalizer interface {
	// Finalize runs once, on the goroutine that dropped the last reference or
	// hold, before the parent is let go.
	Finalize()
}

// Handle returns the object's handle.
func (o *Object) Handle() Handle { return o.handle }

// String returns the name of the object's handle.
func (o *Object) String() string { return o.handle.String() }

// SetNickname gives the object a name of the program's choosing.
func (o *Object) SetNickname(name string) { o.nickname.Store(&name) }

// Title returns the name of the object's handle, followed by any nickname in quotes.
func (o *Object) Title() string {
	if nickname := o.nickname.Load(); nickname != nil {
		return o.String() + " " + strconv.Quote(*nickname)
	}
	return o.String()
}

// Parent returns the object that this one holds for as long as it lives, or nil.
func (o *Object) Parent() *Object { return o.parent }

// Value returns what was given to [Table.Add].
func (o *Object) Value() any { return o.value }

// RefCount returns the number of references.
func (o *Object) RefCount() int { return int(o.state.Load() & refMask) }

// Alive reports whether the object has a reference or a hold.
func (o *Object) Alive() bool { return isAlive(o.state.Load()) }

// TryRetain adds a reference if the handle is still valid. It never revives a
// released one.
func (o *Object) TryRetain() bool { return o.addIf(isValid, 1) }

// Release drops a reference, and reports whether there was one to drop.
func (o *Object) Release() bool {
	for {
		state := o.state.Load()
		if state&refMask == 0 {
			return false
		}
		if o.state.CompareAndSwap(state, state-1) {
			if state&refMask == 1 && o.table.watch != nil {
				o.table.watch(o)
			}
			o.finishIfDead(state - 1)
			return true
		}
	}
}

// Hold keeps the object alive until Unhold, and reports false if it is dead already.
func (o *Object) Hold() bool { return o.addIf(isAlive, oneHold) }

// Unhold undoes a successful Hold.
func (o *Object) Unhold() { o.finishIfDead(o.state.Add(^uint64(oneHold - 1))) }

// Lend returns the handle for a query to give out without a reference. From then
// on the handle stays valid for as long as the object lives: a kernel's program
// may be used although its creator has released it.
func (o *Object) Lend() Handle {
	if o.state.Load()&lentBit == 0 {
		o.state.Or(lentBit)
	}
	return o.handle
}

// Pin makes the object part of the mock, like a platform: it is always valid,
// never dies and never leaks. Its references are still counted.
func (o *Object) Pin() { o.state.Or(pinnedBit) }

// Pinned reports whether Pin was called.
func (o *Object) Pinned() bool { return o.state.Load()&pinnedBit != 0 }

// Sites returns where the object was made and, once it has no references, where
// the last was released.
func (o *Object) Sites() (made, released Site) { return o.made.load(), o.released.load() }

// NoteMade records where the object was made, for one added with no site.
func (o *Object) NoteMade(site Site) { o.made.store(site) }

// NoteReleased records where the last reference was released.
func (o *Object) NoteReleased(site Site) { o.released.store(site) }

// OnDestroy has call called when the object dies, after its [Finalizer]. The newest is
// called first. The caller must keep the object alive until OnDestroy returns.
func (o *Object) OnDestroy(call func()) {
	d := &destructor{call, o.destructors.Load()}
	for !o.destructors.CompareAndSwap(d.older, d) {
		d.older = o.destructors.Load()
	}
}

func (o *Object) addIf(allowed func(state uint64) bool, delta uint64) bool {
	for {
		state := o.state.Load()
		if !allowed(state) {
			return false
		}
		if o.state.CompareAndSwap(state, state+delta) {
			return true
		}
	}
}

func (o *Object) finishIfDead(state uint64) {
	if isAlive(state) {
		return
	}
	if finalizer, ok := o.value.(Finalizer); ok {
		finalizer.Finalize()
	}
	for d := o.destructors.Load(); d != nil; d = d.older {
		d.call()
	}
	if o.parent != nil {
		o.parent.Unhold()
	}
	if o.order != 0 { // A stand-in's handle is not the table's to reuse.
		o.table.recycle(o.handle)
	}
}
