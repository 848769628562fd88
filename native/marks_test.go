//go:build native

package native_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/native"
	"github.com/urmock/urmock/scenario"
	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func compilePhases(t *testing.T) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "phases")
	output, err := exec.CommandContext(t.Context(), "cc", "-g", "testdata/phases.c", "-o", binary, "-lOpenCL", "-ldl").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return binary
}

func TestMarksAreCheckpointsOfAGoTest(t *testing.T) {
	t.Parallel()
	spy, phases := testutil.New(t), compilePhases(t)
	spy.AtMark("b", func() { spy.On.MemBufferCreate.FailOnce(ur.ErrOutOfResources) })
	gate := spy.GateAtMark("d")
	var output strings.Builder
	cmd := native.Command(spy.Mock, phases, "a", "b", "c", "d")
	cmd.Stdout = &output

	require.NoError(t, cmd.Start())
	require.NoError(t, gate.Wait())
	assert.Equal(t, 3, spy.On.MemBufferCreate.Count())
	spy.On.MemBufferCreate.Fail(ur.ErrOutOfResources)
	gate.Release()
	require.NoError(t, cmd.Wait())

	assert.Equal(t, "a ok\nb failed\nc ok\nd failed\n", output.String())
	spy.Assert(t).Between("b", "d").Times(2, ur.FunctionMemBufferCreate)
	spy.Assert(t).During("c").Called(ur.FunctionMemBufferCreate, testutil.Field("Size", 3))
	assert.ErrorIs(t, native.Command(urmock.New(t), phases).Run(), native.ErrUnused, "a mark is no use of the device")
}

func TestMarksAreCheckpointsOfAScenario(t *testing.T) {
	t.Parallel()
	path := filepath.Join(filepath.Dir(compilePhases(t)), "s.txtar")
	for script, failure := range map[string]string{
		`run --until b ./phases a b c c
		called urMemBufferCreate 1
		before urMemBufferCreate once fail OUT_OF_RESOURCES
		continue --until c
		continue --until c
		called urMemBufferCreate 3
		continue
		stdout '^a ok\nb failed\nc ok\nc ok$'
		! called --during b urMemRelease
		order --from b --to c urMemBufferCreate urMemBufferCreate`: "s.txtar:10: order: found no urMemBufferCreate after [urMemBufferCreate]",
		"run --until start ./phases a":                 "",
		"run --leaks all ./phases a\nfinding leak":     "",
		"run --leaks all --until a ./phases a":         "leak: context#1",
		"run --until z ./phases a":                     `ended without setting the mark "z"`,
		"run --until a ./phases a\nrun ./phases b":     "another program is held",
		"run --until a ./phases a\ncalled urUSMFree 1": "want 1 calls, got 0",
	} {
		require.NoError(t, os.WriteFile(path, []byte(script), 0o600))
		result := scenario.Options{}.Run(t.Context(), scenario.Scenario{Path: path})
		assert.Equal(t, failure == "", result.Outcome == scenario.Passed, "%s\n%s", script, result.Log)
		assert.Contains(t, result.Log, failure, script)
	}
}
