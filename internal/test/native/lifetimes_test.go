//go:build native

package native_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheRulesOfCoarseGrainedSVM(t *testing.T) {
	t.Parallel()
	binary := compileOpenCL(t, "svm_rules")
	for _, schedule := range []string{"late", "eager", "random:1"} {
		assert.Equal(t, result{stdout: "*value = 42\n"}, execute(t, urmockRun(t, "--schedule", schedule, binary)), schedule)
		for mistake, want := range map[string]struct{ kind, text string }{
			"unmapped_write":   {"invalid-access", "the host writes byte 0 of usm#1, which is coarse-grained and not mapped"},
			"unmapped_read":    {"invalid-access", "the host reads byte 0 of usm#1, which is coarse-grained and not mapped"},
			"map_not_awaited":  {"invalid-access", "the host writes byte 0 of usm#2, which is coarse-grained and not mapped"},
			"late_write":       {"invalid-access", "the host writes byte 0 of usm#2, which is coarse-grained and not mapped"},
			"free_under_unmap": {"use-after-free", "the host frees usm#1, which urEnqueueUSMUnmapExt on queue#1 uses"},
			"still_mapped":     {"data-race", "writes to bytes 0 to 3 of usm#1 while the host has them mapped for writing"},
			"undeclared":       {"invalid-access", "uses usm#1, which is none of its pointer arguments"},
			"early_free":       {"use-after-free", "the host frees usm#2, which kernel bump on queue#1 uses"},
		} {
			r := execute(t, urmockRun(t, "--schedule", schedule, binary, mistake))
			assert.Equal(t, []string{want.kind}, r.kinds(), "%s, %s: %s", mistake, schedule, r.stderr)
			assert.Contains(t, r.stderr, want.text)
			assert.Contains(t, r.stderr, lineOf(t, "opencl/svm_rules.c", "// "+mistake))
		}
	}
}

func TestMemoryMayBeReusedOnceItsLoanHasEnded(t *testing.T) {
	t.Parallel()
	binary := compileOpenCL(t, "loans")
	for _, schedule := range []string{"late", "eager", "random:1"} {
		assert.Equal(t, result{stdout: "sum = 3\nfreed = 4\n"}, execute(t, urmockRun(t, "--schedule", schedule, binary)), schedule)
	}
}

func TestSYCLCopiesOnlyTheUSMOfItsOwnContext(t *testing.T) {
	t.Parallel()
	binary := compile(t, "pinned_elsewhere.cpp", withLines)
	assert.Equal(t, ok(binary), execute(t, urmockRun(t, binary)))
	r := execute(t, urmockRun(t, binary, "foreign"))
	assert.Equal(t, []string{"wrong-context"}, r.kinds(), r.stderr)
	assert.Contains(t, r.stderr, lineOf(t, "pinned_elsewhere.cpp", "q.copy"))
}

func TestBlocksOfAPoolAreChecked(t *testing.T) {
	t.Parallel()
	object, binary := filepath.Join(t.TempDir(), "pool.o"), filepath.Join(t.TempDir(), "pool")
	require.NoError(t, os.Symlink(compile(t, "pool.cpp", withLines+" -c -I../../../include"), object))
	succeed(t, command(t, filepath.Join(dpcpp, "bin", "icpx"), "-fsycl", "-g", object, "-o", binary, "-L", bin, "-lurmock", "-Xlinker", "-rpath="+bin))
	for _, schedule := range []string{"late", "eager", "random:1"} {
		assert.Equal(t, ok(binary), execute(t, urmockRun(t, "--schedule", schedule, binary, "none")), schedule)
		for mistake, want := range map[string]struct{ kind, text string }{
			"overrun": {"out-of-bounds", `at offset 256 of block "weights" of usm#1 "arena", which has 256 bytes`},
			"early":   {"use-after-free", `the host frees block "weights" of usm#1 "arena"`},
			"stale":   {"use-after-free", `block "weights" of usm#1 "arena", which has been freed`},
			"fresh":   {"uninitialized", `block 3 of usm#1 "arena"`},
		} {
			r := execute(t, urmockRun(t, "--schedule", schedule, binary, mistake))
			assert.Equal(t, []string{want.kind}, slices.Compact(r.kinds()), "%s, %s: %s", mistake, schedule, r.stderr)
			assert.Contains(t, r.stderr, want.text)
			assert.Contains(t, r.stderr, lineOf(t, "pool.cpp", "// "+mistake))
		}
	}
}

func TestASubBufferHasOnlyItsOwnRows(t *testing.T) {
	t.Parallel()
	r := execute(t, urmockRun(t, compile(t, "sub_buffer_rows.cpp", withLines)))
	assert.Equal(t, []string{"out-of-bounds"}, r.kinds(), r.stderr)
	assert.Contains(t, r.stderr, "which has 2048 bytes")
}
