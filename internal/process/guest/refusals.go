package guest

import (
	"fmt"

	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// reportRefusals tells the launcher why calls were refused, in case the program fails of that.
// Runtimes pass on little more than the code of an error.
func (p *Process) reportRefusals() {
	friend.Of(p.Mock.Sim).WatchRefusals(func(fn ur.Function, code ur.Result, reason string) {
		if !client.IsProbe(fn, code) {
			p.NoteRefusal(fmt.Sprintf("%v failed with %v: %s", fn, code, reason))
		}
	})
}

// NoteRefusal is [Process.Hint] for an error that correct programs get too. Only a launcher can
// keep that back until the program has failed.
func (p *Process) NoteRefusal(reason string) {
	_, hasLauncher := p.launcher.(remote)
	if last := p.lastRefusal.Swap(&reason); hasLauncher && (last == nil || *last != reason) {
		p.Hint(reason)
	}
}

// Hint gives the user the reason for an error, in case the program fails of it.
func (p *Process) Hint(reason string) { p.launcher.send(wire.Event{Hint: reason}) }
