//go:build native

package native_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestVirtualFunctionsAndRecursion(t *testing.T) {
	t.Parallel()
	for _, flags := range []string{withLines, unoptimized} {
		binary := compile(t, "indirect.cpp", flags)
		assert.Equal(t, result{stdout: "0 wrong\n"}, execute(t, urmockRun(t, binary)), flags)
		for mistake, want := range map[string]string{
			"cycle": "recursion has overflowed the work-item's stack",
			"index": lineOf(t, "indirect.cpp", "// indexed"),
			"host":  "ordinary host memory",
		} {
			assert.Contains(t, execute(t, urmockRun(t, binary, mistake)).stderr, want, "%s %s", mistake, flags)
		}
	}
}

func TestRootGroupBarriers(t *testing.T) {
	t.Parallel()
	binary := compile(t, "root_group.cpp", withLines)
	assert.Equal(t, result{stdout: "many groups, 0 wrong\n"}, execute(t, urmockRun(t, binary)))
	assert.Equal(t, result{stdout: "failed\n"}, execute(t, urmockRun(t, binary, "too-many")))
	for mistake, want := range map[string][]string{
		"race":           {"data-race"},
		"leaves":         {"barrier-divergence"},
		"plain":          {"barrier-divergence"},
		"plain-too-many": {"barrier-divergence", "hang"},
	} {
		assert.Equal(t, want, execute(t, urmockRun(t, binary, mistake)).kinds(), mistake)
	}
}
