package guest

import (
	"os"

	"github.com/urmock/urmock/internal/compute/tally"
	"github.com/urmock/urmock/internal/support/friend"
)

// startCounting keeps the counts of the process's kernels in the launcher's ledger, if it has one.
func (p *Process) startCounting() {
	if p.setup.Ledger != "" {
		friend.Of(p.Mock.Sim).CountIn(&tally.Book{Ledger: ledger(p.setup.Ledger), Fail: p.Fail})
	}
}

// ledger is the path of a file that is opened for each write, since the program may close any
// descriptor in between.
type ledger string

func (l ledger) WriteAt(data []byte, at int64) (int, error) {
	file, err := os.OpenFile(string(l), os.O_WRONLY, 0)
	if err != nil {
		return 0, err
	}
	defer file.Close() //nolint:errcheck // It is in memory.
	return file.WriteAt(data, at)
}
