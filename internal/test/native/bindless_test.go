//go:build native

package native_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestBindlessImages(t *testing.T) {
	t.Parallel()
	const source = "bindless.cpp"
	binary := compile(t, source, withLines)
	assert.Equal(t, result{stdout: "done\n"}, execute(t, urmockRun(t, "--leaks=all", binary)))
	for mistake, want := range map[string]struct{ kind, line string }{
		"unwritten": {"uninitialized", "// allocated"},
		"unordered": {"data-race", "// allocated"},
		"destroyed": {"use-after-free", "// fetched"},
		"freed":     {"use-after-free", "// fetched"},
		"made-up":   {"wrong-handle", "// fetched"},
		"outside":   {"out-of-bounds", "// fetched"},
		"race":      {"data-race", "// written"},
		"unawaited": {"use-after-free", "// destroyed"},
		"leak":      {"leak", "// allocated"},
	} {
		r := execute(t, urmockRun(t, binary, mistake))
		assert.Contains(t, r.kinds(), want.kind, mistake)
		assert.Contains(t, r.stderr, lineOf(t, source, want.line), mistake)
	}
}
