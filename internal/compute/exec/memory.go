package exec

import (
	"fmt"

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
