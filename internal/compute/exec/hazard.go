package exec

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/check"
	"github.com/urmock/urmock/internal/device/memory"
)

// hazardKey identifies the origin of the undefined results of one calculation.
type hazardKey struct {
	in    *instruction
	cause string
}

// checkHazard marks the result of a calculation as undefined in the lanes whose operands make
// it so. That is no finding yet, since optimisers compute such results and then discard them.
func (m *machine) checkHazard(in *instruction) {
	operand := in.args[in.hazard.Operand]
	if !slices.ContainsFunc(m.spans, func(s span) bool { return in.hazard.SuspectsAny(m.row(operand, s)) }) {
		return
	}
	for _, lane := range m.writers(in.d) {
		// An uninitialised operand is the better explanation.
		if !in.hazard.Suspects(m.get(operand, lane)) || m.shadow(operand, lane).bits != 0 {
			continue
		}
		if cause := in.hazard.Cause(m.get(in.x, lane), m.get(in.y, lane)); cause != "" {
			m.setShadow(in.d, lane, shadow{alu.Mask(in.value.Bits), m.hazardOrigin(hazardKey{in, cause})})
		}
	}
}

func (t *taint) hazardOrigin(key hazardKey) *memory.Origin {
	if t.hazards[key] == nil {
		if t.hazards == nil {
			t.hazards = map[hazardKey]*memory.Origin{}
		}
		t.hazards[key] = &memory.Origin{Owner: &check.UndefinedResult{Cause: key.cause, Stack: key.in.value.Place.Stack()}, Computed: true}
	}
	return t.hazards[key]
}
