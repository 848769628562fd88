//go:build native

package native_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// captureLaunch runs a program with --capture, and returns the name of the file.
func captureLaunch(t *testing.T, launch string, args ...string) (result, string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "new folder", "launch.sim")
	return execute(t, urmockRun(t, append([]string{"--capture", launch, "--capture-file", file}, args...)...)), file
}

// replay runs a launch file where there is neither a compiler nor a runtime.
func replay(t *testing.T, args ...string) result {
	t.Helper()
	cmd := command(t, filepath.Join(bin, "urmock"), append([]string{"kernel"}, args...)...)
	cmd.Dir, cmd.Env = t.TempDir(), []string{}
	return execute(t, cmd)
}

// reports returns the findings that were printed, without the command's own remarks.
func (r result) reports() (text string) {
	for line := range strings.Lines(r.stderr) {
		if strings.HasPrefix(line, "urmock: ") || strings.HasPrefix(line, "    ") {
			text += line
		}
	}
	return text
}

func TestACapturedSYCLLaunchHasTheSameFindings(t *testing.T) {
	t.Parallel()
	for name, kernel := range map[string]string{
		"freed_table":        "main::lambda(id<1>)#2",
		"missing_barrier":    "main::lambda#1",
		"sub_buffer_overrun": "main::lambda#1",
		"unset_accumulator":  "main::lambda(id<1>)#1",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ran, file := captureLaunch(t, kernel, "--schedule", "random:3", compile(t, "defects/"+name+".cpp", withLines), "bad")
			require.Len(t, ran.kinds(), 1, ran.stderr)
			again := replay(t, file)
			assert.Equal(t, 66, again.status)
			assert.Equal(t, ran.reports(), again.reports())
			assert.Contains(t, again.stderr, "the replay matches")
		})
	}
}

func TestACapturedLevelZeroLaunchMatches(t *testing.T) {
	t.Parallel()
	ran, file := captureLaunch(t, "reverse", buildC(t, zeClient, "-lze_loader"), "compute", zeKernels)
	require.Zero(t, ran.status, ran.stderr)
	again := replay(t, file)
	assert.Zero(t, again.status)
	assert.Regexp(t, `the replay matches .*; it wrote "usm#`, again.stderr)
}

func TestCapturingAnOpenCLProgram(t *testing.T) {
	t.Parallel()
	binary := compileOpenCL(t, "captured")

	t.Run("that then crashes", func(t *testing.T) {
		ran, file := captureLaunch(t, "scale:2", binary, "crash")
		assert.Equal(t, 128+int(syscall.SIGABRT), ran.status)
		again := replay(t, "--dump", "mem#1:int", file)
		assert.Zero(t, again.status)
		assert.Contains(t, again.stdout, "mem#1[3] = 18\n")
		assert.Contains(t, again.stderr, `the replay matches launch 2 of kernel "scale" in "captured"`)
	})

	t.Run("that is stopped during the launch", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "launch.sim")
		cmd := urmockRun(t, "--capture", "spin", "--capture-file", file, binary, "hang")
		require.NoError(t, cmd.Start())
		require.Eventually(t, func() bool {
			text, _ := os.ReadFile(file)
			return strings.Contains(string(text), `{"launch"`)
		}, time.Minute, 10*time.Millisecond)
		require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
		require.Error(t, cmd.Wait())
		again := replay(t, "--step-budget", "100000", file)
		assert.Equal(t, []string{"hang"}, again.kinds())
		assert.Equal(t, "spinning\n", again.stdout)
		assert.Contains(t, again.stderr, "the file has no result")
	})

	t.Run("that lacks the launch", func(t *testing.T) {
		for _, c := range []struct{ launch, flag, ending, want string }{
			{"scael", "--leaks=all", "well", "did you mean \"scale\"?\nthe program launched:\n    \"scale\"\n"},
			{"scale:4", "--leaks=all", "well", "was launched only 3 times"},
			{"scale", "--skip-kernel=scale", "well", "the kernel is skipped"},
			{"scale", "--schedule=late", "crash-at-once", "never ran"},
		} {
			ran, file := captureLaunch(t, c.launch, c.flag, binary, c.ending)
			assert.NotZero(t, ran.status)
			assert.Contains(t, ran.stderr, c.want)
			assert.NoFileExists(t, file)
		}
	})
}
