package exec

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/check"
)

// An access must stay in the object of its root, which is the pointer that its address was derived from.

// rootObject returns the object that a root pointer points into or just past, or nil.
func (m *machine) rootObject(in *instruction, root uint64) *check.Object {
	if o := m.cachedObject(in, root); o != nil {
		return o
	}
	o := m.findRoot(root)
	if o != nil && (m.r.outOfScope(in, o) || inWrongSpace(in, o)) {
		o = nil // The slow path reports it.
	}
	m.rows[in.cache].Object = o
	return o
}

// inWrongSpace reports whether the type of an access's pointer names another memory space than
// the object's, as after a cast from a generic pointer. On a GPU the same address means other
// memory there.
func inWrongSpace(in *instruction, o *check.Object) bool {
	return in.access.NamesSpace && o.Exists() && o.Space != in.access.Space
}

// cachedObject returns the instruction's previous [machine.rootObject] if the root still
// points into it, and otherwise nil.
func (m *machine) cachedObject(in *instruction, root uint64) *check.Object {
	if o := m.rows[in.cache].Object; o != nil && root-o.Base <= o.Size {
		return o
	}
	return nil
}

func (m *machine) findRoot(root uint64) *check.Object {
	if o := m.group.Find(root); o.Exists() && o.Holds(root, 0) {
		return o
	}
	return nil
}

// object returns the object that an access must stay in: the root's, or the address's own if
// the root points into none.
func (m *machine) object(root, address uint64) *check.Object {
	if o := m.findRoot(root); o != nil {
		return m.group.Across(o, root, address)
	}
	return m.group.Find(address)
}

// sameObject returns how many of the leading lanes have their root pointer in o, and may still
// use it. The result is at least 1.
func (m *machine) sameObject(o *check.Object, root register, lanes []int) int {
	if o == nil {
		return 1
	}
	if root.varying() {
		for i, lane := range lanes {
			if !o.Holds(m.file[root.at+lane], 0) {
				lanes = lanes[:i]
				break
			}
		}
	}
	if o.MayOutliveCall() {
		if i := slices.IndexFunc(lanes, o.HasReturned); i >= 0 {
			lanes = lanes[:i]
		}
	}
	return max(len(lanes), 1)
}
