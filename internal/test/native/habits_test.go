//go:build native

package native_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestHabits(t *testing.T) {
	t.Parallel()
	habits := compile(t, "habits.cpp", withLines)
	at := func(text string) string { return `at\n\s+\S*` + regexp.QuoteMeta(lineOf(t, "habits.cpp", text)) }
	for name, c := range map[string]struct {
		flags, habits  string
		status         int
		kinds          []string
		stdout, stderr string
	}{
		"a leak has the program's line":   {habits: "leak", status: 66, kinds: []string{"leak"}, stderr: at("// the leak") + ` \(leak\)`},
		"a loop's leaks are one":          {habits: "leak leak leak", status: 66, kinds: []string{"leak"}, stderr: `\(3 times\)`},
		"a queue may live until exit":     {habits: "immortal", stderr: `^$`},
		"but not with all leaks":          {flags: "--leaks=all", habits: "immortal", status: 66, kinds: []string{"leak"}, stderr: `queue#2 was never released`},
		"exit gives no false leak":        {flags: "--leaks=all", habits: "exit", stderr: `called exit`},
		"a finding survives exit":         {habits: "overrun exit", status: 66, kinds: []string{"out-of-bounds"}},
		"a finding survives a crash":      {habits: "overrun abort", status: 134, kinds: []string{"out-of-bounds"}},
		"touching device memory is named": {habits: "touch", status: 139, kinds: []string{"out-of-bounds"}, stderr: `(?s)host touched device memory.*` + at("// the touch")},
		"another crash is not":            {habits: "null", status: 139},
		"a forked child is refused":       {habits: "fork", status: 66, kinds: []string{"unsupported"}, stdout: "child refused\n", stderr: `forked child`},
		"a host may poll shared memory":   {habits: "spin", stderr: `^$`},
		"and share atomics with a kernel": {habits: "turns", stdout: "0 additions were lost\n", stderr: `^$`},
		"a kernel is skipped":             {flags: "--skip-kernel=Vendor*", habits: "vendor", stderr: `skipped kernel VendorGemm\n`},
		"and no other":                    {flags: "--skip-kernel=Vendor*", habits: "overrun", status: 66, kinds: []string{"out-of-bounds"}},
		"a fault reaches the program":     {flags: "--fail=urUSMDeviceAlloc:2:OUT_OF_DEVICE_MEMORY", habits: "careless", status: 66, kinds: []string{"leak"}, stdout: "no memory\n"},
		"a sweep finds that fault":        {flags: "--sweep", habits: "careless", status: 66, kinds: []string{"leak"}, stderr: `--fail urUSMDeviceAlloc:2:\w+ the program has findings`},
		"and a crash in the program":      {flags: "--sweep --sweep-only=urEnqueueUSMFill", habits: "heedless", status: 66, stderr: `crashed: 1`},
		"a careful program passes it":     {flags: "--sweep", habits: "careful", stderr: `swept \d+ faults; survived: \d+; reported: \d+; runtime's fault: \d+\n$`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := execute(t, urmockRun(t, append(append(strings.Fields(c.flags), habits), strings.Fields(c.habits)...)...))
			assert.Equal(t, c.status, r.status, r.stderr)
			assert.Equal(t, c.kinds, slices.Compact(r.kinds()), r.stderr)
			assert.Equal(t, c.stdout, r.stdout)
			assert.Regexp(t, c.stderr, r.stderr)
		})
	}
}

func TestFailedAssertionIsAFinding(t *testing.T) {
	t.Parallel()
	r := execute(t, urmockRun(t, compile(t, "habits.cpp", withLines), "assert"))
	assert.NotZero(t, r.status)
	assert.Equal(t, []string{"panic"}, r.kinds())
	assert.Contains(t, r.stderr, "answer == 42")
}

func TestGeneratedSuppressionsSilenceTheirFindings(t *testing.T) {
	t.Parallel()
	habits, file := compile(t, "habits.cpp", withLines), filepath.Join(t.TempDir(), "urmock.supp")
	require.Equal(t, 66, execute(t, urmockRun(t, "--gen-suppressions", file, habits, "overrun", "leak")).status)
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, "out-of-bounds kernel:^Overrun$\nleak function:^leak$\n", string(text))

	assert.Empty(t, succeed(t, urmockRun(t, "--suppressions", file, habits, "overrun", "leak")).kinds())
	r := execute(t, urmockRun(t, "--suppressions", file, habits, "vendor", "leak"))
	assert.Equal(t, []string{"out-of-bounds"}, r.kinds())
	assert.Contains(t, r.stderr, "unused suppression at "+file+":1")
}

func TestLibraryAlonePrintsFindings(t *testing.T) {
	t.Parallel()
	cmd := command(t, compile(t, "habits.cpp", withLines), "name", "leak")
	renamed := filepath.Join(t.TempDir(), "libgpu.so")
	require.NoError(t, os.Symlink(filepath.Join(bin, "liburmock.so"), renamed))
	cmd.Env = append(cmd.Env, "UR_ADAPTERS_FORCE_LOAD="+renamed, "URMOCK_PROFILE=integrated")
	r := execute(t, cmd)
	assert.Equal(t, "urmock integrated GPU\n", r.stdout)
	assert.Regexp(t, `^urmock: leak: .*\n.*\n\s+\S*habits.cpp:\d+ \(leak\)`, r.stderr)
}

func TestGoProgramIsStillPreempted(t *testing.T) {
	t.Parallel()
	binary := filepath.Join(t.TempDir(), "spinner")
	succeed(t, command(t, "go", "build", "-o", binary, "./testdata/spinner"))
	assert.Equal(t, "preempted\n", succeed(t, urmockRun(t, "--timeout=30s", "--allow-unused", binary)).stdout)
}
