package scenario_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/scenario"
)

// launchScale launches a kernel that reports show as main::Scale, and leaves it pending.
const launchScale = withQueue + `kernel _ZTSZ4mainE5Scale
urProgramCreateWithIL ctx text:any -> program
urProgramBuildExp program gpu
urKernelCreate program main::Scale -> k
urEnqueueKernelLaunch q k globalWorkSize=1 -> done
`

const releaseAll = "release done k program q ctx\n"

func TestAKernelGoesByItsSymbolOrTheNameInReports(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"main::Scale", "_ZTSZ4mainE5Scale"} {
		script := "hold h KERNEL_LAUNCH NAME\nafter urKernelCreate where kernelName=NAME save kernel=made\n" + launchScale +
			"drain q\nurEventGetInfo done COMMAND_EXECUTION_STATUS == SUBMITTED\ncalled urKernelCreate 1 where kernelName=NAME\n" +
			"! called urKernelCreate where kernelName=Scale\nunhold h\n" + releaseAll
		result := run(t, scenario.Options{Strict: true}, strings.ReplaceAll(script, "NAME", name))
		assert.Equal(t, scenario.Passed, result.Outcome, result.Log)
	}
}

func TestALineThatDidNothingIsReported(t *testing.T) {
	t.Parallel()
	for line, why := range map[string]string{
		"before urProgramBuild fail PROGRAM_BUILD_FAILURE":  "there was no call to urProgramBuild; urProgramBuildExp was called instead",
		"before urQueueCreate nth 2 fail UNKNOWN":           "it acted on none of the calls to urQueueCreate",
		"replace urKernelCreate where kernelName=x succeed": "it acted on none of the calls to urKernelCreate",
		"after urQueueFlush fail UNKNOWN":                   "there was no call to urQueueFlush",
		"answer urPlatformGetInfo NAME x":                   "there was no call to urPlatformGetInfo",
		"hold h KERNEL_LAUNCH Scale":                        `it matched no command (the kernels were "main::Scale")`,
	} {
		for _, ending := range []string{"", "reset\n"} {
			script := line + "\n" + launchScale + ending + releaseAll
			result := run(t, scenario.Options{}, script)
			require.Equal(t, scenario.Passed, result.Outcome, result.Log)
			assert.Equal(t, []string{`"` + line + `" did nothing: ` + why}, result.Warnings)

			var report strings.Builder
			require.NoError(t, scenario.WriteJUnit(&report, []scenario.Result{result}))
			assert.Regexp(t, "<system-err>.*did nothing", report.String())

			strict := run(t, scenario.Options{Strict: true}, script)
			assert.Equal(t, scenario.Failed, strict.Outcome)
			assert.Contains(t, strict.Message, why)
		}
	}
}

func TestALineThatActedIsNotReported(t *testing.T) {
	t.Parallel()
	result := run(t, scenario.Options{}, `
answer urDeviceGetInfo MAX_WORK_GROUP_SIZE 64
answer urPlatformGetInfo NAME x
urPlatformGetInfo platform NAME == x
before urDeviceGet where countOnly=true fail UNKNOWN
urDeviceGet platform CPU
urDeviceGet platform CPU countOnly=true fails UNKNOWN
reset
`)
	assert.Equal(t, scenario.Passed, result.Outcome, result.Log)
	assert.Empty(t, result.Warnings)
}
