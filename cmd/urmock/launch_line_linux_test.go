package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/test/terminal"
)

// The kernel prints more than a pipe holds, so its launch lasts until the test reads that.
func TestKernelShowsItsProgressAndErasesIt(t *testing.T) {
	t.Parallel()
	module, err := filepath.Abs("testdata/kernel/chatter.spv")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "chatter.sim")
	require.NoError(t, os.WriteFile(path, []byte(module+"\nchatter\n100000 1 1\n100 1 1\n"), 0o644))
	cmd := exec.CommandContext(t.Context(), "urmock", "kernel", path)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)

	session := terminal.Start(t, cmd)
	session.Await(`chatter +\d+% .*\([1-9]\d*/1000\) work-groups`)
	printed, err := io.ReadAll(output)
	require.NoError(t, err)
	sent, err := session.Wait()
	assert.NoError(t, err)
	assert.Regexp(t, `^((\x1b7[^\r\n]*\x1b8)+\x1b\[K)+$`, sent)
	assert.Equal(t, 100000, strings.Count(string(printed), "\n"))
}

func TestProgressIsOneShortLineOfText(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		groups := rapid.Uint64Range(1, 1<<33).Draw(t, "groups")
		p := launch.Progress{Kernel: string(rapid.SliceOf(rapid.Byte()).Draw(t, "name")), Done: rapid.Uint64Range(0, groups).Draw(t, "done"), Groups: groups}
		line := describeProgress(p)
		assert.Contains(t, line, fmt.Sprintf("(%d/%d)", p.Done, p.Groups))
		assert.Negative(t, strings.IndexFunc(line, func(r rune) bool { return !unicode.IsPrint(r) }), "%q", line)
		assert.True(t, utf8.ValidString(line))
		assert.Less(t, utf8.RuneCountInString(line), 90)
	})
}
