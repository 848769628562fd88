package guest

import (
	"time"

	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/process/wire"
)

// launcherDisplay has the launcher show the progress of launches. The process's own standard
// error belongs to the program, which may have closed or replaced it.
type launcherDisplay struct{ *Process }

func (d launcherDisplay) Show(progress launch.Progress) {
	d.launcher.send(wire.Event{Show: &progress})
}

// Erase waits for the launcher's answer, since the program's output goes straight to the terminal
// and would get there first. It gives up on a launcher that has been suspended.
func (d launcherDisplay) Erase() {
	select {
	case <-d.erased: // This answer came too late for an earlier call.
	default:
	}
	d.launcher.send(wire.Event{Erase: true})
	select {
	case <-d.erased:
	case <-time.After(2 * time.Second):
	}
}

// noteErased passes on the launcher's answer.
func (d launcherDisplay) noteErased() {
	select {
	case d.erased <- struct{}{}:
	default:
	}
}
