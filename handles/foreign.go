package handles

import (
	"slices"
	"sync"
)

// lender has objects that code outside a table made and counts the references of: a test's
// dummies as seen from its native program, or those that a C++ test allocated.
type lender interface {
	// Lends reports whether h is the lender's, valid or not. It must be quick.
	Lends(h Handle) bool
	// Describe returns the parent and payload of one of its objects.
	Describe(h Handle) (parent Handle, payload []byte)
	// AddReferences adds -1, 0 or 1 references to h and returns the new count, unless h
	// was not valid.
	AddReferences(h Handle, delta int) (count int, wasValid bool)
}

// loans has the objects that stand in a table for handles that it did not issue. They are
// not in its index, so they cost its own handles nothing and are never its leaks.
type loans struct {
	mu      sync.Mutex
	lenders []lender
	// adopted has the made-up values that hooks have handed out.
	adopted map[Handle]bool
	// standIns each have one hold, which stands for the object at the lender.
	standIns map[typedHandle]*Object
}

// typedHandle is a key for values that say nothing of their kind: a test may well use 1 for
// both its platform and its device.
type typedHandle struct {
	handle Handle
	kind   Kind
}

// forever is the lender of adopted values. Nobody counts their references.
type forever struct{}

func (forever) Lends(Handle) bool                     { return true }
func (forever) Describe(Handle) (Handle, []byte)      { return 0, nil }
func (forever) AddReferences(Handle, int) (int, bool) { return 1, true }

func (t *Table) openLoans() *loans {
	if t.loans.Load() == nil {
		t.loans.CompareAndSwap(nil, &loans{adopted: map[Handle]bool{}, standIns: map[typedHandle]*Object{}})
	}
	return t.loans.Load()
}

// Borrow makes the lender's handles valid in the table, as dummies.
func (f friends) Borrow(from lender) {
	x := f.table.openLoans()
	x.mu.Lock()
	defer x.mu.Unlock()
	x.lenders = append(slices.Clip(x.lenders), from)
}

// Adopt makes a made-up value a dummy of any kind that never dies. It ignores other values.
func (f friends) Adopt(h Handle) {
	if !h.IsMadeUp() {
		return
	}
	x := f.table.openLoans()
	// Where a lender's object has died, the address may since have been given to another.
	if from := x.lenderOf(h); from != nil {
		if _, isValid := from.AddReferences(h, 0); isValid {
			return
		}
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.adopted[h] = true
}

// Forget drops what the table knows of a foreign value, which now names another object or none.
func (f friends) Forget(h Handle) {
	x := f.table.openLoans()
	x.mu.Lock()
	delete(x.adopted, h)
	x.mu.Unlock()
	x.endStandIns(h)
}

func (x *loans) lenderOf(h Handle) lender {
	x.mu.Lock()
	lenders, isAdopted := x.lenders, x.adopted[h]
	x.mu.Unlock()
	if isAdopted {
		return forever{}
	}
	for _, from := range lenders {
		if from.Lends(h) {
			return from
		}
	}
	return nil
}

// useForeign is the slow path for a handle that the table's own objects do not account for. If
// it is a valid foreign one, delta is added to its references and its stand-in is returned.
// Otherwise the error says why h, which names o if that is not nil, is refused.
func (t *Table) useForeign(h Handle, kind Kind, o *Object, delta int) (*Object, error) {
	var from lender
	x := t.loans.Load()
	if x != nil && o == nil {
		from = x.lenderOf(h)
	}
	switch {
	case from == nil:
		return nil, t.diagnose(h, kind, o)
	case h.wellFormed() && h.Kind() != kind:
		return nil, &Error{Handle: h, Want: kind, Cause: ErrWrongKind}
	}
	count, wasValid := from.AddReferences(h, delta)
	switch {
	case !wasValid:
		x.endStandIns(h)
		return nil, &Error{Handle: h, Want: kind, Cause: ErrReleased}
	case delta < 0 && count == 0:
		x.endStandIns(h)
		return nil, nil //nolint:nilnil // A release has no use for the object.
	}
	standIn := t.standIn(x, typedHandle{h, kind}, from)
	standIn.mirrorCount(count)
	return standIn, nil
}

func (t *Table) standIn(x *loans, key typedHandle, from lender) *Object {
	x.mu.Lock()
	known := x.standIns[key]
	x.mu.Unlock()
	if known != nil {
		return known
	}
	parentHandle, payload := from.Describe(key.handle)
	// A parent that is gone leaves the object with none.
	parent, _ := t.Lookup(parentHandle, parentHandle.Kind())

	x.mu.Lock()
	defer x.mu.Unlock()
	if x.standIns[key] == nil {
		d := &dummy{}
		d.payload.Store(&payload)
		d.handle, d.table, d.value = key.handle, t, d
		d.state.Store(oneHold | lentBit)
		if parent != nil && parent.Hold() {
			d.parent = parent
		}
		x.standIns[key] = &d.Object
	}
	return x.standIns[key]
}

func (x *loans) endStandIns(h Handle) {
	for kind := Adapter; kind < numKinds; kind++ {
		x.mu.Lock()
		standIn := x.standIns[typedHandle{h, kind}]
		delete(x.standIns, typedHandle{h, kind})
		x.mu.Unlock()
		if standIn != nil {
			standIn.mirrorCount(0)
			standIn.Unhold()
		}
	}
}

// mirrorCount sets the references of a stand-in to its lender's, unless it is dead.
func (o *Object) mirrorCount(count int) {
	for {
		state := o.state.Load()
		if !isAlive(state) || o.state.CompareAndSwap(state, state&^refMask|uint64(count)) {
			return
		}
	}
}

// Describe is as for a lender. With AddReferences, it lends the table's dummies to a table
// that stands in for it.
func (f friends) Describe(h Handle) (parent Handle, payload []byte) {
	if o := f.table.Find(h); o != nil {
		payload = o.Payload()
	}
	return f.Parent(h), payload
}

// AddReferences is as for a lender.
func (f friends) AddReferences(h Handle, delta int) (count int, wasValid bool) {
	o, err := f.table.Lookup(h, h.Kind())
	if err != nil || delta > 0 && !o.TryRetain() || delta < 0 && f.table.Drop(h, h.Kind()) != nil {
		return 0, false
	}
	return o.RefCount(), true
}

// Parent returns the handle of an object's parent, which may be in a native program, or null.
func (f friends) Parent(h Handle) Handle {
	o := f.table.Find(h)
	switch {
	case o == nil:
		return 0
	case o.parent != nil:
		return o.parent.Lend()
	}
	if d, ok := o.value.(*dummy); ok {
		return d.remoteParent
	}
	return 0
}
