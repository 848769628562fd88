package launcher

import device "github.com/urmock/urmock/internal/device/launch"

// show displays the progress of a process's launch, unless the display has another's.
func (l *launch) show(p *Process, progress device.Progress) {
	if l.Display != nil && (l.displayed == nil || l.displayed == p) {
		l.displayed = p
		l.Display.Show(progress)
	}
}

// erase clears the display for a process that has ended or may be about to print.
func (l *launch) erase(p *Process) {
	if l.displayed != nil {
		l.Display.Erase()
	}
	if l.displayed == p {
		l.displayed = nil
	}
}
