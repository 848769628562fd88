package exec

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

// taint tracks which bits of which registers are undefined. Most batches never meet an
// undefined value, and pay one test for each instruction. The others pay only where a register
// is dirty, that is, holds undefined bits.
type taint struct {
	tainted     bool    // some register is dirty
	dirtied     int     // the number of dirty registers
	stains      []stain // by register
	variants    map[variant]*memory.Origin
	lastKey     variant
	lastVariant *memory.Origin
	absent      *memory.Origin // origin of what a shuffle reads from an inactive lane
	hazards     map[hazardKey]*memory.Origin
}

// shadow is a value's undefined bits, and the origin of some of them.
type shadow struct {
	bits   uint64
	origin *memory.Origin
}

// stain describes the undefined bits of a register. Its lanes usually have the same shadow, and
// can then be handled as a set.
type stain struct {
	dirty, mixed bool
	lanes        pattern.Bitset // those with undefined bits, which is all of them for a uniform register
	common       shadow         // that of each of those lanes, unless they are mixed
	byLane       []shadow
}

// variant is the key of an origin that is derived from another, for a value that has passed
// through arithmetic (computed) or else through global memory.
type variant struct {
	of       *memory.Origin
	computed bool
}

func (t *taint) forgetTaint() {
	if t.tainted {
		t.tainted, t.dirtied = false, 0
		for i := range t.stains {
			t.stains[i].dirty = false
		}
	}
}

// clean makes a dirty register defined for every lane.
func (t *taint) clean(r register) {
	t.dirtied--
	t.stains[r.number].dirty, t.tainted = false, t.dirtied > 0
}

func (t *taint) isDirty(r register) bool { return t.tainted && t.stains[r.number].dirty }

func (t *taint) shadow(r register, lane int) shadow {
	if !t.isDirty(r) {
		return shadow{}
	}
	return t.stains[r.number].at(lane)
}

func (s *stain) at(lane int) shadow {
	switch {
	case !s.lanes.Has(lane):
		return shadow{}
	case s.mixed:
		return s.byLane[lane]
	}
	return s.common
}

func (t *taint) variant(of *memory.Origin, computed bool) *memory.Origin {
	if computed && of.Computed || !computed && of.Global {
		return of
	}
	key := variant{of, computed}
	if key == t.lastKey {
		return t.lastVariant
	}
	if t.variants[key] == nil {
		if t.variants == nil {
			t.variants = map[variant]*memory.Origin{}
		}
		t.variants[key] = &memory.Origin{Owner: of.Owner, Global: !computed, Computed: computed}
	}
	t.lastKey, t.lastVariant = key, t.variants[key]
	return t.lastVariant
}

// stainFor makes a register dirty, and ready to give some of its lanes a shadow.
func (m *machine) stainFor(r register, s shadow) *stain {
	if m.stains == nil {
		m.stains = make([]stain, m.registers)
	}
	st := &m.stains[r.number]
	if st.lanes == nil {
		st.lanes = m.newSet()
	}
	if !st.dirty {
		m.tainted, m.dirtied = true, m.dirtied+1
		st.dirty, st.mixed, st.common = true, false, s
		clear(st.lanes)
	}
	switch {
	case !r.varying():
		st.common = s
		st.lanes.SetRange(0, m.Lanes)
	case !st.mixed && s != st.common:
		st.mixed, st.byLane = true, st.byLane[:0]
		for range m.Lanes {
			st.byLane = append(st.byLane, st.common)
		}
	}
	return st
}

func (m *machine) setShadow(r register, lane int, s shadow) {
	switch {
	case s.bits != 0:
		st := m.stainFor(r, s)
		st.lanes.Set(lane)
		if st.mixed {
			st.byLane[lane] = s
		}
	case !m.isDirty(r):
	case r.varying():
		m.stains[r.number].lanes.Unset(lane)
	default:
		m.clean(r)
	}
}

// setShadows is setShadow for a set of lanes that are defined so far.
func (m *machine) setShadows(r register, lanes pattern.Bitset, s shadow) {
	if s.bits == 0 {
		return
	}
	st := m.stainFor(r, s)
	st.lanes.Add(lanes)
	if st.mixed {
		for lane := range lanes.All {
			st.byLane[lane] = s
		}
	}
}

// writers returns the lanes that must set a register: all active lanes, or just the first if
// it is uniform.
func (m *machine) writers(r register) []int {
	if r.varying() {
		return m.activeLanes()
	}
	return m.activeLanes()[:1]
}

// define marks a register as defined for the active lanes. The caller sets whole if no
// inactive lane needs the register, so that it can be marked clean.
func (m *machine) define(r register, whole bool) {
	if m.isDirty(r) {
		m.defineDirty(r, whole)
	}
}

func (m *machine) defineDirty(r register, whole bool) {
	lanes := m.stains[r.number].lanes
	lanes.Remove(m.active)
	if whole && !m.partial || !r.varying() || lanes.Empty() {
		m.clean(r)
	}
}

// undefined reports whether any active lane has undefined bits in a register.
func (m *machine) undefined(r register) bool {
	return m.isDirty(r) && m.stains[r.number].lanes.Meets(m.active)
}

// undefinedLanes returns the active lanes that have undefined bits in any of some registers.
func (m *machine) undefinedLanes(registers ...register) pattern.Bitset {
	lanes := m.newSet()
	for _, r := range registers {
		if m.isDirty(r) {
			lanes.Add(m.stains[r.number].lanes)
		}
	}
	lanes.Intersect(m.active)
	return lanes
}

func (m *machine) moveTaint(dst, src register) {
	m.define(dst, false)
	if !m.undefined(src) {
		return
	}
	lanes, from := m.undefinedLanes(src), &m.stains[src.number]
	if from.mixed {
		for lane := range lanes.All {
			m.setShadow(dst, lane, from.byLane[lane])
		}
	} else {
		m.setShadows(dst, lanes, from.common)
	}
	m.dropSet(lanes)
}

func (m *machine) undefine(in *instruction) {
	origin, _ := in.value.Detail.(*memory.Origin)
	all := alu.Mask(in.value.Bits)
	for _, lane := range m.writers(in.d) {
		m.file[in.d.slot(lane)] = memory.Poison * 0x0101010101010101 & all
	}
	m.define(in.d, false)
	m.setShadows(in.d, m.active, shadow{all, origin})
}

// propagate works out which bits of a calculation's result are undefined.
func (m *machine) propagate(in *instruction) {
	m.define(in.d, m.Lockstep)
	if !slices.ContainsFunc(in.args, m.undefined) {
		return
	}
	lanes := m.undefinedLanes(in.args...)
	if m.propagatesBySets(in) {
		for !lanes.Empty() {
			lane := lanes.FirstIn(0)
			alike := m.lanesLike(lane, in)
			m.setShadows(in.d, alike, m.resultShadow(in, lane))
			lanes.Remove(alike)
			m.dropSet(alike)
		}
	} else {
		for lane := range lanes.All {
			m.setShadow(in.d, lane, m.resultShadow(in, lane))
		}
	}
	m.dropSet(lanes)
}

// propagatesBySets reports whether all of [machine.lanesLike] get the same shadow from a
// calculation.
func (m *machine) propagatesBySets(in *instruction) bool {
	if !in.d.varying() {
		return true
	}
	if slices.ContainsFunc(in.args, func(r register) bool { return m.isDirty(r) && m.stains[r.number].mixed }) {
		return false
	}
	switch in.Steering() {
	case alu.ByFirst:
		return !m.undefined(in.x)
	case alu.BySecond:
		return !m.undefined(in.y) && !in.y.varying()
	case alu.ByBoth:
		return false
	}
	return true
}

// lanesLike returns the active lanes in which the same operands of a calculation are undefined
// as in one lane, and in which a select makes the same choice.
func (m *machine) lanesLike(lane int, in *instruction) pattern.Bitset {
	alike := m.newSet()
	copy(alike, m.active)
	agree := func(set pattern.Bitset) {
		if set.Has(lane) {
			alike.Intersect(set)
		} else {
			alike.Remove(set)
		}
	}
	for _, r := range in.args {
		if m.isDirty(r) {
			agree(m.stains[r.number].lanes)
		}
	}
	if in.Steering() == alu.ByFirst && in.x.varying() {
		chosen := m.where(in.x)
		agree(chosen)
		m.dropSet(chosen)
	}
	return alike
}

func (m *machine) resultShadow(in *instruction, lane int) shadow {
	var operands [3]alu.Operand
	var origin *memory.Origin
	for i, arg := range in.args {
		s := m.shadow(arg, lane)
		operands[i] = alu.Operand{Value: m.get(arg, lane), Undefined: s.bits}
		chosen := in.value.Calc.Code == alu.Select && i == 2-int(operands[0].Value) && operands[0].Undefined == 0
		if s.bits != 0 && (origin == nil || chosen || s.origin.Computed && in.value.Calc.Code != alu.Select) {
			origin = s.origin
		}
	}
	bits, moved := in.Undefined(operands[0], operands[1], operands[2], in.value.Bits)
	if !moved {
		origin = m.variant(origin, true)
	}
	return shadow{bits, origin}
}

// mustBeDefined reports a finding for each active lane in which a register is undefined.
func (m *machine) mustBeDefined(r register, site check.Site, use string) {
	if !m.undefined(r) {
		return
	}
	for _, lane := range m.activeLanes() {
		m.defined(r, lane, site, use)
	}
}

// defined returns whether a register is defined for a lane, and reports a finding if it is
// not.
func (m *machine) defined(r register, lane int, site check.Site, use string) bool {
	s := m.shadow(r, lane)
	if s.bits != 0 {
		m.group.Uninitialized(lane, site, use, s.origin)
	}
	return s.bits == 0
}

// reportUndefinedStore reports a finding if every component of a scalar or vector that is
// stored to global memory is undefined, unless the value was only copied from global memory.
// It returns whether it reported one.
func (m *machine) reportUndefinedStore(components []register, bits uint8, lane int, site check.Site) (reported bool) {
	var blamed *memory.Origin
	for _, r := range components {
		switch s := m.shadow(r, lane); {
		case s.bits == 0 || !s.origin.Computed && s.bits != alu.Mask(bits):
			return false // the undefined part may be padding, or unused components or bit-fields
		case !s.origin.Global && blamed == nil:
			blamed = s.origin
		}
	}
	if blamed != nil {
		m.group.Uninitialized(lane, site, "is stored to global memory", blamed)
	}
	return blamed != nil
}
