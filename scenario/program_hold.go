package scenario

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/urmock/urmock/native"
)

// program is a native program that the script has started, and can hold at its marks. It does
// not use a gate, whose patience is that of the script's own waits.
type program struct {
	cmd            *native.Cmd
	stdout, stderr output
	// until is the mark to hold the program at. The thread that reaches it clears it, so that
	// one thread is held.
	until atomic.Pointer[string]
	// The thread that is held sends on held, and then waits to receive from resumed.
	held, resumed chan struct{}
	// err is set before ended is closed.
	err   error
	ended chan struct{}
}

// startProgram gives a program the rest of the scenario's time. It is stopped by its own
// timeout and not by the context's, so that a finding lists what was pending.
func (s *script) startProgram(cmd *native.Cmd, until string) (*program, error) {
	p := &program{
		cmd: cmd, stdout: output{quota: &s.output, stop: cmd.Stop}, stderr: output{quota: &s.output, stop: cmd.Stop},
		held: make(chan struct{}, 1), resumed: make(chan struct{}, 1), ended: make(chan struct{}),
	}
	p.until.Store(&until)
	deadline, _ := s.ctx.Deadline()
	cmd.Timeout = max(time.Until(deadline).Round(time.Millisecond), time.Millisecond)
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	hook := s.mock.OnMark(p.holdAt).Keep()
	if err := cmd.Start(); err != nil {
		hook.Remove()
		return nil, err
	}
	unwatch := context.AfterFunc(s.ctx, func() {
		if errors.Is(s.ctx.Err(), context.Canceled) {
			cmd.Stop()
		}
	})
	go func() {
		p.err = cmd.Wait()
		unwatch()
		hook.Remove()
		close(p.ended)
	}()
	return p, nil
}

func (p *program) holdAt(mark string) {
	until := p.until.Load()
	if mark == "" || mark != *until || !p.until.CompareAndSwap(until, new("")) {
		return
	}
	p.held <- struct{}{}
	select {
	case <-p.resumed:
	case <-p.ended:
	}
}

// awaitMark reports true once the program is held, or false once it has ended.
func (p *program) awaitMark() bool {
	select {
	case <-p.held:
		return true
	case <-p.ended:
		return false
	}
}

// resume lets a program that is held go on, up to the mark until if that is not empty.
func (p *program) resume(until string) {
	p.until.Store(&until)
	p.resumed <- struct{}{}
}
