// Package hostwatch finds the host's accesses to memory that a command is using.
//
// From the moment that a command may start until the host has seen it finish, the host must not
// write what the command reads, nor touch what it writes. No call tells of such an access, so a
// [Watcher] puts a guard on those bytes, which works in two ways:
//
//   - It keeps a copy of the bytes at both ends, and compares them when it is lifted. That finds a
//     write on any system, but not its line.
//   - It sets a trap, if the process has the [Means], which finds reads too and knows the line.
//
// Only bytes that no correct program touches are guarded, so a correct program meets no trap. The
// device itself must touch them, and so all guards are lifted while a command runs. A [Budget]
// bounds the cost, and each [Gap] that this or anything else leaves is noted.
package hostwatch

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/device/memory"
)

// Holder is what keeps the host from some memory: a command or, for coarse-grained memory, the
// time between two mappings. It is comparable.
type Holder interface {
	// IsOver reports whether the host may use the memory again. It must not call the watcher.
	IsOver() bool
	// Outlasts reports whether the holder cannot be over before an earlier one is. It must not call
	// the watcher.
	Outlasts(earlier Holder) bool
	// Violated is called with no lock held, for the first access by the host that is too early.
	Violated(Violation)
}

// Watch says how the uses of a holder are to be guarded.
type Watch struct {
	Holder Holder
	// Thread is the one that made the holder, as [Means.Thread] named it.
	Thread int
	Stage  Stage
	effort effort
}

// Use is a command's use of a run of host memory.
type Use struct {
	View   memory.View
	Writes bool

	bytes []byte
	room  memory.Range
	// borrowed is set if the bytes are the program's, and so outlive the view's block.
	borrowed bool
}

// NewUse returns the use of a view of a live host block. The caller sets borrowed if the block
// stands for the program's own memory during one command.
func NewUse(view memory.View, writes, borrowed bool) Use {
	return Use{view, writes, view.Block.Bytes()[view.Offset:][:view.Size], view.Room(), borrowed}
}

// Stage says how much is known of a command's uses.
type Stage uint8

// The stages.
const (
	// Certain uses are sure to happen, or have.
	Certain Stage = iota
	// Concealed uses have happened ahead of the schedule. The guard hides what was written, so
	// that an early read which meets no trap still gives wrong data.
	Concealed
	// Possible uses are all that a kernel was given, before it has run. Changes to them are only
	// noted, until [Watcher.Decide] is told which bytes the kernel touched.
	Possible
)

// Deed is what the host did to memory.
type Deed uint8

// The deeds.
const (
	Read Deed = iota
	Wrote
	// Freed memory went back to the program's heap, and Unmapped memory to the system.
	Freed
	Unmapped
)

// Violation is an access by the host to memory that it must leave alone.
type Violation struct {
	holder Holder
	Use
	// Offset is that of one of the bytes in the use's block.
	Offset uint64
	Deed   Deed
	// Site is zero if no trap caught the access.
	Site handles.Site
}
