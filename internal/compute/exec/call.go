package exec

import (
	"fmt"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/alu"
	"github.com/urmock/urmock/internal/compute/clstd"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/tally"
	"github.com/urmock/urmock/itt"
)

// call executes an [ir.Call], which covers the operations that have no vector form.
func (m *machine) call(in *instruction) {
	for _, result := range in.results {
		m.define(result.register, m.Lockstep)
	}
	if meter, ok := in.value.Detail.(*tally.Meter); ok {
		m.meter(in, meter)
		return
	}
	if joint, ok := in.value.Detail.(ir.Joint); ok {
		m.eachScope(joint.Scope, func(members span) { m.joint(in, joint, members) })
		return
	}
	if g, ok := in.value.Detail.(ir.Geometry); ok {
		m.geometry(in, &g)
		return
	}
	if image, ok := in.value.Detail.(ir.Image); ok && m.imageRow(in, image) {
		return
	}
	for _, lane := range m.activeLanes() {
		switch detail := in.value.Detail.(type) {
		case ir.Image:
			m.image(in, detail, lane)
		case ir.Print:
			m.print(in, detail, lane)
		case ir.Annotation:
			m.annotate(in, itt.Kind(detail), lane)
		case ir.Assertion:
			m.abort(in, lane, fmt.Sprintf("%s:%d: assertion failed: %s",
				m.text(in, lane, m.get(in.y, lane)), m.get(in.z, lane), m.text(in, lane, m.get(in.x, lane))))
			return
		case ir.Pause:
			m.pause(detail)
			return
		case ir.Trap:
			m.abort(in, lane, string(detail))
			return
		}
	}
}

func (m *machine) abort(in *instruction, lane int, message string) {
	m.group.Abort(finding.Panic, lane, m.r.Stack(in.site), message)
	m.r.failed = true
}

// setResults sets a lane's results of a call. If s has any undefined bit, every result is
// wholly undefined.
func (m *machine) setResults(in *instruction, lane int, values []uint64, s shadow) {
	for _, result := range in.results {
		all := alu.Mask(result.value.Bits)
		m.set(result.register, lane, values[result.value.Imm]&all, shadow{all * alu.Bool(s.bits != 0), s.origin})
	}
}

func (m *machine) geometry(in *instruction, g *ir.Geometry) {
	results, operands := m.components[:g.Results], m.components[clstd.MaxComponents:]
	x, y := operands[:g.Components], operands[g.Components:][:g.Components]
	tainted := m.tainted && slices.ContainsFunc(in.args, m.undefined)
	for _, lane := range m.activeLanes() {
		for i, arg := range in.args {
			operands[i] = m.get(arg, lane)
		}
		g.Func(results, x, y)
		if tainted {
			m.setResults(in, lane, results, m.geometryShadow(in, g, lane))
			continue
		}
		for _, result := range in.results {
			m.file[result.slot(lane)] = results[result.value.Imm]
		}
	}
}

func (m *machine) geometryShadow(in *instruction, g *ir.Geometry, lane int) (s shadow) {
	for i, arg := range in.args {
		// The fourth component of a cross product's operands is not used.
		if operand := m.shadow(arg, lane); operand.bits != 0 && i%g.Components < g.Used {
			s = shadow{1, m.variant(operand.origin, true)}
		}
	}
	return s
}

func (m *machine) annotate(in *instruction, kind itt.Kind, lane int) {
	l := m.r.launch
	if l.ITT == nil {
		return
	}
	e := itt.Event{Kind: kind, Kernel: m.kernel.info.Name, Group: l.GroupID(m.first + uint64(lane)/l.GroupSize())}
	e.Item = l.GlobalLinearID(l.GlobalID(e.Group, l.LocalID(e.Group, uint64(lane)%l.GroupSize())))
	if address := m.get(in.x, lane); address != 0 {
		e.Object, e.Offset = m.group.Find(address).Locate(address)
	}
	switch kind {
	case itt.Start:
		e.Size = l.GroupSize()
	case itt.LocalRange:
		e.Size = m.get(in.y, lane)
	case itt.AtomicStart, itt.AtomicFinish:
		e.Op, e.Order = itt.AtomicOp(m.get(in.y, lane)), itt.Order(m.get(in.z, lane))
	}
	l.ITT(e)
}
