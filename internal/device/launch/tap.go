package launch

import (
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/memory"
)

// Tap is told of each launch as it is enqueued, and returns a witness for it or nil. It is called
// on any goroutine.
type Tap func(*Info) Witness

// Witness follows one launch. A launch that never runs tells it nothing.
type Witness interface {
	// Begin is called just before the kernel runs, and may change the launch's Space and Output.
	Begin(Kernel, *Launch, Setting)
	// Explained is given each finding of the outcome, with the notes that the device has added.
	Explained(finding.Finding)
	// Reported is given each other finding about the launch, such as a race with another command.
	// It may be called on any goroutine.
	Reported(finding.Finding)
	// End is called last, before any other command runs.
	End(*Outcome)
}

// Setting is what the device knows about a launch, and the kernel does not.
type Setting struct {
	// Device is the name of the device.
	Device string
	// Notes say where the launch was enqueued.
	Notes []finding.Note
	// IsNameless reports whether a block's owner must not be asked for its name or notes.
	IsNameless func(*memory.Block) bool
	// IsUnbounded reports whether a block is the program's ordinary memory, whose end is a guess.
	IsUnbounded func(*memory.Block) bool
}
