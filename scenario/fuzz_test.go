package scenario

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// harmless returns the script without the lines that could run a program or reach a
// file outside its archive, and the archive as it is.
func harmless(text string) string {
	script, files, hasFiles := strings.Cut("\n"+text, "\n-- ")
	var kept strings.Builder
	for line := range strings.Lines(script) {
		name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSuffix(line, "\n"), "! "), " ")
		if commands()[name] != nil && name != "run" && !strings.ContainsAny(line, `$/\`) && !strings.Contains(strings.ToLower(line), ".cl") {
			kept.WriteString(line)
		}
	}
	// A first file with a plain name keeps the rest from being taken for script.
	if hasFiles {
		kept.WriteString("\n-- first --\n-- " + files)
	}
	return kept.String()
}

func FuzzScript(f *testing.F) {
	paths, err := filepath.Glob("testdata/*" + extension)
	require.NoError(f, err)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(string(text))
	}
	f.Add("urContextCreate gpu -> ctx\nurQueueCreate ctx gpu properties.QueueIndexProperties.computeIndex=1 -> q")
	f.Add("urEnqueueUSMFill mem=4+4 pattern=u8:1*4 waitList.3=1 fails 3")
	f.Add("ze DriverGet -> d\nze ContextCreate d.0 -> c\nze MemAllocHost c 0 8 8 -> p\nmemory p u8:0")
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), "s"+extension)
		require.NoError(t, os.WriteFile(path, []byte(harmless(text)), 0o600))
		result := Options{Timeout: 5 * time.Second}.Run(t.Context(), Scenario{Path: path})
		assert.False(t, strings.HasPrefix(result.Message, path+": panic: "), result.Log)
		assert.Equal(t, result.Outcome == Failed, strings.HasPrefix(result.Message, path+":"), result.Message)
	})
}
