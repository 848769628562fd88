package debuginfo

import (
	"slices"

	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// A recursive function has one copy of its code, and so one set of stops and mirrors, for all its
// calls. The kernel therefore pauses wherever such a call begins, ends or binds a variable, and a
// [CallStack] follows one work-item through those pauses.

// These are the marks of those pauses.
type (
	// callSite comes before a call that may be of a recursive function.
	callSite struct{ Position }
	// entered and returned are at the two ends of a recursive function.
	entered  struct{}
	returned struct{}
	// rebound follows a write to a mirror in one.
	rebound struct{ *home }
)

func pause(mark any) ir.Note { return ir.Note{Pause: ir.Pause{Mark: mark}} }

// isRecursive reports whether an instruction is in the shared code of a recursive function.
func (m *Map) isRecursive(place *ir.Place) bool {
	return place.Caller != nil && m.cycles[place.Value.Block.Function] != 0
}

func (m *Map) callsRecursive(v *spirv.Value) bool {
	return slices.ContainsFunc(v.Callees(), func(f *spirv.Function) bool { return m.cycles[f] != 0 })
}

// activation is one call of a recursive function, known by the calls that lead to it. It is the same
// for all work-items and all rehearsals, so that its positions can be compared.
type activation struct {
	from Position
	// inner has the activations that it has led to.
	inner map[*callSite]*activation
	// calls and stops have its own copies of those of the shared code.
	calls map[*Call]*Call
	stops map[*Stop]*Stop
}

func newActivation(from Position) *activation {
	return &activation{from, map[*callSite]*activation{}, map[*Call]*Call{}, map[*Stop]*Stop{}}
}

// position returns a position in the shared code as it is in this activation.
func (a *activation) position(p Position) Position {
	if a.from.Call == nil {
		return p
	}
	if a.calls[p.Call] == nil {
		own := *p.Call
		own.activation, own.From = a, a.from
		if !p.Call.recursive {
			own.From = a.position(p.Call.From)
		}
		a.calls[p.Call] = &own
	}
	p.Call = a.calls[p.Call]
	return p
}

// frame is an activation as one work-item runs it.
type frame struct {
	*activation
	caller *frame
	// mirrors has what the activation last wrote to each, which inner ones may have overwritten.
	mirrors map[*home]Contents
}

// CallStack has the calls of recursive functions that one work-item is in. The zero value has none.
type CallStack struct {
	// top is the running call, and shown the one that was running at the latest stop.
	top, shown *frame
	site       *callSite
}

// Follow takes the mark of a pause that is no [Stop] or [Bound], for a work-item that has reached it.
func (m *Map) Follow(mark any, mem Memory) {
	switch s := mem.CallStack(); mark := mark.(type) {
	case *callSite:
		s.site = mark
	case entered:
		outer := m.outermost
		if s.top != nil {
			outer = s.top.activation
		}
		if outer.inner[s.site] == nil {
			outer.inner[s.site] = newActivation(outer.position(s.site.Position))
		}
		s.top = &frame{outer.inner[s.site], s.top, map[*home]Contents{}}
	case returned:
		s.top = s.top.caller
	case rebound:
		s.top.mirrors[mark.home] = mark.read(mem)
	}
}

// Reach notes that the work-item is at a stop, and returns that as it is in the running call.
func (s *CallStack) Reach(stop *Stop) *Stop {
	s.shown = s.top
	if s.top == nil {
		return stop
	}
	if s.top.stops[stop] == nil {
		own := *stop
		own.Position = s.top.position(stop.Position)
		s.top.stops[stop] = &own
	}
	return s.top.stops[stop]
}

// mirror returns what a call has last written to a mirror.
func (c *Call) mirror(h *home, mem Memory) Contents {
	if !h.shared {
		return h.read(mem)
	}
	for f := mem.CallStack().shown; f != nil; f = f.caller {
		if f.activation == c.activation {
			return f.mirrors[h]
		}
	}
	return Contents{}
}
