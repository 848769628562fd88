package guest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// Injects reports whether the process has faults to inject. [Process.Fault] then
// needs to hear of every memory fault, so that a sweep can tell whose crash it was.
func (p *Process) Injects() bool { return len(p.setup.Faults) > 0 }

// Fault reports a memory fault of the program's if it touched device memory. A
// processor may not say which address it refused, so suspects are all that may be it.
func (p *Process) Fault(suspects []uint64, returns []uintptr) {
	if frames := slices.DeleteFunc(p.stackOf(returns).All(), runtimes.IsSystem); p.Injects() && len(frames) > 0 && !runtimes.IsRuntime(frames[0]) {
		p.launcher.send(wire.Event{Crash: &frames[0]})
	}
	var names []string
	var notes []finding.Note
	for _, address := range suspects {
		at, ours := p.Mock.Sim.Locate(ur.PtrAt(address))
		if !ours || !memory.IsDeviceAddress(address) || slices.Contains(names, at.Allocation) {
			continue
		}
		names = append(names, at.Allocation)
		for _, o := range p.Mock.Handles.Live() {
			if made, released := o.Sites(); o.String() == at.Allocation {
				notes = append(notes, misuse.History(o.Handle(), made, released)...)
			}
		}
	}
	if len(names) == 0 {
		return
	}
	p.journal.record(p.judge(), finding.Finding{
		Kind: finding.OutOfBounds,
		Message: fmt.Sprintf("the host touched device memory (%s), which only kernels and copies can reach; use shared or host memory, or copy it",
			strings.Join(names, " or ")),
		Objects: names,
		Notes:   append([]finding.Note{{Text: "it was touched at", Stack: p.stackOf(returns).Frames()}}, notes...),
	})
}
