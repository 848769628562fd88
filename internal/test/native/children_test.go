//go:build native

package native_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/process/launcher"
	"github.com/urmock/urmock/native"
	"github.com/urmock/urmock/urmock"
)

func TestAForkedChildMayCleanUpButNotWork(t *testing.T) {
	t.Parallel()
	binary := compileHost(t, "forked")
	assert.Equal(t, result{stdout: "released\n"}, execute(t, urmockRun(t, binary, "cleans-up")))
	for _, habit := range []string{"works", "outlives"} {
		r := execute(t, urmockRun(t, binary, habit))
		assert.Equal(t, launcher.StatusFindings, r.status, habit)
		assert.Equal(t, []string{"unsupported"}, r.kinds(), habit)
	}
}

func TestAnOrphanKeepsItsOutput(t *testing.T) {
	t.Setenv("URMOCK_LIBRARY", filepath.Join(bin, "liburmock.so"))
	m := urmock.New(t)
	// The pause is longer than the launcher waits for the output of a run that has ended.
	output, err := native.Command(m, "sh", "-c", `(sleep 3; echo late; "$0") &`, compileHost(t, "orphan")).Output()
	require.NoError(t, err)
	assert.Equal(t, "late\n", string(output))
	assert.Len(t, m.Claim(finding.OutOfBounds), 1)
}

// loggedTest keeps what a mock logs.
type loggedTest struct {
	*testing.T
	log strings.Builder
}

func (t *loggedTest) Logf(format string, args ...any) { fmt.Fprintf(&t.log, format, args...) }

func TestATestsLogNamesTheOrphansOfEachProgram(t *testing.T) {
	t.Setenv("URMOCK_LIBRARY", filepath.Join(bin, "liburmock.so"))
	var test loggedTest
	var daemons []int
	t.Run("two programs", func(t *testing.T) {
		test.T = t
		m := urmock.New(&test)
		for range 2 {
			cmd := native.Command(m, "sh", "-c", "sleep 100 >/dev/null 2>&1 & printf $!")
			cmd.AllowUnused, cmd.Linger = true, -1
			output, err := cmd.Output()
			require.NoError(t, err)
			pid, err := strconv.Atoi(string(output))
			require.NoError(t, err)
			daemon, err := os.FindProcess(pid)
			require.NoError(t, err)
			require.NoError(t, daemon.Kill())
			daemons = append(daemons, pid)
		}
	})
	require.Len(t, daemons, 2)
	for _, pid := range daemons {
		assert.Contains(t, test.log.String(), fmt.Sprintf("[%d] was left running, and is not checked", pid))
	}
}
