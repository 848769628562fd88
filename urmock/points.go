package urmock

import (
	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/ur"
)

// Name returns the point of the entry point called name, such as
// "urContextGetInfo". The error for an unknown name suggests the nearest.
func (h *Hooks) Name(name string) (*callbacks.Point[ur.Params], error) {
	f, err := ur.ParseFunction(name)
	if err != nil {
		return nil, err
	}
	return h.Function(f), nil
}

// Any returns one point that stands for the given entry points. It panics if one
// of them is none. A call that implies others, as a launch with arguments does, is seen only as
// itself if its own entry point is among them.
func (h *Hooks) Any(functions ...ur.Function) *callbacks.Point[ur.Params] {
	points := make([]*callbacks.Point[ur.Params], len(functions))
	for i, f := range functions {
		points[i] = h.Function(f)
		if points[i] == nil {
			panic("urmock: no such entry point: " + f.String())
		}
		if successor.Covered(f, functions) {
			points[i] = callbacks.Explicit(points[i])
		}
	}
	return callbacks.Join(points...)
}

// All returns one point that stands for every entry point, the extensions included.
func (h *Hooks) All() *callbacks.Point[ur.Params] { return h.Any(ur.AllFunctions()...) }

// Reset removes the hooks, tracers and answers, and starts every count again. The
// back end's objects, the findings and the hooks marked by [callbacks.Hook.Keep] stay.
func (m *Mock) Reset() {
	m.On.All().Reset()
	m.marks.point.Reset()
}

// Tracer watches every call. See [callbacks.Tracer].
type Tracer = callbacks.Tracer[ur.Params]

// Traced is a call as a [Tracer] sees it.
type Traced = callbacks.Traced[ur.Params]

// Trace adds a tracer to every entry point. For just one, use [callbacks.Trace].
func (m *Mock) Trace(tracer Tracer) *callbacks.Hook { return callbacks.Trace(m.On.All(), tracer) }

// Untraced returns a view of the mock whose calls skip the tracers but not the
// hooks. A tracer makes its own calls through it.
func (m *Mock) Untraced() ur.API {
	view := *m
	view.mode |= callbacks.Untraced
	return &view
}

// CountingOnly returns a view of the mock whose enumerations, such as DeviceGet, have
// CountOnly set for hooks and traces. It represents a C caller that asks only for the number
// of handles.
func (m *Mock) CountingOnly() ur.API {
	view := *m
	view.countsOnly = true
	return &view
}
