package scenario_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/scenario"
)

func TestExecWorksAsInTestscript(t *testing.T) {
	t.Parallel()
	result := run(t, scenario.Options{}, `
env GREETING=hello EMPTY=
exec sh -c 'echo $GREETING ${EMPTY-unset}.; echo oops >&2'
stdout '^hello \.$'
stderr oops
stdin input
exec cat
cmp stdout input
exec cat
! stdout .
[linux] ! exec false
! exec no-such-program
mkdir sub
cd sub
exec pwd
stdout sub$
exec echo one &
exec echo two &second&
! exec sleep 60 &sleeper&
wait second
stdout '\Atwo\n\z'
kill -INT sleeper
wait
stdout '\Aone\n\z'
exec sleep 60 &
-- input --
some text
`)
	assert.Equal(t, scenario.Passed, result.Outcome, result.Log)
	for script, want := range map[string]string{
		"exec false":                   "s.txtar:1: exec: unexpected command failure: exit status 1",
		"! exec true":                  "s.txtar:1: exec: unexpected command success",
		"exec false &\nwait":           "s.txtar:2: wait: unexpected command failure",
		"exec true &a&\nexec true &a&": `called "a" already`,
		"exec true\nwait a":            `no background program called "a"`,
	} {
		result := run(t, scenario.Options{}, script)
		assert.Contains(t, result.Message, want)
		assert.NotContains(t, result.Log, "bounded")
	}
}

func TestAnUpdateKeepsExecLinesAsTheyWere(t *testing.T) {
	t.Parallel()
	s := write(t, "exec echo new\ncmp stdout want\n-- want --\nold\n")
	require.Equal(t, scenario.Passed, scenario.Options{Update: true}.Run(t.Context(), s).Outcome)
	saved, err := os.ReadFile(s.Path)
	require.NoError(t, err)
	assert.Equal(t, "exec echo new\ncmp stdout want\n-- want --\nnew\n", string(saved))
}

func TestTheLimitOnOutputFromBothSides(t *testing.T) {
	t.Parallel()
	options := scenario.WithLimits(0, 1<<20)
	assert.Equal(t, scenario.Passed, run(t, options, numbered("exec head -c 524288 /dev/zero", 2)).Outcome)
	for _, script := range []string{numbered("exec head -c 524288 /dev/zero", 2) + "exec echo", "! exec yes", "exec yes &\nwait"} {
		assert.Contains(t, run(t, options, script).Message, "may print up to 1 MiB", script)
	}
	assert.Contains(t, run(t, scenario.Options{}, "exec yes").Message, "may print up to 64 MiB")
}
