//go:build native

package native_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/device/hostwatch"
)

// executeWatched runs a program, and returns the gaps of its report too.
func executeWatched(t *testing.T, args ...string) (result, []hostwatch.Gap) {
	t.Helper()
	report := filepath.Join(t.TempDir(), "report.json")
	r := execute(t, urmockRun(t, append([]string{"--report", report}, args...)...))
	gaps := readReport(t, report).Processes[0].Unwatched
	if slices.Contains(gaps, hostwatch.PartialPages) {
		t.Skip("this system has no watchpoints to give")
	}
	return r, gaps
}

func TestTheHostIsCaughtUnderAPendingCommand(t *testing.T) {
	t.Parallel()
	binary := compileOpenCL(t, "host_races")
	for mode, access := range map[string]string{
		"stack": "reads", "static_last": "reads", "heap_middle": "reads", "thread": "reads", "libc": "reads", "abort": "reads",
		"mapping": "reads", "result": "reads", "spinner": "reads", "input": "writes",
		"same_value": "writes or frees", "free": "writes or frees", "dead_stack": "writes or frees",
		"closed_before": "reads", "closed_under": "reads", "after_upload": "reads", "after_other_wait": "reads",
		"first_of_four": "reads", "last_of_four": "reads", "first_of_four_again": "reads", "last_of_four_again": "reads",
		"last_download": "reads", "moving_result": "reads", "last_launch": "reads", "long_queue": "reads",
	} {
		for _, schedule := range []string{"late", "eager", "random:1"} {
			t.Run(mode+" "+schedule, func(t *testing.T) {
				assert.Equal(t, result{}, execute(t, urmockRun(t, "--schedule", schedule, binary, mode, "waits")))
				r, _ := executeWatched(t, "--schedule", schedule, binary, mode)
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
	for _, mode := range []string{"other_half", "neighbours", "gate", "constant_source", "own_trap", "closed", "merged_before", "merged_before_top"} {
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

func TestALoopThatOutrunsTheBudgetIsStillWatched(t *testing.T) {
	t.Parallel()
	binary := compileOpenCL(t, "host_races")
	long := func(flag, mode string, args ...string) []string {
		return append([]string{flag, "env", "ROUNDS=20000", binary, mode}, args...)
	}
	for _, mode := range []string{"last_upload", "rare_branch", "long_queue"} {
		r, _ := executeWatched(t, long("--", mode)...)
		assert.Equal(t, []string{"data-race"}, r.kinds(), "%s\n%s", mode, r.stderr)
		r, _ = executeWatched(t, long("--", mode, "waits")...)
		assert.Zero(t, r.status, "%s\n%s", mode, r.stderr)
	}

	r, gaps := executeWatched(t, "env", "ROUNDS=1500", binary, "last_large")
	assert.Equal(t, []string{"data-race"}, r.kinds(), "the ends are watched in every round")
	assert.Equal(t, []hostwatch.Gap{hostwatch.SomeCommands}, gaps)
	r, _ = executeWatched(t, "env", "ROUNDS=1500", binary, "last_large", "waits")
	assert.Equal(t, result{}, r)

	r, gaps = executeWatched(t, long("--", "last_upload", "waits")...)
	assert.Equal(t, result{}, r)
	assert.Empty(t, gaps, "comparing covers a small source in every round")

	for _, mode := range []string{"last_download", "last_launch"} {
		r, gaps = executeWatched(t, long("--", mode, "waits")...)
		assert.Equal(t, result{}, r, "a clean run prints nothing")
		assert.Equal(t, []hostwatch.Gap{hostwatch.SomeCommands}, gaps)
		r, _ = executeWatched(t, "sh", "-c", `ROUNDS=20000 "$@" && false`, "sh", binary, mode, "waits")
		assert.Contains(t, r.stderr, "too often for all to be watched in full, so a missing wait for a late one may go unreported; pass --watch-all")

		r, gaps = executeWatched(t, long("--watch-all", mode)...)
		assert.Equal(t, []string{"data-race"}, r.kinds(), r.stderr)
		assert.Empty(t, gaps)
	}
}

func TestAFailingProgramIsToldWhatWentUnwatched(t *testing.T) {
	t.Parallel()
	r, gaps := executeWatched(t, compileOpenCL(t, "host_races"), "crowded")
	assert.Empty(t, r.kinds())
	assert.Equal(t, []hostwatch.Gap{hostwatch.LongQueues}, gaps)
	assert.Regexp(t, `did not block, and until it ran, the host would have read the old bytes; it was enqueued at\n.*host_races.c:\d+`, r.stderr)
	assert.Contains(t, r.stderr, "had too many commands pending at once")

	_, gaps = executeWatched(t, compileOpenCL(t, "host_races"), "crowded_then_killed")
	assert.Equal(t, []hostwatch.Gap{hostwatch.LongQueues}, gaps, "it runs no exit handler")
}

func TestAFreeThatWritesNothingIsCaughtUnderACopy(t *testing.T) {
	t.Parallel()
	binary := compileOpenCL(t, "host_races")
	for _, mode := range []string{"merged_top", "merged_before", "merged_before_top", "merged_top_in_thread"} {
		for _, schedule := range []string{"late", "eager"} {
			assert.Equal(t, result{}, execute(t, urmockRun(t, "--schedule", schedule, binary, mode, "waits")), mode)
			r := execute(t, urmockRun(t, "--schedule", schedule, binary, mode))
			assert.Equal(t, []string{"use-after-free"}, r.kinds(), "%s\n%s", mode, r.stderr)
			assert.Contains(t, r.stderr, "the host frees byte 0 of host memory, which urEnqueueMemBufferWrite on queue#1 reads")
		}
	}
}
