package callbacks

import "slices"

// One call may do the job of others, as a launch that carries its arguments does that of the
// calls that set them. It implies those calls: their points count them and their hooks see
// them, though the back end gets only the one call.

// Explicit returns a point that stands for p, but leaves out the calls that others imply. In a
// [Join] that has the points of those others, it keeps a call from being seen twice.
func Explicit[I any](p *Point[I]) *Point[I] {
	explicit := Join(p)
	group := stateOf(&explicit.cell)
	group.explicit = group.members
	return explicit
}

// Imply counts a call of p that another call implies. It reports whether p has hooks for such
// calls, which the mock must then run with [RunImplied].
func Imply[P any](p *Point[P]) bool {
	s := stateOf(&p.cell)
	s.implied.Add(1)
	hooks := s.hooks.Load()
	return hooks != nil && hooks.contains(s.showsImpliedTo)
}

// RunImplied is [Run] for an implied call. It is for use inside the Run of the call that
// implies it, with a back end that takes the result as a part of that call.
func RunImplied[P, B any](hub *Hub, p *Point[P], params Params[B], backend B, mode Mode) error {
	s := stateOf(&p.cell)
	hooks := s.hooks.Load()
	if hooks == nil {
		return params.Call(backend)
	}
	skips := func(hook *Hook) bool { return !s.showsImpliedTo(hook) }
	if hooks.contains(skips) {
		hooks = new(*hooks)
		for phase, list := range hooks {
			hooks[phase] = slices.DeleteFunc(slices.Clone(list), skips)
		}
	}
	if len(hooks[trace]) > 0 {
		return runTraced(hub, hooks, params, backend, mode)
	}
	return runHooks(hub, hooks, params, backend, mode)
}

func (s *state) showsImpliedTo(hook *Hook) bool { return hook.point.takesImplied(s) }

// takesImplied reports whether s stands for the implied calls of one of its leaves.
func (s *state) takesImplied(leaf *state) bool { return !slices.Contains(s.explicit, leaf) }

func (hooks *snapshot) contains(match func(*Hook) bool) bool {
	return slices.ContainsFunc(hooks[:], func(list []*Hook) bool { return slices.ContainsFunc(list, match) })
}
