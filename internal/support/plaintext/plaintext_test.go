package plaintext_test

import (
	"bufio"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/urmock/urmock/internal/support/plaintext"
)

func TestEachWayOfSavingGivesTheSameLines(t *testing.T) {
	t.Parallel()
	const text = "één\n\ntwo\n"
	for _, end := range []string{"\n", "\r\n", "\r"} {
		saved := strings.ReplaceAll(text, "\n", end)
		for _, encoding := range unicode.All {
			encoded, err := encoding.NewEncoder().String(saved)
			require.NoError(t, err)
			if encoded == saved || encoded[0] >= 0xfe { // UTF-16 is known only by its mark.
				assert.Equal(t, []string{"één", "", "two"}, plaintext.Lines(encoded), "%q", encoded)
			}
		}
		assert.Equal(t, []string{"één", "", "two"}, plaintext.Lines("\ufeff"+saved))
	}
}

func TestAShortLineIsReadWithoutWaitingForMore(t *testing.T) {
	t.Parallel()
	from, to := io.Pipe()
	defer to.Close()             //nolint:errcheck // It cannot fail.
	go io.WriteString(to, "c\r") //nolint:errcheck // The line that is read shows that it worked.
	line, err := bufio.NewReader(plaintext.NewReader(from)).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "c\n", line)
}

func FuzzLineEnds(f *testing.F) {
	f.Add("a\r\r\n\n\rb")
	f.Add(strings.Repeat("ab\r\n", 3000))
	f.Fuzz(func(t *testing.T, text string) {
		text = " " + text // so that it has no mark
		want := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
		for _, from := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			got, err := io.ReadAll(plaintext.NewReader(from))
			require.NoError(t, err)
			require.Equal(t, want, string(got))
		}
	})
}
