package exec

import (
	"encoding/binary"

	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/compute/pattern"
	"github.com/urmock/urmock/internal/device/memory"
)

func (m *machine) load(in *instruction) {
	m.define(in.d, m.Lockstep)
	defined := m.addressDefined(in)
	switch {
	case !defined:
	case in.d.varying():
		if r := m.activeRow(in); r != nil && m.group.LoadRow(r, m.wholeRow(in.d), func(o *check.Object, lanes pattern.Bitset, bits uint64, origin *memory.Origin) {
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
