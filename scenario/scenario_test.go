package scenario_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/scenario"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func write(t testing.TB, text string) scenario.Scenario {
	path := filepath.Join(t.TempDir(), "s.txtar")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return scenario.Scenario{Name: "s", Path: path}
}

func run(t testing.TB, options scenario.Options, text string) scenario.Result {
	return options.Run(t.Context(), write(t, text))
}

var scale = kernel.New("scale", func(it *kernel.Item, args struct {
	Factor float32
	Data   kernel.Global[float32]
},
) {
	i := it.GlobalID(0)
	args.Data.Store(i, args.Factor*args.Data.Load(i))
})

func TestScripts(t *testing.T) {
	t.Parallel()
	scenario.Options{Mock: []urmock.Option{urmock.WithKernels(scale)}}.Test(t, "testdata")
}

func TestScriptsRunWithoutOptions(t *testing.T) {
	t.Parallel()
	scenario.Test(t, "../examples/scenarios/01-first-calls.txtar")
}

func TestEveryEntryPointIsACommand(t *testing.T) {
	t.Parallel()
	script := "backend dummy\n"
	for _, f := range ur.AllFunctions() {
		script += fmt.Sprintf("before %v fail DEVICE_LOST\n%[1]v fails DEVICE_LOST\ncalled %[1]v 1\n", f)
	}
	result := run(t, scenario.Options{}, script)
	assert.Equal(t, scenario.Passed, result.Outcome, result.Log)
}

func TestAFailureSaysWhereAndWhy(t *testing.T) {
	t.Parallel()
	const context = "urContextCreate gpu -> ctx\n"
	for script, want := range map[string]string{
		"\n\nurDeviceGetInfo gpu TYPE == CPU":                      "s.txtar:3: urDeviceGetInfo: want CPU, got GPU",
		context + "urContextGetInfo ctx DEVICES == null":           ":2: urContextGetInfo: want nil, got [device#1]",
		context + "urContextCreate gpu == ctx":                     "want ctx (context#1), got context#2",
		"urQueueFinish null":                                       "want UR_RESULT_SUCCESS, got UR_RESULT_ERROR_INVALID_NULL_HANDLE",
		"urAdapterGet fails DEVICE_LOST":                           "want UR_RESULT_ERROR_DEVICE_LOST, got UR_RESULT_SUCCESS",
		"! urAdapterGet":                                           "want an error",
		context + "urUSMHostAlloc ctx null 8 -> a\nrelease a":      `a: it is a pointer, not a handle; to free USM, write "urUSMFree CONTEXT a"`,
		context + "urUSMHostAlloc ctx null 1024GiB":                "INVALID_USM_SIZE: device#1 allocates 1 to",
		"urAdapterGet ==":                                          "with something after it",
		"urAdapterGet -> a b":                                      "urAdapterGet has 1 outputs, not 2",
		"urContextCreat gpu":                                       `did you mean "urContextCreate"`,
		context + "urContextRelease ctxx":                          `unknown name "ctxx"; did you mean "ctx"?`,
		"urContextCreate devises=gpu":                              `did you mean "Devices"?`,
		"urDeviceGetInfo gpu NAMES":                                `did you mean "NAME"?`,
		"urQueueFinish null null":                                  "one argument too many: urQueueFinish takes Queue",
		"host h u8:256":                                            `"256" is not a uint8`,
		"host h u64:1*1GiB":                                        "between 0 and 256 MiB",
		"host h f32:1,2\nmemory h f32:1,2.5":                       "element 1: want 2.5, got 2",
		"host h f32:1\nmemory h f32:1,2":                           "want 8 bytes, but there are only 4",
		"called urQueueFinish":                                     "want a call, got none",
		"! called urProgramBuild where program=typo":               `unknown name "typo"`,
		"finding data-race":                                        "want data-race, got none",
		"finding race":                                             "unknown kind of finding",
		"before urQueueFinish nth 2":                               "the rule does nothing",
		"before urQueueFinish set queue=later\nurQueueFinish null": `:2: urQueueFinish: in the rule for urQueueFinish set queue=later: queue: unknown name "later"`,
		context + "schedule eager":                                 "must come before",
		"backend dummy\nlose gpu":                                  "needs the simulator",
		"profile tinny":                                            `did you mean "tiny"?`,
		"urQueueCreate properties.next.0=null properties.flag=1":   `did you mean "Flags"?`,
		"step":                                 "usage: step QUEUE",
		context:                                "s.txtar: urmock: leak: context#1 was never released",
		"# Nothing.\n":                         "the script has no commands",
		"# Old.\rurQueueFinish null\r":         "lines end in CR alone",
		"mark\n-- ../escape --\n":              "does not lie within",
		context + "event ctx e\nurEventWait e": "urmock: deadlock",
	} {
		result := run(t, scenario.Options{}, script)
		assert.Equal(t, scenario.Failed, result.Outcome, script)
		assert.Contains(t, result.Log, want, script)
	}
}

func TestUpdateRewritesOnlyExpectedOutput(t *testing.T) {
	t.Parallel()
	const script = "urAdapterGet\r\ncalls\r\ncmp stdout want\r\n-- want --\r\n"
	for _, form := range []encoding.Encoding{
		encoding.Nop, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		saved := func(output string) string {
			text, err := form.NewEncoder().String(script + output + "\r\n")
			require.NoError(t, err)
			return text
		}
		s := write(t, saved("stale"))
		assert.Contains(t, scenario.Options{}.Run(t.Context(), s).Log, "+stale")

		require.Equal(t, scenario.Passed, scenario.Options{Update: true}.Run(t.Context(), s).Outcome)
		updated, err := os.ReadFile(s.Path)
		require.NoError(t, err)
		assert.Equal(t, saved("urAdapterGet() = Adapters: [adapter#1]"), string(updated))
		assert.Equal(t, scenario.Passed, scenario.Options{}.Run(t.Context(), s).Outcome)
	}
}

func TestFindPassesOverHiddenFiles(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), ".scenarios")
	require.NoError(t, os.CopyFS(folder, fstest.MapFS{"a.txtar": {}, "._a.txtar": {}, ".git/b.txtar": {}}))
	found, err := scenario.Find(folder)
	require.NoError(t, err)
	assert.Equal(t, []scenario.Scenario{{Name: "a", Path: filepath.Join(folder, "a.txtar")}}, found)
}

func TestHowAFileWasSavedChangesNothing(t *testing.T) {
	t.Parallel()
	const script = "\ufeffurDeviceGetInfo gpu type == gpu \r\nmark\ncalls\ncmp stdout want\n-- want --  \n \n\n"
	for _, text := range []string{script, string(ur.Bytes(utf16.Encode([]rune(script))))} {
		result := run(t, scenario.Options{}, text)
		assert.Equal(t, scenario.Passed, result.Outcome, result.Log)
	}
}

func TestAScenarioThatIsStuckTimesOut(t *testing.T) {
	t.Parallel()
	stuck := make(chan struct{})
	defer close(stuck)
	backend := urmock.WithBackend(func(*handles.Table, func(finding.Finding)) ur.API {
		return ur.Handler(func(ur.Params) error {
			<-stuck
			return nil
		})
	})
	result := run(t, scenario.Options{Mock: []urmock.Option{backend}, Timeout: time.Millisecond}, "urAdapterGet")
	assert.Equal(t, scenario.Failed, result.Outcome)
	assert.Contains(t, result.Message, "timed out after 1ms")
}

func TestANoBreakSpaceIsASpaceOutsideOfQuotes(t *testing.T) {
	t.Parallel()
	result := run(t, scenario.Options{}, "host\u00a0h\u00a0'text:a\u00a0'\nmemory h\u00a0hex:61c2a0")
	assert.Equal(t, scenario.Passed, result.Outcome, result.Log)
}
