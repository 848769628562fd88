package scenario_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/scenario"
)

// numbered repeats lines, with the number of the repeat for each N.
func numbered(lines string, count int) string {
	var script strings.Builder
	for i := range count {
		script.WriteString(strings.ReplaceAll(lines, "@N", fmt.Sprint(i)) + "\n")
	}
	return script.String()
}

const withQueue = "urContextCreate gpu -> ctx\nurQueueCreate ctx gpu -> q\n"

func TestEveryLineThatHoldsMemoryCountsTowardsOneLimit(t *testing.T) {
	t.Parallel()
	// There is room for the source, for three repeats of 1 MiB, and for small change.
	options := scenario.WithLimits(4<<20+1<<19, 0)
	for name, lines := range map[string]string{
		"host":            "host h@N u8:7*1MiB",
		"copy of host":    "host h@N source",
		"host allocation": "urUSMHostAlloc ctx size=1MiB",
		"written device":  "urUSMDeviceAlloc ctx gpu size=1GiB -> d\nurEnqueueUSMMemcpy q true d source 1MiB",
		"written buffer":  "urMemBufferCreate ctx READ_WRITE 1GiB -> b\nurEnqueueMemBufferWrite q b true 0 source",
		"copied buffer":   "urMemBufferCreate ctx ALLOC_COPY_HOST_POINTER 1MiB properties.host=source",
		"mapping":         "urMemBufferCreate ctx READ_WRITE 512KiB -> b\nurEnqueueMemBufferMap q b true WRITE 0 512KiB",
		"argument":        "urUSMDeviceAlloc ctx gpu size=1MiB -> d\n! urKernelSetArgPointer null 0 d",
		"program":         "urProgramCreateWithIL ctx source",
		"answer":          "answer urDeviceGetInfo UUID source",
		"call log":        "! urProgramCreateWithIL null source\ncalled urProgramCreateWithIL",
	} {
		script := func(repeats int) string {
			return withQueue + "host source u8:1*1MiB\n" + numbered(lines, repeats) + "finding leak\n"
		}
		result := run(t, options, script(3))
		assert.Equal(t, scenario.Passed, result.Outcome, "%s: %s", name, result.Message)
		assert.Contains(t, run(t, options, script(4)).Message, "may hold up to 4 MiB of memory", name)
	}
}

func TestMemoryThatIsGivenUpOrNeverWrittenDoesNotCount(t *testing.T) {
	t.Parallel()
	for _, lines := range []string{
		"host h u8:7*1MiB\nmemory h u8:7*1MiB",
		"urUSMDeviceAlloc ctx gpu size=64MiB -> d\nurEnqueueUSMFill q d u32:7 64MiB",
		"! urProgramCreateWithIL null u8:1*1MiB\ncalled urProgramCreateWithIL 1\nmark",
	} {
		result := run(t, scenario.WithLimits(4<<20, 0), withQueue+numbered(lines, 10)+"finding leak\n")
		assert.Equal(t, scenario.Passed, result.Outcome, "%s: %s", lines, result.Message)
	}
}

func TestFreedHostMemoryCountsWhileANamePointsIntoIt(t *testing.T) {
	t.Parallel()
	script := func(name string) string {
		return withQueue + numbered("urUSMHostAlloc ctx size=16MiB -> "+name+"\nurUSMFree ctx "+name, 8) + "finding leak\n"
	}
	result := run(t, scenario.WithLimits(80<<20, 0), script("h"))
	assert.Equal(t, scenario.Passed, result.Outcome, result.Message)
	assert.Contains(t, run(t, scenario.WithLimits(80<<20, 0), script("h@N")).Message, "may hold up to 80 MiB")
}

func TestAMappingCountsWhileANamePointsIntoIt(t *testing.T) {
	t.Parallel()
	script := func(name string) string {
		lines := "urMemBufferCreate ctx READ_WRITE 16MiB -> b\nurEnqueueMemBufferMap q b true READ 0 16MiB -> _ " + name +
			"\nurEnqueueMemUnmap q b " + name + "\nurQueueFinish q\nrelease b"
		return withQueue + numbered(lines, 10) + "finding leak\n"
	}
	result := run(t, scenario.WithLimits(112<<20, 0), script("m"))
	assert.Equal(t, scenario.Passed, result.Outcome, result.Message)
	assert.Contains(t, run(t, scenario.WithLimits(112<<20, 0), script("m@N")).Message, "may hold up to 112 MiB")
}

func TestTheLimitOnMemoryFromBothSides(t *testing.T) {
	t.Parallel()
	script := "urContextCreate gpu -> ctx\nurUSMDeviceAlloc ctx gpu size=%d -> d\n! urKernelSetArgPointer null 0 d\nfinding leak"
	result := run(t, scenario.Options{}, fmt.Sprintf(script, 1<<30))
	assert.Equal(t, scenario.Passed, result.Outcome, result.Message)
	assert.Contains(t, run(t, scenario.Options{}, fmt.Sprintf(script, 1<<30+1)).Message, "s.txtar:3: urKernelSetArgPointer: a scenario may hold up to 1024 MiB")
}

func TestVariablesCannotGrowWithoutBound(t *testing.T) {
	t.Parallel()
	// Doubling 1 KiB fifteen times adds 2 KiB less than 64 MiB.
	start := "env A=" + strings.Repeat("x", 1024) + "\n" + strings.Repeat("env A=$A$A\n", 15)
	result := run(t, scenario.Options{}, start+"env B="+strings.Repeat("x", 2048)+"\nenv C=$B")
	assert.Equal(t, scenario.Passed, result.Outcome, result.Message)
	assert.Contains(t, run(t, scenario.Options{}, start+"env B="+strings.Repeat("x", 2049)+"\nenv C=$B").Message, "s.txtar:18: variables may add up to 64 MiB")
	for _, line := range []string{"env A='x '${A}$A", "[!short] env B=$A$A A=$B$B", "env N=A\nenv $N=$A$A"} {
		assert.Contains(t, run(t, scenario.Options{}, "env A=x\n"+numbered(line, 60)).Message, "up to 64 MiB", line)
	}
}

func TestTheListsOfCallsCountAsOutput(t *testing.T) {
	t.Parallel()
	script := numbered("! urQueueFinish null", 1000)
	assert.Equal(t, scenario.Passed, run(t, scenario.WithLimits(0, 1<<20), script+numbered("calls", 10)).Outcome)
	assert.Contains(t, run(t, scenario.WithLimits(0, 1<<20), script+numbered("calls", 30)).Message, "may print up to 1 MiB")
}
