package guest

import (
	"github.com/urmock/urmock/internal/compute/capture"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/internal/support/friend"
)

// watchForCapture sends the launcher the launch that it has asked for, if it has.
func (p *Process) watchForCapture() {
	if p.setup.Capture != nil {
		picker := capture.NewPicker(*p.setup.Capture, func(news capture.News) { p.launcher.send(wire.Event{Capture: &news}) })
		friend.Of(p.Mock.Sim).TapLaunches(picker.Tap)
	}
}
