// Package first_test is the test that docs/first-test.md shows.
package first_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestThePageShowsTheWholeTest(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		return strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	assert.Contains(t, read("../../docs/first-test.md"), "```go\n"+read("first_test.go")+"```")
}
