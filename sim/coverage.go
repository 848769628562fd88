package sim

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/tally"
	"github.com/urmock/urmock/internal/support/friend"
)

// coverageVariable names a folder in which each process leaves the coverage of all its machines.
const coverageVariable = "URMOCK_COVERAGE"

// counting is the state of a machine whose kernels may be counted.
type counting struct {
	once sync.Once
	// book is nil if nobody wants the counts.
	book *tally.Book
	// finish has what is left to do when the machine closes.
	finish []func()
}

// CountIn has the machine keep its counts in a book. It comes before any program is built.
func (f friends) CountIn(book *tally.Book) { f.machine.core().counting.book = book }

// count has a program's launches counted, if anybody wants that.
func (m *Machine) count(program *exec.Program) {
	c := &m.core().counting
	c.once.Do(func() { c.start(m.config.Coverage, os.Getenv(coverageVariable)) })
	if c.book != nil {
		program.CountIn(c.book)
	}
}

func (c *counting) start(recorder *coverage.Recorder, folder string) {
	if c.book == nil && (recorder != nil || folder != "") {
		c.book = new(tally.Book)
	}
	if recorder != nil {
		c.finish = append(c.finish, friend.Of(recorder).Follow(c.book.Profile))
	}
	if folder != "" {
		c.finish = append(c.finish, func() { processCoverage.save(folder, c.book.Profile()) })
	}
}

func (c *counting) close() {
	c.once.Do(func() {})
	for _, finish := range c.finish {
		finish()
	}
}

// processCoverage is what this process leaves in the folder that [coverageVariable] names.
var processCoverage coverageFile

// coverageFile is written anew as each machine closes, since a Go test has no hook at exit.
type coverageFile struct {
	mu      sync.Mutex
	name    string
	profile coverage.Profile
}

func (f *coverageFile) save(folder string, more *coverage.Profile) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.name == "" {
		// Processes in different containers may share the folder, and have the same ID.
		f.name = fmt.Sprintf("%d-%016x.info", os.Getpid(), rand.Uint64())
	}
	f.profile.Merge(more)
	if err := f.profile.WriteFile(filepath.Join(folder, f.name)); err != nil {
		_, _ = fmt.Fprintf(os.Stderr, "urmock: %s: %v\n", coverageVariable, err)
	}
}

// Recorder returns the recorder that counts the machine's kernels, which it adds if there is none.
// It comes before the machine is used.
func (f friends) Recorder() *coverage.Recorder {
	if f.machine.config.Coverage == nil {
		f.machine.config.Coverage = new(coverage.Recorder)
	}
	return f.machine.config.Coverage
}
