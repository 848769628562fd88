//go:build native

package native_test

import (
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/process/launcher"
)

func TestOnlyAWaitThatNoThreadCanEndIsADeadlock(t *testing.T) {
	t.Parallel()
	waits := compileOpenCL(t, "waits")
	// The programs do nothing but wait, so they all do that at once.
	var all sync.WaitGroup
	defer all.Wait()
	for _, host := range []string{"sleeping-thread", "timed-wait", "other-process", "alarm", "slow-callback"} {
		all.Go(func() { assert.Equal(t, result{stdout: "wait: ended\n"}, execute(t, urmockRun(t, waits, host)), host) })
	}
	for _, args := range [][]string{
		{waits, "alone"},
		{waits, "stuck-threads"},
		{waits, "stuck-callback"},
		{waits, "two-waits"},
		{"--watchdog=100ms", waits, "sleeping-thread"},
	} {
		all.Go(func() {
			r := execute(t, urmockRun(t, args...))
			assert.Equal(t, launcher.StatusFindings, r.status, args)
			assert.Len(t, r.kinds(), strings.Count(r.stdout, "wait: failed"), args)
			assert.Contains(t, r.kinds(), "deadlock", args)
		})
	}
}

func TestATimeoutTellsProgressFromAHang(t *testing.T) {
	t.Parallel()
	waits := compileOpenCL(t, "waits")
	for host, progressing := range map[string]bool{"many-launches": true, "long-launch": true, "polls": false, "alone": false} {
		t.Run(host, func(t *testing.T) {
			report := filepath.Join(t.TempDir(), "report.json")
			r := execute(t, urmockRun(t, "--timeout=3s", "--report", report, waits, host))
			assert.Equal(t, launcher.StatusFindings, r.status)
			verdict := readReport(t, report)
			assert.True(t, verdict.TimedOut)
			assert.Equal(t, progressing, verdict.Progressing)
			if progressing {
				assert.Contains(t, r.stderr, "still making progress")
				assert.NotContains(t, r.stderr, "hang")
			} else {
				assert.Equal(t, []string{"hang"}, r.kinds())
			}
		})
	}
}
