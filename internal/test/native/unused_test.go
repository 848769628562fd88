//go:build native

package native_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFlagThatDidNothingIsReported(t *testing.T) {
	t.Parallel()
	const fault = "urProgramBuild:1:PROGRAM_BUILD_FAILURE"
	report := filepath.Join(t.TempDir(), "report.json")
	r := succeed(t, urmockRun(t, "--report", report, "--fail", fault, "--skip-kernel", "main::Raise", "--skip-kernel", "Absent",
		compile(t, "pipeline.cpp", withLines)))
	assert.Contains(t, r.stderr, "--fail "+fault+" failed no call: there were not that many; urProgramBuildExp was called instead\n")
	assert.Contains(t, r.stderr, `--skip-kernel "Absent" matched no kernel`)
	verdict := readReport(t, report)
	assert.Equal(t, map[string][]string{fault: {"urProgramBuildExp"}}, verdict.CalledInstead)
	assert.Equal(t, []string{"Absent"}, verdict.UnusedSkips)
}
