package launcher

import (
	"fmt"
	"os"
	"slices"

	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/compute/tally"
)

// openLedger gives a process the file in which it keeps the counts of its kernels, if they are
// wanted. The file has no name but this process's descriptor, so nothing is left behind.
func (l *launch) openLedger(p *Process) (path string, err error) {
	if l.Coverage == nil {
		return "", nil
	}
	p.ledger, err = os.CreateTemp("", "urmock-ledger")
	if err != nil {
		return "", err
	}
	return descriptorPath(p.ledger), os.Remove(p.ledger.Name())
}

// closeLedger takes the counts of a process that has ended.
func (l *launch) closeLedger(p *Process) error {
	if p.ledger == nil {
		return nil
	}
	defer p.ledger.Close() //nolint:errcheck // It is only read.
	data, err := os.ReadFile(descriptorPath(p.ledger))
	if err != nil {
		return err
	}
	counts, built, err := tally.ReadLedger(data)
	if err != nil {
		return fmt.Errorf("the coverage of %v: %w", p, err)
	}
	l.Coverage.Add(counts)
	p.built = built
	return nil
}

// coverUnloadedKernels adds the kernels that were compiled into the programs and their libraries
// as not covered. A SYCL runtime hands over only the modules whose kernels it launches.
func (l *launch) coverUnloadedKernels() {
	if l.Coverage == nil {
		return
	}
	var files []string
	var built []uint64
	for _, p := range l.verdict.Processes {
		files, built = append(append(files, p.Program), p.loaded...), append(built, p.built...)
	}
	slices.Sort(files)
	var book tally.Book
	for _, file := range slices.Compact(files) {
		for _, module := range runtimes.ImagesIn(file, built...) {
			book.AddModule(module)
		}
	}
	l.Coverage.Add(book.Profile())
}
