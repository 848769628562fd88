//go:build native

package native_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMisuseInKernelsIsNamed(t *testing.T) {
	t.Parallel()
	const source = "kernel_misuse.cpp"
	for mode, want := range map[string]struct{ kind, cause string }{
		"shift":     {"undefined-arithmetic", "shifting a 32-bit integer by a count outside 0 to 31"},
		"scope":     {"data-race", "the memory scope of one is its work-group"},
		"space":     {"invalid-access", "goes through a pointer to the global address space"},
		"shuffle":   {"barrier-divergence", "does not reach a sub-group shuffle"},
		"unwritten": {"uninitialized", "used by work-item (63)"},
		"host":      {"out-of-bounds", "from a host pointer in argument"},
	} {
		for _, flags := range []string{withLines, unoptimized} {
			t.Run(mode+" "+flags, func(t *testing.T) {
				binary := compile(t, source, flags)
				r := execute(t, urmockRun(t, binary, mode))
				assert.Equal(t, []string{want.kind}, r.kinds(), r.stderr)
				assert.Contains(t, r.stderr, want.cause)
				assert.Contains(t, r.stderr, lineOf(t, source, "// "+mode))
				assert.Equal(t, result{}, execute(t, urmockRun(t, binary, mode, "correct")))
			})
		}
	}
}
