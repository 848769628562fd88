package launcher

import (
	"context"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/urmock/urmock/internal/process/wire"
)

// supervise passes on signals until all is served, and stops what runs too long.
func (l *launch) supervise(ctx context.Context, program *os.Process, exited, served <-chan struct{}) {
	const leastDelay = 100 * time.Millisecond // keeps a prompt from waking this loop all the time
	var timeout <-chan time.Time
	if l.Timeout > 0 {
		timeout = time.After(l.Timeout)
	}
	// A program that has been told to end may leave orphans, as a script does.
	var obeyed <-chan struct{}
	var orphaned <-chan time.Time
	for {
		select {
		case <-served:
			return
		case signal := <-l.Signals:
			if signal == (typed{}) && l.Console != nil && l.interruptDebuggers(program) {
				continue
			}
			if signal != (typed{}) {
				_ = program.Signal(signal) // It may have ended already.
			}
			if ends(signal) && orphaned == nil {
				obeyed = exited
			}
		case <-obeyed:
			obeyed, orphaned = nil, time.After(patience)
		case <-orphaned:
			l.stop(program, exited, served)
		case <-timeout:
			if owed := l.timeInDebugger(); owed > 0 {
				timeout = time.After(max(owed, leastDelay))
				continue
			}
			l.timeOut(func() { l.stop(program, exited, served) })
			return
		case <-ctx.Done():
			l.stop(program, exited, served)
			return
		}
	}
}

// typed is a signal from the keyboard, which the program has had from the terminal too.
type typed struct{}

func (typed) Signal()        {}
func (typed) String() string { return "interrupt from the keyboard" }

func ends(signal os.Signal) bool {
	return slices.Contains([]os.Signal{typed{}, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}, signal)
}

// stop ends the program and its descendants. Those that use the library first say
// what is pending.
func (l *launch) stop(program *os.Process, exited, served <-chan struct{}) {
	l.beginStop()
	l.mu.Lock()
	spared := map[int]bool{}
	for _, p := range l.verdict.Processes {
		spared[p.PID] = l.conns[p.conn]
	}
	family := descendants(program, exited)
	// The others go first, or a script would carry on with its next command.
	for _, p := range family {
		if !spared[p.Pid] {
			_ = p.Kill() // It may have ended already.
		}
	}
	for conn := range l.conns {
		_ = conn.SetDeadline(time.Now().Add(patience))
		_ = wire.Send(conn, wire.Request{Stop: true})
	}
	l.mu.Unlock()

	select {
	case <-served:
	case <-time.After(patience):
	}
	for _, p := range family {
		_ = p.Kill()
	}
	<-served
}
