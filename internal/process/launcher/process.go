package launcher

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/call/sweep"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/process/symbols"
	"github.com/urmock/urmock/internal/process/wire"
)

// Process is a process that called the library.
type Process struct {
	PID     int    `json:"pid"`
	Program string `json:"program"`
	// Trace is the file that its calls were traced to.
	Trace string `json:"trace,omitempty"`
	// SkippedKernels were launched and not run.
	SkippedKernels []string `json:"skippedKernels,omitempty"`
	// Injected has a note for each fault that fired, with the call that it failed.
	Injected []finding.Note `json:"injected,omitempty"`
	// Exited is false if it crashed, or ended as _exit does without being written in Go.
	// Its leaks are then unknown.
	Exited bool `json:"exited"`
	// Unjudged counts the objects that may or may not have leaked, because the
	// process called exit while its callers were still alive.
	Unjudged int `json:"unjudged,omitempty"`
	// Annotations counts its kernels' ITT events by kind.
	Annotations map[string]int `json:"itt,omitempty"`
	// Hints explain the last few errors that the process was given, and the wrong data that it may
	// have read.
	Hints []string `json:"hints,omitempty"`
	// Unwatched says which of its own accesses could have raced with a command unnoticed.
	Unwatched []hostwatch.Gap `json:"unwatched,omitempty"`

	conn   *wire.Conn
	bridge Bridge
	// ledger is nil unless its kernels are counted, and loaded then has its libraries.
	ledger *os.File
	loaded []string
	// built has the checksums of the modules in the ledger.
	built []uint64
	// findings has the place in the verdict of each finding that the process sent,
	// or -1 for one that was dropped.
	findings  []int
	calls     []sweep.Call
	usedSkips []string
	variants  []wire.Variant
	pending   *wire.Pending
	// injectedIntoSYCL reports whether the last fault failed a call of the SYCL runtime.
	injectedIntoSYCL bool
	// crashedItself reports whether a memory fault was in the program's own code.
	crashedItself bool
	holdings      holdings
	marks         markTimes
	// onlyMarked reports whether it set marks and made no call.
	onlyMarked bool
	// unclaimed are the findings that its running tests hold.
	unclaimed []finding.Finding
	// unbuilt are explained only if the program fails, as that means reading all of its kernels.
	unbuilt []runtimes.Unbuilt
	// leftAtExit are leaks, if the program succeeds.
	leftAtExit []finding.Finding
}

// String returns a name such as "solver[4711]".
func (p *Process) String() string { return fmt.Sprintf("%s[%d]", filepath.Base(p.Program), p.PID) }

func (p *Process) addHint(hint string) {
	const kept = 3
	hints := append(slices.DeleteFunc(p.Hints, func(old string) bool { return old == hint }), hint)
	p.Hints = hints[max(0, len(hints)-kept):]
}

// explainUnbuilt adds hints on the kernels that the SYCL runtime may have refused.
func (l *launch) explainUnbuilt() {
	for _, p := range l.verdict.Processes {
		for _, call := range p.unbuilt {
			stack, _ := l.symbols.ResolveStack(call.Stack)
			for _, note := range call.Explain(symbols.Shown(stack)) {
				p.Hints = append(p.Hints, note.String())
			}
		}
	}
}

// FileName returns pattern with %p replaced by the process's ID, and %e by the name
// of its executable.
func (p *Process) FileName(pattern string) string {
	return strings.NewReplacer("%%", "%", "%p", strconv.Itoa(p.PID), "%e", filepath.Base(p.Program)).Replace(pattern)
}
