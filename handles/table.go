package handles

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/urmock/urmock/internal/support/friend"
)

// lastTag is the only state that tables share. Tags tell their handles apart, and appear in no
// output.
var lastTag atomic.Uint32

// Table is one mock's objects. It is safe for concurrent use, and its memory
// grows only with the objects that are alive at once.
type Table struct {
	friendAccess
	identity Identity
	reuse    atomic.Bool
	budget   stackBudget
	capture  func() Site
	foreign  bool
	watch    func(*Object)
	// loans is nil until the table takes a handle that it did not issue.
	loans       atomic.Pointer[loans]
	hasStandIns atomic.Bool

	mu     sync.Mutex
	index  index
	added  uint64
	issued [numKinds]uint64
	// free holds the released serials of each kind, when they are to be reused.
	free map[Kind][]uint64
}

// friends has the methods of a table that are for urmock's own packages.
type friends struct{ table *Table }

type friendAccess = friend.Access[friends]

// NewTable returns an empty table.
func NewTable() *Table {
	tag := nextTag()
	t := &Table{identity: Identity{tag, tag}}
	t.friendAccess = friend.Grant(friends{t})
	t.index.init()
	return t
}

// ReuseValues makes the value of each object that dies from now on come back for
// the next object of its kind, as addresses do under a real allocator. A stale
// handle then passes for the newer object.
func (t *Table) ReuseValues() { t.reuse.Store(true) }

// Add gives o, a zero Object that is usually a field of value, a handle and one
// reference. The parent may be nil; o holds it until o dies. Site may be zero.
func (t *Table) Add(o *Object, kind Kind, value any, parent *Object, site Site) Handle {
	return t.add(o, t.identity.tagFor(kind), kind, value, parent, site)
}

// AddDummy is [Table.Add] for an object with no device behind it. See [Handle.IsDummy].
func (f friends) AddDummy(o *Object, kind Kind, value any, parent *Object, site Site) Handle {
	return f.table.add(o, f.table.identity.Own|dummyTag, kind, value, parent, site)
}

func (t *Table) add(o *Object, tag uint32, kind Kind, value any, parent *Object, site Site) Handle {
	if kind == 0 || kind >= numKinds {
		panic("handles: no such " + kind.String())
	}
	if parent != nil && parent.Hold() {
		o.parent = parent
	}
	o.table, o.value = t, value
	o.made.store(site)
	o.state.Add(1)

	t.mu.Lock()
	t.added++
	o.order = t.added
	o.handle = makeHandle(tag, kind, t.nextSerial(kind))
	t.index.insert(o)
	t.mu.Unlock()
	if t.watch != nil {
		t.watch(o)
	}
	return o.handle
}

// Watch makes the table call changed when an object is added, and when its last reference is
// released. Call it before the table is used.
func (f friends) Watch(changed func(*Object)) { f.table.watch = changed }

func (t *Table) nextSerial(kind Kind) uint64 {
	if t.free != nil && len(t.free[kind]) > 0 {
		free := t.free[kind]
		t.free[kind] = free[:len(free)-1]
		return free[len(free)-1]
	}
	t.issued[kind]++
	return t.issued[kind]
}

func (t *Table) recycle(h Handle) {
	if !t.reuse.Load() {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.free == nil {
		t.free = map[Kind][]uint64{}
	}
	t.free[h.Kind()] = append(t.free[h.Kind()], h.Serial())
}

// Peek is the fast path of [Table.Lookup], small enough to be inlined. If it returns nil, call
// Lookup.
func (t *Table) Peek(h Handle, kind Kind) *Object {
	o := t.index.ring.Load().slot(h).Load()
	if o != nil && o.handle == h && h.Kind() == kind && o.state.Load()&refMask != 0 {
		return o
	}
	return nil
}

// Lookup returns the object that h names, if h is a valid handle of that kind.
// Otherwise the error is an [*Error].
func (t *Table) Lookup(h Handle, kind Kind) (*Object, error) {
	o := t.Find(h)
	if o != nil && h.Kind() == kind && isValid(o.state.Load()) {
		return o, nil
	}
	return t.useForeign(h, kind, o, 0)
}

// Find returns the object that h names, released or not. It returns nil if h is
// not from this table, or died so long ago that it is forgotten.
func (t *Table) Find(h Handle) *Object {
	if o := t.index.slot(h).Load(); o != nil && o.handle == h {
		return o
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.index.find(h)
}

// Retain adds a reference to a valid handle.
func (t *Table) Retain(h Handle, kind Kind) error {
	o := t.Find(h)
	if o != nil && h.Kind() == kind && o.TryRetain() {
		return nil
	}
	_, err := t.useForeign(h, kind, o, 1)
	return err
}

// Release drops a reference, and notes its caller if that was the last.
func (t *Table) Release(h Handle, kind Kind) error {
	o := t.Find(h)
	if err := t.drop(h, kind, o); err != nil {
		return err
	}
	if o != nil && o.RefCount() == 0 {
		o.NoteReleased(t.Here())
	}
	return nil
}

// Drop is [Table.Release] without recording the caller. It is for a back end, whose mock
// records that itself.
func (t *Table) Drop(h Handle, kind Kind) error { return t.drop(h, kind, t.Find(h)) }

func (t *Table) drop(h Handle, kind Kind, o *Object) error {
	if o != nil && h.Kind() == kind && (o.Release() || o.Pinned()) {
		return nil
	}
	_, err := t.useForeign(h, kind, o, -1)
	return err
}

// diagnose explains why h, which names o if that is not nil, was refused.
func (t *Table) diagnose(h Handle, want Kind, o *Object) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := &Error{Handle: h, Want: want}
	switch {
	case h == 0:
		err.Cause = ErrNull
	case !h.wellFormed():
		err.Cause = ErrMadeUp
	case h.tag() != t.identity.tagFor(h.Kind()) && !t.identity.isOwnDummy(h):
		err.Cause = ErrForeign
	case h.Serial() > t.issued[h.Kind()]:
		err.Cause = ErrMadeUp
	case h.Kind() != want:
		err.Cause = ErrWrongKind
	default:
		err.Cause = ErrReleased
	}
	if o != nil {
		err.Made, err.Released = o.Sites()
	}
	return err
}

// Live returns the objects that still have references, oldest first, leaving out
// pinned ones. At the end of a test these are its leaks.
func (t *Table) Live() []*Object { return t.liveSince(0) }

func (t *Table) liveSince(moment uint64) []*Object {
	var live []*Object
	t.mu.Lock()
	for o := range t.index.all {
		if o.order > moment && o.RefCount() > 0 && !o.Pinned() {
			live = append(live, o)
		}
	}
	t.mu.Unlock()
	slices.SortFunc(live, func(a, b *Object) int { return cmp.Compare(a.order, b.order) })
	return live
}
