package callbacks

// Bypass reports whether a call may go straight to the back end, and if so counts
// it. Otherwise the mock must use [Enter] and [Run].
func Bypass[P any](p *Point[P]) bool {
	s := p.state.Load()
	if s == nil || !s.idle.Load() {
		return false
	}
	s.bypassed.Add(1)
	return true
}

// Ticket stands for a call that has begun.
type Ticket struct {
	state *state
	// number is unique among the calls of the point.
	number uint64
}

// Enter counts a call, and returns the ticket for the mock to hand to [Run].
func Enter(p *Point[any]) Ticket {
	s := p.state.Load()
	if s == nil {
		s = stateOf(&p.cell)
	}
	return Ticket{s, s.running.begun.Add(1)}
}

// chunkSize is how many parameter structs Cut allocates at once for a busy point.
const chunkSize = 64

type chunk[S any] struct {
	// first is the number of the call that gets the first struct.
	first   uint64
	structs [chunkSize]S
}

// Cut is new(S), but cheaper, for the one parameter struct of a call. No struct is
// reused, since a hook may have kept it. A struct keeps those of the calls around it
// alive, so Cut does not suit calls that point to much memory.
func Cut[S any](call Ticket) *S {
	n := call.number &^ periodBit
	c, _ := call.state.chunk.Load().(*chunk[S])
	switch {
	case c != nil && n-c.first < chunkSize:
		return &c.structs[n-c.first]
	case n <= chunkSize, c != nil && n < c.first:
		// The point is not busy yet, or a later call has started the next chunk.
		return new(S)
	}
	c = &chunk[S]{first: n}
	call.state.chunk.Store(c)
	return &c.structs[0]
}
