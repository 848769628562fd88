package exec

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

const (
	// slowSteps is the cost of one lane's access on the checker's slow path.
	slowSteps = 16
	copyChunk = 4096

	usedAsAddress = "is used as an address"
)

// newRows returns a row for each access instruction. Between two accesses, its object is the one
// that the instruction's root pointer was last in.
func (m *machine) newRows() []check.Row {
	rows := make([]check.Row, m.accesses)
	for _, b := range m.blocks {
		for _, in := range b.code {
			if a := in.access; a != nil {
				r := &rows[in.cache]
				r.Word, r.Flip, r.Scale, r.Memo.Fixed = in.word, a.Sign, a.Scale, in.value.Args[2].Invariant()
				r.Index = m.row(in.z, span{0, m.Lanes})
			}
		}
	}
	return rows
}

// forgetObjects drops what the rows hold only for one launch.
func (m *machine) forgetObjects() {
	for i := range m.rows {
		m.rows[i].Object = nil
		m.rows[i].Memo.Doubt()
	}
	if m.images != nil {
		for _, r := range m.images.accesses {
			r.Object = nil
		}
	}
	m.vectorAccess = check.Vector{}
	m.closeWindows()
}

// rootObject returns the object that a root pointer points into or just past, or nil. The root
// is the pointer that an address was derived from, so it says which object the access must
// stay in.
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

// address returns the address that a lane accesses. The registers x, y and z of a load, store
// or atomic hold the root pointer, the base and the index.

func (m *machine) address(in *instruction, lane int) uint64 {
	a := in.access
	return m.file[in.y.at] + a.Displacement + (m.get(in.z, lane)^a.Sign-a.Sign)*a.Scale
}

// access fills in one lane's access for the slow path. It returns false, with a finding, if
// the address is undefined or the object is out of scope.
func (m *machine) access(a *check.Access, in *instruction, lane int) bool {
	m.r.steps += slowSteps
	*a = in.word.Access(lane, m.rootObject(in, m.get(in.x, lane)), m.address(in, lane))
	if a.Object == nil {
		a.Object = m.group.Find(a.Address)
		if inWrongSpace(in, a.Object) {
			m.group.WrongSpace(a, in.kind(), in.access.Size, in.access.Space)
		}
	} else {
		a.Object = m.group.Across(a.Object, m.get(in.x, lane), a.Address)
	}
	return (!m.tainted || m.defined(in.y, lane, in.site, usedAsAddress) && m.defined(in.z, lane, in.site, usedAsAddress)) && m.checkLifetime(in, a)
}

// kind returns the kind of a load, store, touch or atomic.
func (in *instruction) kind() check.Kind {
	switch op := in.value.Op; {
	case op == ir.Store:
		return check.Write
	case op != ir.Atomic:
		return check.Read
	case in.access.Update == ir.Observe:
		return check.AtomicRead
	}
	return check.AtomicWrite
}

// addressDefined reports whether the address is defined for all active lanes.
func (m *machine) addressDefined(in *instruction) bool {
	return !m.tainted || !m.undefined(in.y) && !m.undefined(in.z)
}

// fewLanes is the most lanes that are cheaper to handle one by one than as a vector.
const fewLanes = 2

// eachAccess performs an access for some lanes, in order. If defined is set, it offers each run of
// lanes with the same object to the fast path, vector. It calls single for every lane that the
// fast path leaves.
func (m *machine) eachAccess(in *instruction, lanes []int, defined bool, vector func(*check.Vector), single func(lane int)) {
	if !defined || len(lanes) <= fewLanes {
		for _, lane := range lanes {
			single(lane)
		}
		return
	}
	v := m.vectorOf(in)
	for len(lanes) > 0 {
		v.Object = m.rootObject(in, m.get(in.x, lanes[0]))
		n := m.sameObject(v.Object, in.x, lanes)
		for v.Lanes, lanes = lanes[:n], lanes[n:]; len(v.Lanes) > 0; v.Lanes = v.Lanes[1:] {
			if n > fewLanes {
				vector(v)
				if len(v.Lanes) == 0 {
					break
				}
			}
			single(v.Lanes[0])
		}
	}
}

// vectorOf returns an instruction's access, with no object or lanes yet.
func (m *machine) vectorOf(in *instruction) *check.Vector {
	v := &m.vectorAccess
	v.Word, v.Index, v.Base, v.Flip, v.Scale = in.word, m.wholeRow(in.z), m.base(in), in.access.Sign, in.access.Scale
	return v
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

func (m *machine) load(in *instruction) {
	m.define(in.d, m.Lockstep)
	defined := m.addressDefined(in)
	switch {
	case !defined:
	case in.d.varying():
		if r := m.activeRow(in); r != nil && m.group.LoadRow(r, m.wholeRow(in.d), func(o *check.Object, lanes []uint64, bits uint64, origin *memory.Origin) {
			m.setShadows(in.d, lanes, m.loadedFrom(o, shadow{bits, origin}))
		}) {
			return
		}
	case m.loadUniform(in):
		return
	default:
		defined = false
	}
	m.eachAccess(in, m.activeLanes(), defined, func(v *check.Vector) { m.group.Gather(v, m.wholeRow(in.d)) }, func(lane int) {
		if !defined || !m.accessWord(in, lane) {
			m.loadLane(in, lane)
		}
	})
}

// activeRow returns an instruction's access by the active lanes. It returns nil if they are too few
// for that to pay, or do not all have their roots in one object.
func (m *machine) activeRow(in *instruction) *check.Row {
	if m.count <= fewLanes {
		return nil
	}
	r, root := &m.rows[in.cache], m.get(in.x, m.firstLane())
	if m.cachedObject(in, root) == nil && m.rootObject(in, root) == nil ||
		(in.x.varying() || r.Object.MayOutliveCall()) && m.sameObject(r.Object, in.x, m.activeLanes()) < m.count {
		return nil
	}
	r.Base, r.Lanes = m.base(in), m.checkedLanes()
	return r
}

// base returns the address of the index that is 0 once its sign bit is flipped.
func (m *machine) base(in *instruction) uint64 {
	a := in.access
	return m.file[in.y.at] + a.Displacement - a.Sign*a.Scale
}

// checkedLanes returns the active lanes in the checker's form.
func (m *machine) checkedLanes() *pattern.Lanes {
	if m.checked == nil {
		m.checked = m.group.Patterns.Lanes(m.active)
	}
	return m.checked
}

// loadUniform tries the fast paths for a word that all active lanes read. With shadow cells it
// loads for the first and the last lane only: if the fast happens-before test orders earlier
// writes before both, it does so for every lane. If the slow test was needed, each lane is checked.
func (m *machine) loadUniform(in *instruction) (done bool) {
	if o := m.rootObject(in, m.file[in.x.at]); o != nil && !o.MayOutliveCall() {
		m.file[in.d.at], done = m.group.LoadShared(&in.word, m.checkedLanes(), o, m.address(in, m.firstLane()))
	}
	if done {
		return true
	}
	slowSteps := m.group.SlowSteps
	if done := m.accessWord(in, m.firstLane()); !done || m.count == 1 {
		return done
	}
	m.accessWord(in, m.lastLane())
	if m.group.SlowSteps != slowSteps {
		for _, lane := range m.activeLanes()[1 : m.count-1] {
			m.accessWord(in, lane)
		}
	}
	return true
}

// accessWord tries the checker's fast path for a load or a store by one lane whose operands are
// defined, and reports whether it applied.
func (m *machine) accessWord(in *instruction, lane int) (done bool) {
	root, address := m.get(in.x, lane), m.address(in, lane)
	o := m.cachedObject(in, root)
	if o == nil {
		o = m.rootObject(in, root)
	}
	switch {
	case o == nil || o.HasReturned(lane):
	case in.form == loading:
		m.file[in.d.slot(lane)], done = m.group.Load(&in.word, lane, o, address)
	default:
		done = m.group.Store(&in.word, lane, o, address, m.get(in.args[3], lane))
	}
	if done && m.count == 1 && lane == m.loneLane && m.windows != nil && o.MayHaveWindows() {
		m.offerWindow(in, lane, o, address)
	}
	return done
}

// scratch returns reusable buffers for n bytes and their origins.
func (m *machine) scratch(n uint64) ([]byte, []*memory.Origin) {
	if uint64(len(m.bytes)) < n {
		m.bytes, m.origins = make([]byte, n), make([]*memory.Origin, n)
	}
	return m.bytes[:n], m.origins[:n]
}

func (m *machine) loadLane(in *instruction, lane int) {
	var word [8]byte
	var s shadow
	_, origins := m.scratch(in.access.Size)
	var a check.Access
	if m.access(&a, in, lane) && m.group.Read(a, word[:len(origins)], origins) {
		for i, origin := range origins {
			if origin != nil {
				s = shadow{s.bits | 0xFF<<(8*i), origin}
			}
		}
	}
	m.file[in.d.slot(lane)] = binary.LittleEndian.Uint64(word[:])
	m.setShadow(in.d, lane, m.loadedFrom(a.Object, s))
}

// loadedFrom returns the shadow of a value, given that of its bytes in an object.
func (m *machine) loadedFrom(o *check.Object, s shadow) shadow {
	if s.bits != 0 && o.Space == check.Global {
		s.origin = m.variant(s.origin, false)
	}
	return s
}

func (m *machine) touch(in *instruction) {
	var a check.Access
	for _, lane := range m.activeLanes() {
		if m.get(in.args[3], lane) == 0 {
			continue
		}
		m.access(&a, in, lane)
		if _, done := m.group.Load(&in.word, lane, a.Object, a.Address); !done {
			data, origins := m.scratch(in.access.Size)
			m.group.Read(a, data, origins)
		}
	}
}

func (m *machine) store(in *instruction) {
	value := in.args[3]
	defined, undefinedValue := m.addressDefined(in), m.undefined(value)
	if defined && m.storeRow(in, undefinedValue) {
		return
	}
	defined = defined && !undefinedValue
	m.eachAccess(in, m.activeLanes(), defined, func(v *check.Vector) { m.group.Scatter(v, m.wholeRow(value)) }, func(lane int) {
		if !defined || !m.accessWord(in, lane) {
			m.storeLane(in, lane)
		}
	})
}

// storeRow tries the fastest path for a store whose address is defined.
func (m *machine) storeRow(in *instruction, undefinedValue bool) bool {
	r, value := m.activeRow(in), in.args[3]
	if r == nil || undefinedValue && in.access.MustBeDefined && r.Object.Space == check.Global || !m.group.StoreRow(r, m.wholeRow(value)) {
		return false
	}
	if !undefinedValue {
		return true
	}
	lanes, patterns := m.undefinedLanes(value), &m.group.Patterns
	if st := &m.stains[value.number]; st.mixed {
		for lane := range lanes.all {
			m.group.Uninitialize(r, patterns.Lane(lane), uninitializedBytes(st.byLane[lane]), st.byLane[lane].origin)
		}
	} else {
		m.group.Uninitialize(r, patterns.Lanes(lanes), uninitializedBytes(st.common), st.common.origin)
	}
	m.dropSet(lanes)
	return true
}

// uninitializedBytes returns a mask of the bytes that are uninitialised once a value is stored. A
// byte that is only partly undefined counts as initialised, as after setting one bit-field, unless
// the undefined bits come from arithmetic.
func uninitializedBytes(s shadow) uint64 {
	if s.origin.Computed {
		return check.NonZeroBytes(s.bits)
	}
	return ^check.NonZeroBytes(^s.bits)
}

func (m *machine) storeLane(in *instruction, lane int) {
	var a check.Access
	if !m.access(&a, in, lane) {
		return
	}
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], m.get(in.args[3], lane))
	s, size := m.shadow(in.args[3], lane), in.access.Size
	if s.bits == 0 || in.access.MustBeDefined && a.Object.Space == check.Global && m.reportUndefinedStore(in.args[3:], uint8(8*size), lane, in.site) {
		m.group.Write(a, word[:size], nil)
		return
	}
	_, origins := m.scratch(size)
	mask := uninitializedBytes(s)
	for i := range origins {
		origins[i] = nil
		if byte(mask>>(8*i)) != 0 {
			origins[i] = s.origin
		}
	}
	m.group.Write(a, word[:size], origins)
}

func (m *machine) copy(in *instruction) {
	align, _ := in.value.Detail.(ir.Alignments)
	for _, lane := range m.activeLanes() {
		if !m.defined(in.x, lane, in.site, usedAsAddress) || !m.defined(in.y, lane, in.site, usedAsAddress) ||
			!m.defined(in.z, lane, in.site, "is used as a size") {
			continue
		}
		side := func(i int) check.Access {
			address := m.get(in.args[i], lane)
			return check.Access{Lane: lane, Site: in.site, Object: m.object(m.get(in.args[3+i], lane), address), Address: address, Align: align[i]}
		}
		dst, src, size := side(0), side(1), m.get(in.z, lane)
		if size == 0 || !m.checkLifetime(in, &src) || !m.checkLifetime(in, &dst) || !m.group.Allows(&src, check.Read, size) || !m.group.Allows(&dst, check.Write, size) {
			continue
		}
		for m.r.steps += slowSteps + size/8; size > 0; {
			data, origins := m.scratch(min(size, copyChunk))
			if !m.group.Read(src, data, origins) {
				origins = nil
			}
			m.group.Write(dst, data, origins)
			n := uint64(len(data))
			dst.Address, src.Address, size, dst.Align, src.Align = dst.Address+n, src.Address+n, size-n, 0, 0
		}
	}
}

func (m *machine) forget(in *instruction) {
	o := m.group.Find(m.get(in.x, m.firstLane()))
	m.r.steps += o.Size / 64 * uint64(m.count)
	for lo := m.firstLane(); lo < m.lanes; {
		hi := m.active.firstOut(lo)
		m.group.Forget(lo, hi, o)
		lo = m.active.firstIn(hi)
	}
}

func (m *machine) checkIndex(in *instruction) {
	var highest uint64
	for _, lane := range m.writers(in.x) {
		highest = max(highest, m.get(in.x, lane))
	}
	if highest < in.value.Imm {
		return
	}
	for _, lane := range m.activeLanes() {
		// An undefined index is left for the access to report as uninitialised.
		if index := m.get(in.x, lane); index >= in.value.Imm && m.shadow(in.x, lane).bits == 0 {
			m.group.Fault(finding.OutOfBounds, lane, in.site, func() string {
				return fmt.Sprintf("index %d is outside an array of %d elements", int64(index), in.value.Imm)
			})
		}
	}
}
