package exec

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/check"
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/internal/spirv/ir"
)

const (
	// slowSteps is the cost of one lane's access without the checker's short cut.
	slowSteps = 16
	copyChunk = 4096

	usedAsAddress = "is used as an address"
)

// rooted returns the object that a root pointer is in or just past, or nil.
func (m *machine) rooted(in *instruction, root uint64) *check.Object {
	o := m.lookups[in.cache]
	if o == nil || root-o.Base > o.Size {
		if o = m.findRoot(root); o != nil && m.r.gone(in, o) {
			o = nil // which leaves it to the long way round
		}
		m.lookups[in.cache] = o
	}
	return o
}

func (m *machine) findRoot(root uint64) *check.Object {
	if o := m.group.Find(root); o.Exists() && o.Holds(root, 0) {
		return o
	}
	return nil
}

// object returns the object that an access must stay in. A root that points
// nowhere says nothing, and leaves it to the address.
func (m *machine) object(root, address uint64) *check.Object {
	if o := m.findRoot(root); o != nil {
		return o
	}
	return m.group.Find(address)
}

// vector describes the access of a load, store or atomic, whose registers x, y
// and z are the root, the base and the index.
func (m *machine) vector(in *instruction) check.Vector {
	a := in.access
	return check.Vector{
		Site: in.site, Base: m.file[in.y.at] + a.Displacement - a.Sign*a.Scale, Flip: a.Sign, Scale: a.Scale,
		Size: a.Size, Align: a.Align, Unseen: a.Unseen,
	}
}

// aim points a vector at the first of some lanes, and returns where those that
// share its object end. If the short cut cannot be tried, that is where they start.
func (m *machine) aim(in *instruction, v *check.Vector, lanes span) (end int) {
	v.Lane, v.Object = lanes.lo, m.rooted(in, m.get(in.x, lanes.lo))
	switch {
	case v.Object == nil:
		return lanes.lo
	case !in.x.varying():
		return lanes.hi
	}
	for end = lanes.lo + 1; end < lanes.hi && v.Object.Holds(m.file[in.x.at+end], 0); {
		end++
	}
	return end
}

// access returns one lane's access, unless its address is undefined.
func (m *machine) access(in *instruction, lane int) (check.Access, bool) {
	m.r.steps += slowSteps
	v := m.vector(in)
	v.Lane = lane
	a := v.Access(0, m.get(in.z, lane))
	if a.Object = m.rooted(in, m.get(in.x, lane)); a.Object == nil {
		a.Object = m.group.Find(a.Address)
	}
	return a, m.defined(in.y, lane, in.site, usedAsAddress) && m.defined(in.z, lane, in.site, usedAsAddress) && m.alive(in, &a)
}

// eachAccess takes the active lanes through a short cut, which returns how many it
// did, and the others the long way round.
func (m *machine) eachAccess(in *instruction, plain bool, short func(*check.Vector, span) int, long func(*instruction, int)) {
	m.aimed = m.vector(in)
	plain = plain && !m.undefined(in.y) && !m.undefined(in.z)
	for _, run := range m.runs {
		for end := run.lo; run.lo < run.hi; {
			if plain && run.lo >= end {
				end = m.aim(in, &m.aimed, run)
			}
			if m.aimed.Lane = run.lo; run.lo < end {
				if run.lo += short(&m.aimed, span{run.lo, end}); run.lo == end {
					continue
				}
			}
			long(in, run.lo)
			run.lo++
		}
	}
}

func (m *machine) load(in *instruction) {
	m.define(in.d, m.Lockstep)
	if in.d.varying() {
		m.eachAccess(in, true, func(v *check.Vector, lanes span) int {
			return m.group.Gather(v, m.row(in.z, lanes), m.row(in.d, lanes))
		}, m.loadLane)
		return
	}
	// Two readers of a word race with every write that all of them would.
	v, first, last := m.vector(in), m.runs[0].lo, m.runs[len(m.runs)-1].hi-1
	index, dst := m.file[in.z.at:][:1], m.file[in.d.at:][:1]
	if v.Lane, v.Object = first, m.rooted(in, m.file[in.x.at]); v.Object != nil &&
		!m.undefined(in.y) && !m.undefined(in.z) && m.group.Gather(&v, index, dst) == 1 {
		if v.Lane = last; last == first || m.group.Gather(&v, index, dst) == 1 {
			return
		}
	}
	for lane := range m.eachLane {
		m.loadLane(in, lane)
	}
}

// plainAddress returns the address of the only work-item's access, and its object
// unless that is unknown or some operand is undefined.
func (m *machine) plainAddress(in *instruction) (*check.Object, uint64) {
	if m.tainted && slices.ContainsFunc(in.args, m.undefined) {
		return nil, 0
	}
	a, f := in.access, m.file
	return m.rooted(in, f[in.x.at]), f[in.y.at] + a.Displacement + (f[in.z.at]^a.Sign-a.Sign)*a.Scale
}

func (m *machine) loadAlone(in *instruction) {
	o, address := m.plainAddress(in)
	done := o != nil
	if m.define(in.d, true); done {
		m.file[in.d.at], done = o.Peek(address, in.access.Size, in.access.Align)
	}
	if !done {
		m.loadLane(in, 0)
	}
}

func (m *machine) storeAlone(in *instruction) {
	if o, address := m.plainAddress(in); o == nil || !o.Poke(address, in.access.Size, in.access.Align, m.file[in.args[3].at]) {
		m.storeLane(in, 0)
	}
}

// scratch returns room for n bytes and their origins.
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
	if a, ok := m.access(in, lane); ok && m.group.Read(a, word[:len(origins)], origins) {
		for i, origin := range origins {
			if origin != nil {
				s = shadow{s.bits | 0xFF<<(8*i), origin}
			}
		}
		if a.Object.Space == check.Global {
			s.origin = m.variant(s.origin, false)
		}
	}
	m.file[in.d.slot(lane)] = binary.LittleEndian.Uint64(word[:])
	m.setShadow(in.d, lane, s)
}

func (m *machine) touch(in *instruction) {
	data, origins := m.scratch(in.access.Size)
	var dst [1]uint64
	v := m.vector(in)
	for lane := range m.eachLane {
		if m.get(in.args[3], lane) == 0 {
			continue
		}
		v.Lane, v.Object = lane, m.rooted(in, m.get(in.x, lane))
		if v.Object == nil || m.group.Gather(&v, m.file[in.z.slot(lane):][:1], dst[:]) == 0 {
			a, _ := m.access(in, lane)
			m.group.Read(a, data, origins)
		}
	}
}

func (m *machine) store(in *instruction) {
	value := in.args[3]
	m.eachAccess(in, !m.undefined(value), func(v *check.Vector, lanes span) int {
		return m.group.Scatter(v, m.row(in.z, lanes), m.row(value, lanes))
	}, m.storeLane)
}

func (m *machine) storeLane(in *instruction, lane int) {
	a, ok := m.access(in, lane)
	if !ok {
		return
	}
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], m.get(in.args[3], lane))
	s, size := m.shadow(in.args[3], lane), in.access.Size
	if s.bits == 0 || in.access.Judged && a.Object.Space == check.Global && m.judge(in.args[3:], uint8(8*size), lane, in.site) {
		m.group.Write(a, word[:size], nil)
		return
	}
	_, origins := m.scratch(size)
	for i := range origins {
		// A byte with a bit-field set in it counts as initialised.
		if origins[i] = nil; byte(s.bits>>(8*i)) == 0xFF || byte(s.bits>>(8*i)) != 0 && s.origin.Computed {
			origins[i] = s.origin
		}
	}
	m.group.Write(a, word[:size], origins)
}

func (m *machine) copy(in *instruction) {
	align, _ := in.value.Detail.(ir.Alignments)
	for lane := range m.eachLane {
		if !m.defined(in.x, lane, in.site, usedAsAddress) || !m.defined(in.y, lane, in.site, usedAsAddress) ||
			!m.defined(in.z, lane, in.site, "is used as a size") {
			continue
		}
		side := func(i int) check.Access {
			address := m.get(in.args[i], lane)
			return check.Access{Lane: lane, Site: in.site, Object: m.object(m.get(in.args[3+i], lane), address), Address: address, Align: align[i]}
		}
		dst, src, size := side(0), side(1), m.get(in.z, lane)
		if size == 0 || !m.alive(in, &src) || !m.alive(in, &dst) || !m.group.Allows(src, check.Read, size) || !m.group.Allows(dst, check.Write, size) {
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

func (m *machine) forget(in *instruction, lane int) {
	o := m.group.Find(m.get(in.x, lane))
	m.r.steps += o.Size / 64
	m.group.Forget(lane, o)
}

func (m *machine) checkIndex(in *instruction) {
	var highest uint64
	for _, run := range m.runs {
		for _, index := range m.row(in.x, run) {
			highest = max(highest, index)
		}
	}
	if highest < in.value.Imm {
		return
	}
	for lane := range m.eachLane {
		// An index that is undefined is reported as that, by the access.
		if index := m.get(in.x, lane); index >= in.value.Imm && m.shadow(in.x, lane).bits == 0 {
			m.group.Fault(finding.OutOfBounds, lane, in.site, func() string {
				return fmt.Sprintf("index %d is outside an array of %d elements", int64(index), in.value.Imm)
			})
		}
	}
}
