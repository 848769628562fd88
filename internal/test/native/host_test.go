//go:build native

package native_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/process/launcher"
	"github.com/urmock/urmock/native"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// compileHost returns one of the programs that treat their process as their own.
func compileHost(t *testing.T, name string) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), name)
	succeed(t, command(t, "cc", "-g", filepath.Join("testdata", "host", name+".c"), "-o", binary, "-lOpenCL", "-lpthread"))
	return binary
}

func TestAHostKeepsItsSignals(t *testing.T) {
	t.Parallel()
	binary := compileHost(t, "signals")
	for _, habit := range []string{"timers", "waiting"} {
		assert.Equal(t, result{stdout: "ok\n"}, execute(t, urmockRun(t, binary, habit)), habit)
	}
	// These pass a bad pointer after each change.
	for habit, want := range map[string]result{
		"stacks":   {status: launcher.StatusFindings, stdout: "ok\n"},
		"handlers": {status: launcher.StatusFindings, stdout: "ok\n"},
		"hasty":    {status: launcher.StatusFindings, stdout: "ok\n"},
		"crash":    {status: 139, stdout: "handled\n"},
	} {
		r := execute(t, urmockRun(t, binary, habit))
		assert.Equal(t, want, result{status: r.status, stdout: r.stdout}, "%s\n%s", habit, r.stderr)
		assert.Equal(t, []string{"out-of-bounds"}, slices.Compact(r.kinds()), habit)
	}
}

func TestAHostMayCloseAllDescriptors(t *testing.T) {
	binary := compileHost(t, "descriptors")
	for _, way := range []string{"close", "close_range", "dup2"} {
		t.Run(way, func(t *testing.T) {
			trace := filepath.Join(t.TempDir(), "calls.jsonl")
			cmd := urmockRun(t, "--trace", trace, binary, way)
			cmd.Dir = t.TempDir()
			r := execute(t, cmd)
			assert.Equal(t, result{status: launcher.StatusFindings, stdout: "ok\n"}, result{status: r.status, stdout: r.stdout}, r.stderr)
			assert.Equal(t, []string{"out-of-bounds"}, r.kinds())
			assert.NotContains(t, r.stderr, "exit handlers")
			text, err := os.ReadFile(trace)
			require.NoError(t, err)
			assert.Equal(t, 3002, strings.Count(string(text), `"urMemBufferCreate"`))
			assert.True(t, strings.HasSuffix(string(text), "{\"end\":true}\n"))
		})
		t.Run(way+" under hooks", func(t *testing.T) {
			t.Setenv("URMOCK_LIBRARY", filepath.Join(bin, "liburmock.so"))
			t.Chdir(t.TempDir())
			m := urmock.New(t)
			var releases atomic.Int32
			m.On.MemRelease.After(func(*ur.MemReleaseParams) error {
				releases.Add(1)
				return nil
			})
			output, err := native.Command(m, binary, way).Output()
			require.NoError(t, err, "%s", output)
			assert.Equal(t, "ok\n", string(output))
			assert.GreaterOrEqual(t, releases.Load(), int32(3002))
			assert.Len(t, m.Claim(finding.OutOfBounds), 1)
		})
	}
}

func TestOrphansAreChecked(t *testing.T) {
	t.Parallel()
	binary := compileHost(t, "orphan")
	for _, script := range []string{
		`"$0" daemon`,
		`"$0" &`,
		`(sleep 0.3; setsid "$0") >/dev/null 2>&1 &`,
		`(clinfo -l; sleep 0.3; "$0") >/dev/null 2>&1 &`,
	} {
		r := execute(t, urmockRun(t, "--linger=1m", "sh", "-c", script, binary))
		assert.Equal(t, launcher.StatusFindings, r.status, "%s\n%s", script, r.stderr)
		assert.Equal(t, []string{"out-of-bounds"}, r.kinds(), script)
		assert.NotContains(t, r.stderr, "still running", script)
	}
}

func TestADaemonThatLeavesTheDeviceAloneIsNamedAndLeftRunning(t *testing.T) {
	t.Parallel()
	for _, limit := range [][]string{{"--linger=200ms"}, {"--linger=1h", "--timeout=5s"}} {
		report := filepath.Join(t.TempDir(), "report.json")
		r := execute(t, urmockRun(t, append(limit, "--report", report, "sh", "-c", "sleep 100 >/dev/null 2>&1 & clinfo -l")...))
		text, err := os.ReadFile(report)
		require.NoError(t, err)
		var verdict launcher.Verdict
		require.NoError(t, json.Unmarshal(text, &verdict))
		require.Len(t, verdict.Orphans, 1)
		daemon, err := os.FindProcess(verdict.Orphans[0].PID)
		require.NoError(t, err)
		require.NoError(t, daemon.Kill())
		assert.Zero(t, r.status, r.stderr)
		assert.Contains(t, r.stderr, fmt.Sprintf("sleep[%d] is still running, and is not checked", daemon.Pid))
	}
}

func TestAMemoryLimitIsMetOrExplained(t *testing.T) {
	t.Parallel()
	binary := compileOpenCL(t, "small")
	want := succeed(t, urmockRun(t, binary)).stdout
	for _, script := range []string{`ulimit -v $1; exec urmock run "$0"`, `exec urmock run sh -c 'ulimit -v $1; exec "$0"' "$0" $1`} {
		for _, kibibytes := range []string{"80000", "100000", "200000", "300000", "500000", "1000000", "16000000"} {
			r := execute(t, command(t, "sh", "-c", script, binary, kibibytes))
			assert.NotRegexp(t, "fatal error|goroutine", r.stderr, kibibytes)
			switch kibibytes {
			case "80000":
				assert.Equal(t, 2, r.status)
				assert.Contains(t, r.stderr, "has reached its memory limit (ulimit -v 80000)")
			case "1000000", "16000000":
				assert.Equal(t, result{stdout: want}, r, kibibytes)
			}
		}
	}
}

func TestARefusedLoaderFailsTheRun(t *testing.T) {
	t.Parallel()
	const folder = "../../../cmd/liburmock/testdata/"
	binary := filepath.Join(t.TempDir(), "client")
	succeed(t, command(t, "cc", folder+"other_client.c", folder+"other_loader.c", "-o", binary, "-ldl"))
	r := execute(t, urmockRun(t, "--allow-unused", binary, filepath.Join(bin, "liburmock.so"), "12", "Adapter", "0", "Enqueue", "16"))
	assert.Equal(t, 2, r.status)
	assert.Contains(t, r.stderr, "cannot serve the UR loader in "+binary+": no known revision has its table Enqueue at slot 16 from Adapter.")
}
