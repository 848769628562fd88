package urmock

import (
	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/ur"
)

// A call of an entry point that has taken the place of older ones implies calls of those; see
// package successor. It passes through its own hooks first, and then through theirs.

// imply counts the calls that a call of f with these kernel arguments implies, and reports whether
// any of them has hooks.
func (m *Mock) imply(f ur.Function, args []ur.KernelArgProperties) (hooked bool) {
	for implied := range successor.Functions(f, args) {
		hooked = callbacks.Imply(m.On.Function(implied)) || hooked
	}
	return hooked
}

// runSuccessor is [callbacks.Run] for a call that implies others.
func (m *Mock) runSuccessor(ticket callbacks.Ticket, call ur.Params, mode callbacks.Mode, impliedAreHooked bool) error {
	if !impliedAreHooked {
		return callbacks.Run(&m.hub, ticket, call, m.backend, mode)
	}
	backend := m.backend
	if mode&callbacks.Direct == 0 {
		backend = m.Backend()
	}
	through := func(implied ur.Params, next ur.API) error {
		return callbacks.RunImplied(&m.hub, m.On.Function(implied.Function()), implied, next, mode)
	}
	var olderHooks ur.API = ur.Handler(func(handedOn ur.Params) error { return successor.Run(handedOn, through, backend) })
	return callbacks.Run(&m.hub, ticket, call, olderHooks, mode|callbacks.Direct)
}
