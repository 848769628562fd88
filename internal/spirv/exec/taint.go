package exec

import (
	"github.com/urmock/urmock/internal/check"
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/internal/spirv/alu"
)

// taint tracks which bits of which values are undefined. Most batches never meet
// one, and pay for a single test per instruction. The others pay per lane only
// where a register is dirty.
type taint struct {
	tainted     bool     // some register is dirty
	dirtied     int      // how many are
	dirty       []bool   // by register: its shadows count
	shadows     []shadow // by slot
	variants    map[variant]*memory.Origin
	lastKey     variant
	lastVariant *memory.Origin
	absent      *memory.Origin // of what a shuffle takes from a lane that is not there
}

// shadow is a value's undefined bits, and the origin of some of them.
type shadow struct {
	bits   uint64
	origin *memory.Origin
}

// variant is an origin that has been through arithmetic or else global memory.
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

// writers returns the lanes that set a register: one will do if it is uniform.
func (m *machine) writers(r register) []int {
	if r.varying() {
		return m.running()
	}
	return m.running()[:1]
}

// define makes a register defined for the active lanes. With whole set, no other
// lane needs it.
func (m *machine) define(r register, whole bool) {
	switch {
	case !m.isDirty(r):
	case whole || !r.varying() || m.count == m.lanes:
		m.clean(r)
	default:
		for _, lane := range m.running() {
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
	for _, lane := range m.running() {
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
	if m.define(dst, false); m.undefined(src) {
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

// propagate works out the shadows of a calculation's result.
func (m *machine) propagate(in *instruction) {
	if m.define(in.d, m.Lockstep); m.undefined(in.x) || m.undefined(in.y) || m.undefined(in.z) {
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

// mustBeDefined reports the lanes for which a register is not, and whether there are any.
func (m *machine) mustBeDefined(r register, site check.Site, use string) bool {
	if !m.undefined(r) {
		return false
	}
	for _, lane := range m.running() {
		m.defined(r, lane, site, use)
	}
	return true
}

// defined reports whether a register is defined for a lane. If not, that is a finding.
func (m *machine) defined(r register, lane int, site check.Site, use string) bool {
	s := m.shadow(r, lane)
	if s.bits != 0 {
		m.group.Uninitialized(lane, site, use, s.origin)
	}
	return s.bits == 0
}

// judge reports the store of a scalar or a vector to global memory if all its
// components are undefined, unless they are only being copied from there.
func (m *machine) judge(components []register, bits uint8, lane int, site check.Site) (reported bool) {
	var blamed *memory.Origin
	for _, r := range components {
		switch s := m.shadow(r, lane); {
		case s.bits == 0 || !s.origin.Computed && s.bits != alu.Mask(bits):
			return false // the rest is padding, or lanes or bit-fields that are not in use
		case !s.origin.Global && blamed == nil:
			blamed = s.origin
		}
	}
	if blamed != nil {
		m.group.Uninitialized(lane, site, "is stored to global memory", blamed)
	}
	return blamed != nil
}
