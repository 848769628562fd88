package launcher

import (
	"fmt"
	"time"

	"github.com/urmock/urmock/finding"
)

// heartbeatFor returns how often a process must tell of its progress for a timeout to be
// judged. Without a timeout that is never.
func heartbeatFor(timeout time.Duration) time.Duration {
	if timeout <= 0 {
		return 0
	}
	return min(max(timeout/20, time.Millisecond), time.Second)
}

// pulse follows the progress of a run: the work that its processes give the device.
type pulse struct {
	last time.Time
	// longestPause is the longest time that lay between two beats.
	longestPause time.Duration
}

func (p *pulse) beat(now time.Time) {
	if !p.last.IsZero() {
		p.longestPause = max(p.longestPause, now.Sub(p.last))
	}
	p.last = now
}

// isProgressing reports whether the time since the last heartbeat is short, compared either with
// the timeout or with the pauses after which the program has gone on before.
func (p *pulse) isProgressing(now time.Time, timeout time.Duration) bool {
	const alwaysLong = 10 * time.Second
	return !p.last.IsZero() && now.Sub(p.last) <= max(min(timeout/4, alwaysLong), p.longestPause*3/2)
}

// timeOut calls stop on a program whose time is up, and reports a hang unless the program
// was still making progress.
func (l *launch) timeOut(stop func()) {
	l.mu.Lock()
	progressing := l.pulse.isProgressing(time.Now(), l.Timeout)
	l.mu.Unlock()
	stop()
	l.verdict.TimedOut, l.verdict.Progressing = true, progressing
	if progressing {
		return
	}
	f := finding.Finding{Kind: finding.Hang, Message: fmt.Sprintf("the program was stopped after %v, and had ceased to give the device work", l.Timeout)}
	var stuck *Process
	for _, p := range l.verdict.Processes {
		if p.pending != nil {
			stuck = p
			f.Notes = append(f.Notes, finding.Note{Text: fmt.Sprintf("pending commands of %s: %d", p, p.pending.Count)})
			f.Notes = append(f.Notes, p.pending.Oldest...)
		}
	}
	l.judge(stuck, f)
}
