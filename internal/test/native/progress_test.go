//go:build native

package native_test

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/test/terminal"
)

func TestALongLaunchShowsItsProgressOnlyOnATerminal(t *testing.T) {
	t.Parallel()
	program := compileOpenCL(t, "held")
	hold := func(stderr io.Writer) (*terminal.Session, io.Closer) {
		cmd := urmockRun(t, program)
		cmd.Stderr = stderr
		input, err := cmd.StdinPipe()
		require.NoError(t, err)
		return terminal.Start(t, cmd), input
	}
	// The run whose standard error is a pipe begins first and ends last.
	var piped strings.Builder
	hidden, hiddenInput := hold(&piped)
	hidden.Await("Solving")
	shown, shownInput := hold(nil)
	shown.Await(`(?s)(held +75% .*\(3/4\) work-groups.*){2}`)

	require.NoError(t, shownInput.Close())
	sent, err := shown.Wait()
	assert.NoError(t, err)
	assert.Regexp(t, `^Solving\.\.\. (\x1b7[^\r\n]*\x1b8)+\x1b\[Kdone\r\n$`, sent)

	require.NoError(t, hiddenInput.Close())
	sent, err = hidden.Wait()
	assert.NoError(t, err)
	assert.Equal(t, "Solving... done\r\n", sent)
	assert.Empty(t, piped.String())
}
