package scenario_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/scenario"
)

func TestEachLimitFromBothSides(t *testing.T) {
	t.Parallel()
	sparse := filepath.Join(t.TempDir(), "data")
	require.NoError(t, os.WriteFile(sparse, nil, 0o600))
	for _, test := range []struct {
		limit  int
		script func(n int) string
		want   string
	}{
		{64 << 20, func(n int) string { return "mark" + strings.Repeat(" ", n-len("mark")) }, "over the limit of 67108864 bytes"},
		{1000, func(n int) (script string) {
			for i := range n {
				script += fmt.Sprintf("\n-- %d --", i)
			}
			return "mark" + script
		}, "up to 1000 files"},
		{256 << 20, func(n int) string { return fmt.Sprint("! urEnqueueUSMFill mem=u8:0*", n) }, "between 0 and 256 MiB"},
		{65535, func(n int) string { return fmt.Sprintf("! urEventWait events.%d=null", n) }, "not an index below 65536"},
	} {
		runtime.GC() // The large cases then share their memory, and the race detector's shadow of it.
		result := run(t, scenario.Options{}, test.script(test.limit))
		assert.Equal(t, scenario.Passed, result.Outcome, result.Message)
		assert.Contains(t, run(t, scenario.Options{}, test.script(test.limit+1)).Message, test.want)
	}
	require.NoError(t, os.Truncate(sparse, 256<<20+1))
	assert.Contains(t, run(t, scenario.Options{}, fmt.Sprintf("host h '@%s'", sparse)).Message, "over the limit of 268435456 bytes")
	assert.Contains(t, run(t, scenario.Options{}, fmt.Sprintf("stdin '%s'\nexec cat", sparse)).Message, "over the limit of 268435456 bytes")
}

// rounds is a script that fills, checks and counts, in five lines for each round.
func rounds(count int) string {
	var script strings.Builder
	script.WriteString("urContextCreate gpu -> ctx\nurQueueCreate ctx gpu -> queue\nurUSMHostAlloc ctx size=64 -> data\n")
	for i := range count {
		fmt.Fprintf(&script, "urEnqueueUSMFill queue data u32:%d 64 -> done\nurEventWait done\nrelease done\n", i)
		fmt.Fprintf(&script, "memory data u32:%d*16\ncalled urEventWait %d\n", i, i+1)
	}
	return script.String() + "urUSMFree ctx data\nrelease queue ctx\n"
}

func TestTheLogOfALongScriptShowsItsEnd(t *testing.T) {
	t.Parallel()
	result := run(t, scenario.Options{}, rounds(200)+"urQueueFinish null")
	assert.Contains(t, result.Message, "s.txtar:1006: urQueueFinish")
	assert.Contains(t, result.Log, "> called urEventWait 200\n")
	assert.Less(t, strings.Count(result.Log, "\n"), 40)
}

func BenchmarkRun(b *testing.B) {
	for _, test := range []struct {
		name string
		scenario.Scenario
	}{
		{"interop", scenario.Scenario{Path: "../examples/scenarios/03-kernel-interop.txtar"}},
		{"lines/10000", write(b, rounds(2000))},
		{"lines/100000", write(b, rounds(20_000))},
	} {
		b.Run(test.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				result := scenario.Options{}.Run(b.Context(), test.Scenario)
				require.Equal(b, scenario.Passed, result.Outcome, result.Log)
			}
		})
	}
}
