package launcher_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/process/launcher"
)

const report = `{"version": 1, "command": ["solver"], "status": 66,
"processes": [{"pid": 7}], "findings": [{"kind": "data-race", "commands": [3, 2], "pid": 7}]}
`

func TestAReportMayHaveBeenSavedOnWindows(t *testing.T) {
	read, err := launcher.ParseReport("r.json", []byte("\ufeff"+strings.ReplaceAll(report, "\n", "\r\n")))
	require.NoError(t, err)
	assert.Equal(t, []uint64{3, 2}, read.Clean.Findings[0].Commands)
}

func FuzzParseReport(f *testing.F) {
	for _, seed := range []string{report, `{"version":1,"clean":` + report + `,"runs":[{}]}`, `{"version":1,"command":["a"],"processes":[null]}`, "null", ""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		read, err := launcher.ParseReport("r.json", text)
		if err != nil {
			assert.True(t, strings.HasPrefix(err.Error(), "r.json"), err)
			return
		}
		assert.NotEmpty(t, read.Clean.Command)
		assert.NotContains(t, read.Clean.Processes, (*launcher.Process)(nil))
		for _, run := range read.Runs {
			assert.NotEmpty(t, run.Verdict.Command)
		}
	})
}
