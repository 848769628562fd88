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
				assert.Equal(t, []string{"één", "", "two"}, plaintext.Lines([]byte(encoded)), "%q", encoded)
			}
		}
		assert.Equal(t, []string{"één", "", "two"}, plaintext.Lines([]byte("\ufeff"+saved)))
	}
}

func TestAShortLineIsReadWithoutWaitingForMore(t *testing.T) {
	t.Parallel()
	from, to := io.Pipe()
	defer to.Close()             //nolint:errcheck // It cannot fail.
	go io.WriteString(to, "c\r") //nolint:errcheck // The line that is read shows that it worked.
	lines := plaintext.NewScanner(from, 10)
	require.True(t, lines.Scan())
	assert.Equal(t, "c", lines.Text())
}

func TestALineMayBeAsLongAsTheLimit(t *testing.T) {
	t.Parallel()
	for _, end := range []string{"\n", "\r\n", "\r"} {
		lines := plaintext.NewScanner(strings.NewReader("123"+end+"456"+end+"7890"+end), 3)
		assert.Equal(t, []string{"123", "456"}, scanAll(lines))
		assert.ErrorIs(t, lines.Err(), bufio.ErrTooLong)
	}
}

func FuzzLineEnds(f *testing.F) {
	f.Add("a\r\r\n\n\rb")
	f.Add(strings.Repeat("ab\r\n", 3000))
	f.Fuzz(func(t *testing.T, text string) {
		var want []string
		for line := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)) {
			want = append(want, strings.TrimSuffix(line, "\n"))
		}
		for _, from := range []io.Reader{strings.NewReader(text), iotest.OneByteReader(strings.NewReader(text))} {
			require.Equal(t, want, scanAll(plaintext.NewScanner(from, len(text))))
		}
	})
}

func scanAll(scanner *bufio.Scanner) (lines []string) {
	for scanner.Scan() {
		lines = append(lines, scanner.Text())
	}
	return lines
}
