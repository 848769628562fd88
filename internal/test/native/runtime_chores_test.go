//go:build native

package native_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatTheRuntimeDoesByItselfIsNoFinding(t *testing.T) {
	t.Parallel()
	chores := compile(t, "runtime_chores.cpp", withLines)
	for _, machine := range []string{"default", "integrated", "multi"} {
		for _, schedule := range []string{"late", "eager", "random:1"} {
			run := func(args ...string) result {
				return execute(t, urmockRun(t, append([]string{"--profile", machine, "--schedule", schedule}, args...)...))
			}
			assert.Equal(t, result{stdout: "ok\n"},
				run("--leaks=all", chores, "readers", "readers-in-two-contexts", "readers-on-two-devices", "image-readers", "rejected-launches"),
				"%s %s", machine, schedule)

			assert.Equal(t, result{stdout: "ok\n"}, run("--leaks=all", chores, "retried-launch"), "%s %s", machine, schedule)
			assert.Equal(t, result{stdout: "ok\n"}, run(chores, "empty-nodes"), "%s %s", machine, schedule)
			assert.Equal(t, []string{"panic"}, run("--leaks=all", chores, "failed-kernel").kinds(), "%s %s", machine, schedule)

			assert.Contains(t, run(chores, "writing-reader").kinds(), "data-race", "%s %s", machine, schedule)
			r := run(chores, "leaked-buffer", "rejected-launches", "retried-launch")
			assert.Equal(t, []string{"leak"}, r.kinds(), "%s %s", machine, schedule)
			assert.Contains(t, r.stderr, "(leaked_buffer)")
		}
	}
}
