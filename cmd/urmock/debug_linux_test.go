package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/test/terminal"
)

func TestTheDebuggerEditsLinesOnATerminal(t *testing.T) {
	t.Parallel()
	module, err := filepath.Abs("testdata/kernel/kernels.spv")
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "scale.sim")
	require.NoError(t, os.WriteFile(path, []byte(module+"\nscale\n4 1 1\n2 1 1\n<size=4> 2.5\n<size=16 range=1:1:4 dump>\n"), 0o644))
	session := terminal.StartInWindow(t, exec.CommandContext(t.Context(), "urmock", "kernel", "--debug", path))

	const up, left, ctrlC, ctrlD = "\x1b[A", "\x1b[D", "\x03", "\x04"
	session.Await(`\(urmock\) `)
	for _, step := range []struct{ keys, answer string }{
		{"pri\t12\r", `\$1 = 12\r`},
		{up + left + "0\r", `\$2 = 102\r`},
		{"\r", `\$3 = 102\r`},
	} {
		session.Type(step.keys)
		session.Await(step.answer + `\s+\(urmock\) `)
	}
	// Ctrl-C is a key, and not a signal, only once the editor has begun to read.
	session.Type("quit")
	session.Await(`\(urmock\) quit`)
	session.Type(ctrlC)
	session.Await(`\^C\s+\(urmock\) `)
	session.Type(ctrlD)
	sent, err := session.Wait()
	assert.NoError(t, err)
	assert.Contains(t, sent, "data[3] = 10\r\n")
}
