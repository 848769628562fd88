package launcher

import (
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/urmock/urmock/internal/process/wire"
)

// DefaultLinger is the usual [Config.Linger].
const DefaultLinger = 15 * time.Second

// Orphan is a process that the program left running, and that was not using the device
// when the run ended. Nothing that it does later is checked.
type Orphan struct {
	PID     int    `json:"pid"`
	Program string `json:"program"`
}

// String returns a name such as "sleep[4711]".
func (o Orphan) String() string { return fmt.Sprintf("%s[%d]", filepath.Base(o.Program), o.PID) }

// awaitOrphans returns, once the program has exited, when no other process of the run is
// left. It gives up on those that have left the device alone for [Config.Linger], as a
// daemon that never needs it would otherwise keep the run from ending.
func (l *launch) awaitOrphans(program int, started time.Time, address string) {
	const firstPause, longestPause = time.Millisecond, 50 * time.Millisecond
	// Only a process that has inherited this can connect, wherever it has moved to since.
	inherited := wire.LauncherVariable + "=" + address + " "
	for idleSince, pause := time.Now(), firstPause; ; pause = min(2*pause, longestPause) {
		if l.awaitConnections() {
			idleSince, pause = time.Now(), firstPause
		}
		orphans := processesWithEnv(inherited, program, started)
		if len(orphans) == 0 {
			return
		}
		select {
		case <-l.stopping:
			return
		case <-time.After(pause):
		}
		// Waiting in vain must not turn into a timeout.
		outOfTime := l.Timeout > 0 && time.Since(started) > l.Timeout-4*longestPause
		if outOfTime || time.Since(idleSince) >= l.Linger {
			l.recordOrphans(orphans)
			return
		}
	}
}

// awaitConnections waits until no process is connected, and reports whether any was.
func (l *launch) awaitConnections() (waited bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.conns) > 0 {
		waited = true
		l.disconnected.Wait()
	}
	return waited
}

// recordOrphans adds orphans to the verdict, except those that have just connected.
func (l *launch) recordOrphans(orphans []Orphan) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.verdict.Orphans = slices.DeleteFunc(orphans, func(o Orphan) bool {
		return slices.ContainsFunc(l.verdict.Processes, func(p *Process) bool { return p.PID == o.PID && p.conn != nil })
	})
}
