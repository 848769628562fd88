package guest

import (
	"sync/atomic"
	"time"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// reportProgress sends the launcher a heartbeat for as long as the device runs commands or
// builds programs, so that it can tell a slow program from one that hangs. Other calls do
// not count, as a program that polls in vain makes them for ever.
func (p *Process) reportProgress() {
	var begun, ended atomic.Uint64
	builds := []ur.Function{ur.FunctionProgramDynamicLinkExp}
	for _, step := range []ur.Function{ur.FunctionProgramBuild, ur.FunctionProgramCompile, ur.FunctionProgramLink} {
		builds = append(append(builds, step), step.Variants()...)
	}
	for _, build := range builds {
		callbacks.Trace(p.Mock.On.Function(build), urmock.Tracer{
			Prologue: func(*urmock.Traced) { begun.Add(1) },
			Epilogue: func(*urmock.Traced) { ended.Add(1) },
		})
	}
	go func() {
		var reported uint64
		for range time.Tick(p.setup.Heartbeat) {
			commands, running := friend.Of(p.Mock.Sim).Progress()
			built := ended.Load()
			if running || begun.Load() > built || commands+built > reported {
				p.launcher.send(wire.Event{Progress: true})
			}
			reported = commands + built
		}
	}()
}
