package exec

import (
	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/device/memory"
)

// taint tracks which bits of which registers are undefined. Most batches never meet an
// undefined value, and pay one test for each instruction. The others pay for each lane only
// where a register is dirty, that is, may hold undefined bits.
type taint struct {
	tainted     bool     // some register is dirty
	dirtied     int      // the number of dirty registers
	dirty       []bool   // by register; the shadows of a clean one are stale
	shadows     []shadow // by slot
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

// variant is the key of an origin that is derived from another, for a value that has passed
// through arithmetic (computed) or else through global memory.
type variant struct {
	of       *memory.Origin
	computed bool
}

func (t *taint) forgetTaint() {
	if t.tainted {
		t.tainted, t.dirtied = false, 0
		clear(t.dirty)
	}
}

// clean makes a dirty register defined for every lane.
func (t *taint) clean(r register) {
	t.dirtied--
	t.dirty[r.number], t.tainted = false, t.dirtied > 0
}

func (t *taint) isDirty(r register) bool { return t.tainted && t.dirty[r.number] }

func (t *taint) shadow(r register, lane int) shadow {
	if !t.isDirty(r) {
		return shadow{}
	}
	return t.shadows[r.slot(lane)]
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

func (m *machine) setShadow(r register, lane int, s shadow) {
	if !m.isDirty(r) {
		if s.bits == 0 {
			return
		}
		if m.dirty == nil {
			m.dirty, m.shadows = make([]bool, m.registers), make([]shadow, m.slots)
		}
		m.tainted, m.dirty[r.number], m.dirtied = true, true, m.dirtied+1
		clear(m.shadows[r.at : r.slot(m.Lanes-1)+1])
	}
	m.shadows[r.slot(lane)] = s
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
	switch {
	case !m.isDirty(r):
	case whole || !r.varying() || m.count == m.lanes:
		m.clean(r)
	default:
		for _, lane := range m.activeLanes() {
			m.shadows[r.at+lane].bits = 0
		}
	}
}

// undefined reports whether any active lane has undefined bits in a register.
func (m *machine) undefined(r register) bool { return m.isDirty(r) && m.scan(r) }

func (m *machine) scan(r register) bool {
	if !r.varying() {
		return m.shadows[r.at].bits != 0
	}
	for _, lane := range m.activeLanes() {
		if m.shadows[r.at+lane].bits != 0 {
			return true
		}
	}
	if m.count == m.lanes {
		m.clean(r)
	}
	return false
}

func (m *machine) moveTaint(dst, src register) {
	m.define(dst, false)
	if m.undefined(src) {
		for _, lane := range m.writers(dst) {
			m.setShadow(dst, lane, m.shadows[src.slot(lane)])
		}
	}
}

func (m *machine) undefine(in *instruction) {
	origin, _ := in.value.Detail.(*memory.Origin)
	all := alu.Mask(in.value.Bits)
	for _, lane := range m.writers(in.d) {
		m.file[in.d.slot(lane)] = memory.Poison * 0x0101010101010101 & all
		m.setShadow(in.d, lane, shadow{all, origin})
	}
}

// propagate works out which bits of a calculation's result are undefined.
func (m *machine) propagate(in *instruction) {
	m.define(in.d, m.Lockstep)
	if m.undefined(in.x) || m.undefined(in.y) || m.undefined(in.z) {
		for _, lane := range m.writers(in.d) {
			if m.shadow(in.x, lane).bits|m.shadow(in.y, lane).bits|m.shadow(in.z, lane).bits != 0 {
				m.propagateLane(in, lane)
			}
		}
	}
}

func (m *machine) propagateLane(in *instruction, lane int) {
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
	m.setShadow(in.d, lane, shadow{bits, origin})
}

// mustBeDefined reports a finding for each active lane in which a register is undefined, and
// returns whether there was one.
func (m *machine) mustBeDefined(r register, site check.Site, use string) bool {
	if !m.undefined(r) {
		return false
	}
	for _, lane := range m.activeLanes() {
		m.defined(r, lane, site, use)
	}
	return true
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
