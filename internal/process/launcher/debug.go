package launcher

import (
	"os"
	"slices"
	"sync"
	"time"

	"github.com/urmock/urmock/internal/process/wire"
)

// Console is where the user of the processes' debuggers is.
type Console interface {
	Print(text string)
	// ReadLine prompts for a command. It reports false if there will be no more.
	ReadLine() (string, bool)
	// Quit is to end the run's context.
	Quit()
}

// debugging shares the console among the processes. The launch's lock guards it.
type debugging struct {
	// turns has the processes that have asked for the console. The first has had it since a time.
	turns []*Process
	since time.Time
	// owed is how long the console has been had, beyond what the timeout has been extended by.
	owed time.Duration
	// interrupted is set from an interrupt to the next prompt.
	interrupted bool
	// prompting is held during a prompt, which may outlast its process.
	prompting sync.Mutex
}

func answer(p *Process, request wire.DebugRequest) {
	if p.conn != nil {
		_ = wire.Send(p.conn, wire.Request{Debug: &request}) // The process may have ended.
	}
}

func (l *launch) takeDebug(p *Process, e *wire.DebugEvent) {
	switch d := &l.debugging; {
	case e.Begin:
		d.turns = append(d.turns, p)
		if len(d.turns) == 1 {
			d.since = time.Now()
			answer(p, wire.DebugRequest{})
		}
	case e.End:
		l.endTurn(p)
		answer(p, wire.DebugRequest{})
	case e.Prompt:
		d.interrupted = false
		go l.prompt(p)
	case e.Quit:
		l.Console.Quit()
	default:
		l.Console.Print(e.Print)
	}
}

func (l *launch) prompt(p *Process) {
	l.debugging.prompting.Lock()
	line, more := l.Console.ReadLine()
	l.debugging.prompting.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	answer(p, wire.DebugRequest{Line: line, Ended: !more})
}

// endTurn takes a process out of the queue for the console, if it is in that.
func (l *launch) endTurn(p *Process) {
	d := &l.debugging
	i := slices.Index(d.turns, p)
	if i < 0 {
		return
	}
	d.accrue()
	d.turns = slices.Delete(d.turns, i, i+1)
	if i == 0 && len(d.turns) > 0 {
		answer(d.turns[0], wire.DebugRequest{})
	}
}

func (d *debugging) accrue() {
	if now := time.Now(); len(d.turns) > 0 {
		d.owed, d.since = d.owed+now.Sub(d.since), now
	}
}

// timeInDebugger returns the time by which the timeout must yet be put off.
func (l *launch) timeInDebugger() (owed time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.debugging.accrue()
	owed, l.debugging.owed = l.debugging.owed, 0
	return owed
}

// interruptDebuggers handles a signal that has been typed, and reports whether it is to have no
// other effect. The program has not had it, being in a process group of its own. It gets one if no
// debugger can stop for it, or the last was in vain.
func (l *launch) interruptDebuggers(program *os.Process) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.debugging.interrupted || len(l.conns) == 0 {
		interruptGroup(program)
		return false
	}
	l.debugging.interrupted = true
	if len(l.debugging.turns) == 0 {
		l.Console.Print("\nThe debugger will stop at the next launch. Another Ctrl-C ends the program.\n")
	}
	for _, p := range l.verdict.Processes {
		answer(p, wire.DebugRequest{Interrupt: true})
	}
	return true
}
