//go:build native

package native_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/process/wire"
)

func TestTheHostIsCaughtUnderAPendingCommand(t *testing.T) {
	t.Parallel()
	binary := compileOpenCL(t, "host_races")
	for mode, access := range map[string]string{
		"stack": "reads", "static_last": "reads", "heap_middle": "reads", "thread": "reads", "libc": "reads", "abort": "reads",
		"mapping": "reads", "result": "reads", "spinner": "reads", "input": "writes",
		"same_value": "writes or frees", "free": "writes or frees", "dead_stack": "writes or frees",
	} {
		for _, schedule := range []string{"late", "eager", "random:1"} {
			t.Run(mode+" "+schedule, func(t *testing.T) {
				assert.Equal(t, result{}, execute(t, urmockRun(t, "--schedule", schedule, binary, mode, "waits")))
				report := filepath.Join(t.TempDir(), "report.json")
				r := execute(t, urmockRun(t, "--report", report, "--schedule", schedule, binary, mode))
				if slices.Contains(readReport(t, report).Processes[0].Unwatched, wire.PartialPages) {
					t.Skip("this system has no watchpoints to give")
				}
				assert.Equal(t, []string{"data-race"}, r.kinds(), r.stderr)
				assert.Contains(t, r.stderr, "the host "+access+" byte ")
				assert.Regexp(t, `the host does so at\n\s+\S*`+regexp.QuoteMeta(lineOf(t, "opencl/host_races.c", "// "+mode)), r.stderr)
			})
		}
	}
}

func TestBeingWatchedChangesNoCorrectProgram(t *testing.T) {
	t.Parallel()
	binary := compileOpenCL(t, "host_races")
	for _, mode := range []string{"other_half", "neighbours", "gate", "constant_source", "own_trap"} {
		for _, schedule := range []string{"late", "eager"} {
			assert.Equal(t, result{}, execute(t, urmockRun(t, "--schedule", schedule, binary, "correct_"+mode)), mode)
		}
	}
	// The program is stopped just before it ends, since gdb 13 may abort if a process ends while it is making a thread.
	debugged, err := urmockRun(t, "gdb", "-batch", "-ex", "set breakpoint pending on", "-ex", "break _exit", "-ex", "run",
		"-ex", `printf "exits with %d\n", $edi`, "--args", binary, "correct_neighbours").CombinedOutput()
	require.NoError(t, err, "%s", debugged)
	assert.Regexp(t, `(?s)hit Breakpoint 1\b.*\nexits with 0\n`, string(debugged))
	assert.Regexp(t, noWatchpoints, string(debugged))
}

func TestAFailingProgramIsToldWhatWentUnwatched(t *testing.T) {
	t.Parallel()
	r := execute(t, urmockRun(t, compileOpenCL(t, "host_races"), "late_in_a_loop"))
	assert.Empty(t, r.kinds())
	assert.Regexp(t, `did not block, and until it ran, the host would have read the old bytes; it was enqueued at\n.*host_races.c:\d+`, r.stderr)
	assert.Contains(t, r.stderr, "repeated commands too often for all to be watched")
}
