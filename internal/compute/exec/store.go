package exec

import (
	"encoding/binary"

	"github.com/urmock/urmock/internal/compute/check"
)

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
		for lane := range lanes.All {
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
