package guest

import (
	"slices"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/internal/process/bridge"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// bridgeToTest makes the process's end of the bridge, if a Go test has started it.
func (p *Process) bridgeToTest() {
	if p.setup.Board != "" {
		p.test = bridge.NewProgram(p.Mock, func(message []byte) error {
			p.launcher.send(wire.Event{Bridge: message})
			return nil
		})
	}
}

// joinTest puts the test's hooks in front of the machine. The launcher must be being served.
func (p *Process) joinTest() error {
	if p.test == nil {
		return nil
	}
	p.SettleFailedWaits()
	err := p.test.Join(p.setup.Board)
	if err != nil {
		p.launcher.send(wire.Event{Failure: err.Error()})
	}
	return err
}

// SettleFailedWaits prepares for hooks, which may fail a wait. See [Process.settle].
func (p *Process) SettleFailedWaits() {
	p.settleOnce.Do(func() {
		waits := slices.DeleteFunc(ur.Functions(), func(f ur.Function) bool { return !effects.Of(f).Waits })
		callbacks.Trace(p.Mock.On.Any(waits...), urmock.Tracer{Epilogue: func(call *urmock.Traced) {
			if call.Err != nil {
				p.settle(call.Params)
			}
		}})
	})
}
