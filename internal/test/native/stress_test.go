//go:build native

package native_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	compiler "github.com/urmock/urmock/internal/test/dpcpp"
)

func calls(t *testing.T, trace, entry string) int {
	t.Helper()
	return strings.Count(succeed(t, command(t, filepath.Join(bin, "urmock"), "trace", "print", "--kind=call", "--call", entry, trace)).stdout, "\n")
}

func TestManyThreadsAtOnce(t *testing.T) {
	t.Parallel()
	for want, args := range map[string][]string{
		"ok\n":        {compiler.CompileClient(t, "testdata/ur/worker.c"), "160", "2"},
		"320 right\n": {compile(t, "stress.cpp", withLines), "threads"},
	} {
		for _, schedule := range []string{"late", "eager", "random:1"} {
			trace := filepath.Join(t.TempDir(), "calls.jsonl")
			r := execute(t, urmockRun(t, append([]string{"--leaks=all", "--schedule", schedule, "--trace", trace}, args...)...))
			assert.Equal(t, result{stdout: want}, r)
			assert.Equal(t, 320, calls(t, trace, "urUSMFree"))
		}
	}
}

func TestStrains(t *testing.T) {
	t.Parallel()
	outside := []string{"out-of-bounds"}
	for name, c := range map[string]struct {
		flags, habit, stdout string
		kinds                []string
	}{
		"a lost device writes no more":         {flags: "--fail=urQueueFinish:1:DEVICE_LOST", habit: "abandon", stdout: "gave up with 0\nends with 1\n"},
		"whichever call tells of the loss":     {flags: "--fail=urEnqueueUSMMemcpy:1:DEVICE_LOST", habit: "abandon", stdout: "gave up with 0\nends with 1\n"},
		"a wait that fails leaves nothing":     {flags: "--fail=urQueueFinish:1:OUT_OF_RESOURCES", habit: "abandon", stdout: "gave up with 7\nends with 1\n"},
		"a sub-buffer may be used whole":       {habit: "inside"},
		"but not overrun":                      {habit: "outside", kinds: outside},
		"a program that execs is checked":      {habit: "exec", kinds: outside},
		"and so is a child that does":          {habit: "fork-exec", kinds: outside, stdout: "child 0\n"},
		"a forked child may run exit handlers": {habit: "fork-exit", stdout: "child 0\n"},
	} {
		for _, build := range []string{withLines, unoptimized} {
			r := execute(t, urmockRun(t, append(strings.Fields(c.flags), compile(t, "stress.cpp", build), c.habit)...))
			assert.Equal(t, c.kinds, slices.Compact(r.kinds()), "%s, %s: %s", name, build, r.stderr)
			assert.Equal(t, c.stdout, r.stdout, name)
			assert.Equal(t, 66*len(c.kinds), r.status, name)
		}
	}
}

func TestLeaksOfCxxThatCallsExit(t *testing.T) {
	t.Parallel()
	for _, build := range []string{optimized, unoptimized} {
		byHand := compile(t, "early_exit.cpp", build)
		assert.Empty(t, succeed(t, urmockRun(t, byHand)).kinds(), build)
		r := execute(t, urmockRun(t, byHand, "forget"))
		assert.Equal(t, []string{"leak"}, r.kinds(), build)
		assert.Contains(t, r.stderr, "usm#2 was never freed")
		assert.Equal(t, 66, r.status)

		for _, owner := range []string{" -DOWNED", " -DRESIZED"} {
			r = succeed(t, urmockRun(t, compile(t, "early_exit.cpp", build+owner)))
			assert.Contains(t, r.stderr, "called exit with 1 object alive", build+owner)
		}
	}
	r := execute(t, urmockRun(t, compile(t, "early_exit.cpp", withLines+" -DSTAGED")))
	assert.Equal(t, []string{"leak"}, r.kinds(), r.stderr)
	assert.Contains(t, r.stderr, "usm#2 was never freed")
}

func TestDeepStacksAreCut(t *testing.T) {
	t.Parallel()
	deep, rules := compile(t, "deep.cpp", optimized), filepath.Join(t.TempDir(), "rules")
	require.NoError(t, os.WriteFile(rules, []byte("leak function:^main$\n"), 0o666))
	assert.Empty(t, succeed(t, urmockRun(t, "--suppressions", rules, deep, "48")).kinds())
	for _, depth := range []string{"64", "10000"} {
		r := execute(t, urmockRun(t, "--suppressions", rules, deep, depth))
		assert.Equal(t, []string{"leak"}, r.kinds(), r.stderr)
		assert.Equal(t, 8, strings.Count(r.stderr, "(descend)"), r.stderr)
	}
}

// Each run ends only when every process has closed its output, so none outlives the test.
func TestAProgramKilledInMidRun(t *testing.T) {
	t.Parallel()
	worker := compiler.CompileClient(t, "testdata/ur/worker.c")
	const direct, script = `exec "$0" 8 0 "$1"`, `"$0" 8 0 "$1"; echo carried on`
	const program, launcher, group = 0, 1, 2
	for name, c := range map[string]struct {
		script string
		target int
		signal syscall.Signal
		status int
	}{
		"killed":                         {direct, program, syscall.SIGKILL, 137},
		"terminated":                     {direct, program, syscall.SIGTERM, 143},
		"crashed":                        {`exec "$0" 8 0 crash`, program, 0, 139},
		"interrupted as by Ctrl-C":       {script, group, syscall.SIGINT, 130},
		"urmock terminated":              {direct, launcher, syscall.SIGTERM, 143},
		"urmock terminated, in a script": {script, launcher, syscall.SIGTERM, 143},
		"urmock killed":                  {direct, launcher, syscall.SIGKILL, -1},
		"urmock killed, in a script":     {script, launcher, syscall.SIGKILL, -1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			trace := filepath.Join(t.TempDir(), "calls.jsonl")
			cmd := urmockRun(t, "--trace", trace, "sh", "-c", `echo "${LD_LIBRARY_PATH%%:*}"; `+c.script, worker, "endless")
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			stdout, err := cmd.StdoutPipe()
			require.NoError(t, err)
			stderr, err := cmd.StderrPipe()
			require.NoError(t, err)
			require.NoError(t, cmd.Start())

			var links, kind string
			var pid int
			_, err = fmt.Fscan(stdout, &links, &pid)
			require.NoError(t, err)
			_, err = fmt.Fscanf(stderr, "urmock: %s", &kind)
			require.NoError(t, err)
			if c.signal != 0 {
				require.NoError(t, syscall.Kill([]int{pid, cmd.Process.Pid, -cmd.Process.Pid}[c.target], c.signal))
			}
			rest, err := io.ReadAll(stdout)
			require.NoError(t, err)
			_ = cmd.Wait() // The status is checked instead.

			assert.Empty(t, string(rest))
			assert.Equal(t, "double-free:", kind)
			assert.Equal(t, c.status, cmd.ProcessState.ExitCode())
			assert.GreaterOrEqual(t, calls(t, trace, "urUSMFree"), 2)
			cache, err := os.UserCacheDir()
			require.NoError(t, err)
			assert.True(t, strings.HasPrefix(links, cache), "%s is temporary", links)
		})
	}
}

func TestAHundredRunsGiveOneTrace(t *testing.T) {
	t.Parallel()
	binary, trace := compile(t, "correct/structs_and_ranges.cpp", optimized), filepath.Join(t.TempDir(), "calls.jsonl")
	var first []byte
	for i := range 100 {
		succeed(t, urmockRun(t, "--schedule=random:7", "--trace", trace, binary))
		text, err := os.ReadFile(trace)
		require.NoError(t, err)
		if first == nil {
			first = text
		}
		require.True(t, bytes.Equal(first, text), "run %d differs", i)
	}
}
