package guest

import (
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/process/wire"
)

// Traps catch the program's accesses to memory that a command is using.
type Traps interface {
	hostwatch.Means
	// Spring reports an access at the trap in a slot.
	Spring(slot int, access hostwatch.Access)
}

// Unwatched tells the launcher of a gap in the watch on the program's accesses.
func (p *Process) Unwatched(gap hostwatch.Gap) { p.launcher.send(wire.Event{Unwatched: gap}) }

// Trapped reports the program's access at an address in the trap of a slot. The caller sets
// givenAsArgument if the function that made it seems to have been passed that memory.
func (p *Process) Trapped(slot int, address uint64, writes, givenAsArgument bool, returns []uintptr) {
	s := p.stackOf(returns)
	// The stack starts with the C library's return from the signal handler. That library's
	// functions on strings read whole vectors, and so past the end of a neighbouring string.
	inSystem := slices.IndexFunc(s.All(), func(f finding.Frame) bool { return !runtimes.IsSystem(f) }) != 1
	p.host.Traps().Spring(slot, hostwatch.Access{Address: address, Writes: writes, Doubtful: inSystem && !givenAsArgument, Site: s.site})
}
