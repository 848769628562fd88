package testutil_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/ur"
)

func TestGoldenLogsAreTheSameInEveryProcess(t *testing.T) {
	for range 2 {
		exercise(t, 4).Assert(t).Golden("testdata/exercise.golden")
	}
}

func TestGoldenLogsAreUpdatedOnlyOnRequest(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "calls.golden")
	golden := func(a testutil.Assertions) bool { return a.Golden(path, ur.FunctionKernelSetArgPointer) }
	spy := exercise(t, 4)
	setFlag(t, "urmock.update", "false")
	fails(t, spy, golden, "Cannot read", "-urmock.update")
	assert.NoFileExists(t, path)

	setFlag(t, "urmock.update", "true")
	passes(t, spy, golden)
	setFlag(t, "urmock.update", "false")
	fails(t, exercise(t, 8), golden, "-urKernelSetArgPointer(", "usm#3+4)", "+urKernelSetArgPointer(", "usm#3+8)")

	data, err := os.ReadFile(path)
	require.NoError(t, err)
	clean := string(data)
	assert.Equal(t, 3, strings.Count(clean, "\n"))
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, saved := range []string{
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", " \n\n"), "\ufeff" + clean, strings.TrimSpace(clean), wide,
	} {
		require.NoError(t, os.WriteFile(path, []byte(saved), 0o600))
		passes(t, spy, golden)
	}
}
