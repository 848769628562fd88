//go:build native

package native_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/trace"
)

func differencesInWork(t *testing.T, before, after string) (reasons string) {
	t.Helper()
	for change, err := range trace.Diff(trace.Open(before), trace.Open(after), trace.IgnoreTiming()) {
		require.NoError(t, err)
		reasons += change.Reason + "\n"
	}
	return reasons
}

func TestRunsOfAThreadedProgramAreEqualApartFromTiming(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"pipeline", "applications/frame_pipeline", "applications/threaded_particles", "correct/event_graph"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program, folder := compile(t, name+".cpp", withLines), t.TempDir()
			path := func(run int) string { return filepath.Join(folder, fmt.Sprint(run, ".jsonl")) }
			for run := range 10 {
				succeed(t, urmockRun(t, "--trace", path(run), program))
				assert.Empty(t, differencesInWork(t, path(run/2), path(run)))
			}
		})
	}
}

func TestChangedWorkOfAThreadedProgramDiffers(t *testing.T) {
	t.Parallel()
	program, folder := compile(t, "pipeline.cpp", withLines), t.TempDir()
	original, changed := filepath.Join(folder, "original.jsonl"), filepath.Join(folder, "changed.jsonl")
	succeed(t, urmockRun(t, "--trace", original, program))
	for change, want := range map[string]string{
		"size":       `^kernel main::Raise: GlobalWorkSize is \[256\] in the first trace and \[128\] in the second\n$`,
		"argument":   `Step: argument 1 is 01000000 in the first trace and 02000000 in the second`,
		"dependency": `^in the first trace kernel .*fill.* follows .*; in the second nothing orders them\n$`,
		"wait":       `in the second trace "main::\w+" races with another command`,
		"swap":       `because the host waits in between`,
		"task":       `because the host waits in between`,
	} {
		execute(t, urmockRun(t, "--trace", changed, program, change))
		assert.Regexp(t, want, differencesInWork(t, original, changed))
	}
}
