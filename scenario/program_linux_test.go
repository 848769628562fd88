package scenario_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/scenario"
)

// These programs never load the library, so any file will do for it.
// examples/scenarios/native has those that do.
func TestRun(t *testing.T) {
	t.Setenv("URMOCK_LIBRARY", os.DevNull)
	result := run(t, scenario.Options{}, `env WORD=hello
cd sub
chmod 755 fail.sh
! run ./fail.sh 'an argument'
stdout '^hello an argument .*/sub$'
stderr sorry
-- sub/fail.sh --
#!/bin/sh
echo "$WORD $1 $(pwd)"; echo sorry >&2; exit 3
`)
	assert.Equal(t, scenario.Passed, result.Outcome, result.Log)

	for script, want := range map[string]string{
		"run false":               "exit status 1",
		"run true":                "never called the mock",
		"! run true":              "never called the mock",
		"! run no-such-program":   `there is no executable "no-such-program" on PATH`,
		"run ./missing":           "in the archive or beside the scenario",
		"backend dummy\nrun true": "never called the mock",
	} {
		assert.Contains(t, run(t, scenario.Options{}, script).Message, want, script)
	}
	assert.Equal(t, scenario.Failed, run(t, scenario.Options{Timeout: 50 * time.Millisecond}, "! run sleep 60").Outcome)
}
