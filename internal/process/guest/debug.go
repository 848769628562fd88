package guest

import (
	"github.com/urmock/urmock/internal/debugger"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/internal/support/friend"
)

// debugging is the process's debugger, and its [debugger.Console], which is in the launcher.
type debugging struct {
	launcher launcher
	session  *debugger.Session
	answers  chan wire.DebugRequest
}

// startDebugging gives the launches to a debugger, if the launcher has asked for that.
func (p *Process) startDebugging() {
	if p.setup.Debug {
		p.debugging = &debugging{launcher: p.launcher, answers: make(chan wire.DebugRequest, 1)}
		p.debugging.session = debugger.New(p.debugging)
		friend.Of(p.Mock.Sim).DebugWith(p.debugging.session)
	}
}

func (d *debugging) receive(request wire.DebugRequest) {
	if request.Interrupt {
		d.session.Interrupt()
	} else {
		d.answers <- request
	}
}

func (d *debugging) ask(event wire.DebugEvent) wire.DebugRequest {
	d.launcher.send(wire.Event{Debug: &event})
	return <-d.answers
}

func (d *debugging) Begin() { d.ask(wire.DebugEvent{Begin: true}) }

// End waits for its answer, since the program's output goes straight to the terminal and would get
// there ahead of the debugger's.
func (d *debugging) End() { d.ask(wire.DebugEvent{End: true}) }

func (d *debugging) Print(text string) {
	d.launcher.send(wire.Event{Debug: &wire.DebugEvent{Print: text}})
}

func (d *debugging) ReadLine() (string, bool) {
	answer := d.ask(wire.DebugEvent{Prompt: true})
	return answer.Line, !answer.Ended
}

// Quit gets no answer: the launcher stops the process.
func (d *debugging) Quit() { d.ask(wire.DebugEvent{Quit: true}) }
