package sim

import (
	"fmt"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/ur"
)

// The host's own loads and stores are not checked. This file reports the mistakes of the host
// that can be detected even so.

// hostPointer returns the pointer that a program gets to a view of a host block.
func (m *Machine) hostPointer(view memory.View) ur.Ptr {
	block := view.Block
	ptr := ur.PtrTo(block.Bytes()[view.Offset:][:view.Size])
	if block.IsWrapped() {
		return ptr // The program's own memory outlives the buffer that was made over it.
	}
	return ptr.Watched(func() {
		if block.Freed() {
			m.reportCall(finding.UseAfterFree, label("ur.Slice"), notesOn(block), "%s was already freed", named(block))
		}
	})
}

func (m *Machine) reportStray(stray memory.Stray) {
	block := stray.Block
	kind, what := finding.UseAfterFree, "after that was freed"
	if uint64(stray.Offset) >= block.Size() {
		kind, what = finding.OutOfBounds, fmt.Sprintf("which has %d", block.Size())
	}
	m.config.Report(misuse.Phrasef("the host wrote byte %d of %s, %s", stray.Offset, named(block), what).Finding(kind, notesOn(block)))
}
