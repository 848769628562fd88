//go:build native

package native_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheHostIsCaughtUnderAPendingCommand(t *testing.T) {
	t.Parallel()
	binary := compileOpenCL(t, "host_races")
	for mode, access := range map[string]string{
		"stack": "reads", "static_last": "reads", "heap_middle": "reads", "thread": "reads", "libc": "reads", "abort": "reads",
		"mapping": "reads", "result": "reads", "input": "writes",
		"same_value": "writes or frees", "free": "writes or frees", "dead_stack": "writes or frees",
	} {
		for _, schedule := range []string{"late", "eager", "random:1"} {
			t.Run(mode+" "+schedule, func(t *testing.T) {
				assert.Equal(t, result{}, execute(t, urmockRun(t, "--schedule", schedule, binary, mode, "waits")))
				r := execute(t, urmockRun(t, "--schedule", schedule, binary, mode))
				if strings.Contains(r.stderr, "no hardware watchpoints") {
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
	debugged := execute(t, urmockRun(t, "gdb", "-batch", "-ex", "run", "--args", binary, "correct_neighbours"))
	assert.Contains(t, debugged.stdout, "exited normally")
}
