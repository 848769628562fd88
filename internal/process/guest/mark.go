package guest

import (
	"os"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/process/wire"
)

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

// EnterRunningTest returns the first mark of a process that has just started: the name in
// [wire.TestVariable], if any. If that test runs in this process and not in an ancestor, it also
// begins the test, to keep its findings for [Process.TakeEarlyTest].
func (p *Process) EnterRunningTest() (mark string) {
	owner, name, _ := strings.Cut(p.host.Getenv(wire.TestVariable), " ")
	if owner == strconv.Itoa(os.Getpid()) {
		p.earlyTest.Store(p.BeginTest())
		p.Mark(name)
	}
	return name
}

// TakeEarlyTest returns the test that [Process.EnterRunningTest] began, once, or else nil.
func (p *Process) TakeEarlyTest() *Test { return p.earlyTest.Swap(nil) }
