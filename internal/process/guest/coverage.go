package guest

import (
	"github.com/urmock/urmock/internal/compute/tally"
	"github.com/urmock/urmock/internal/support/friend"
)

// startCounting keeps the counts of the process's kernels in the launcher's ledger, if it has one.
func (p *Process) startCounting() {
	if p.setup.Ledger != "" {
		friend.Of(p.Mock.Sim).CountIn(&tally.Book{Ledger: &ledger{path: p.setup.Ledger}, Fail: p.Fail})
	}
}

// ledger is the launcher's file for a [tally.Book].
type ledger struct {
	path   string
	mapped []byte
}
