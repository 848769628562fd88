//go:build native

package native_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	codeBlock = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	fileName  = regexp.MustCompile(`^(?://|#) (\w+\.\w+)\n`)
	prompt    = regexp.MustCompile(`(?m)^\$ `)
	// Durations and process IDs differ from run to run.
	varying = regexp.MustCompile(`\d+(\.\d+)?m?s\b|\[\d+\] is still running`)
)

// TestTheDocsShowWhatTheirExamplesPrint follows each page as a reader would. A code block
// that starts with a comment such as "// scale.cl" is saved as that file. In a block
// marked console, each line that starts with "$ " is run, and must print the lines below it.
func TestTheDocsShowWhatTheirExamplesPrint(t *testing.T) {
	t.Parallel()
	source, err := filepath.Abs("../../..")
	require.NoError(t, err)
	pages, err := filepath.Glob("../../../docs/*.md")
	require.NoError(t, err)
	require.NotEmpty(t, pages)
	for _, page := range pages {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		if !strings.Contains(string(text), "```console") {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			setup := command(t, "sh", "-c", `go mod init example.com/app && go work init . "$0"`, source)
			setup.Dir = folder
			succeed(t, setup)
			for _, block := range codeBlock.FindAllStringSubmatch(string(text), -1) {
				language, code := block[1], block[2]
				if name := fileName.FindStringSubmatch(code); name != nil {
					require.NoError(t, os.WriteFile(filepath.Join(folder, name[1]), []byte(code), 0o600))
				}
				if language == "console" {
					checkSession(t, folder, code)
				}
			}
		})
	}
}

// checkSession runs the commands of a console block, and compares what they print.
func checkSession(t *testing.T, folder, session string) {
	t.Helper()
	steady := func(output string) string {
		return varying.ReplaceAllString(strings.TrimSpace(strings.ReplaceAll(output, folder+"/", "")), "…")
	}
	for _, step := range prompt.Split(session, -1)[1:] {
		line, shown, _ := strings.Cut(step, "\n")
		cmd := command(t, "sh", "-c", "exec 2>&1; "+line)
		cmd.Dir = folder
		cmd.Env = append(cmd.Env, "URMOCK_LIBRARY="+filepath.Join(bin, "liburmock.so")) // or package native builds its own
		assert.Equal(t, steady(shown), steady(execute(t, cmd).stdout), "$ %s", line)
	}
}
