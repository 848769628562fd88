package guest

import "github.com/urmock/urmock/internal/process/wire"

// Mark tells the trace, the launcher and a Go test of a mark that the program has set. It
// returns when the test lets the program go on.
func (p *Process) Mark(name string) {
	p.marked.Store(true)
	p.Mock.SetMark(name)
	p.launcher.send(wire.Event{Mark: &name})
	if p.test != nil {
		p.test.Mark(name)
	}
}

// onlyMarked reports whether the program has set marks and made no call.
func (p *Process) onlyMarked() bool { return p.marked.Load() && p.Mock.On.All().Count() == 0 }
