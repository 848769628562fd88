package native

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"sync/atomic"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/process/bridge"
	"github.com/urmock/urmock/internal/process/launcher"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// program is a command that has been started, as its mock sees it.
type program struct {
	machines
	allLeaks, allowUnused bool
	board                 *bridge.Board
	cancel                context.CancelCauseFunc
	// orphans is set before the program is detached, and so before done is closed.
	orphans atomic.Pointer[[]launcher.Orphan]

	// done is closed when the rest is set.
	done    chan struct{}
	verdict *launcher.Verdict
	err     error
}

func startProgram(c *Cmd, cmd *exec.Cmd, config launcher.Config) (*program, error) {
	board, err := bridge.NewBoard()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancelCause(c.ctx)
	p := &program{
		machines: machines{mock: c.mock, own: c.mock.Backend()},
		allLeaks: c.AllLeaks, allowUnused: c.AllowUnused, board: board, cancel: cancel, done: make(chan struct{}),
	}
	detach, err := friend.Of(c.mock).Attach(p)
	if err != nil {
		cancel(nil)
		return nil, errors.Join(err, board.Close())
	}
	started := make(chan struct{})
	config.Started, config.Listen = func() { close(started) }, p.report
	config.Test.Board = board.Path
	config.Test.Connect = func(send func([]byte) error) launcher.Bridge { return bridge.NewTest(c.mock, p, send) }
	go func() {
		defer close(p.done)
		defer cancel(nil)
		p.verdict, p.err = launcher.Run(ctx, cmd, config)
		if p.err == nil {
			p.orphans.Store(&p.verdict.Orphans)
			p.reportRepeats()
			p.err = p.failure(cmd)
		}
		detach()
		p.err = errors.Join(p.err, board.Close())
	}()
	select {
	case <-started:
	case <-p.done:
		if cmd.Process == nil {
			return nil, p.err
		}
	}
	return p, nil
}

func (p *program) failure(cmd *exec.Cmd) (err error) {
	switch {
	case p.verdict.Progressing:
		return fmt.Errorf("%w, though it was still making progress", ErrTimeout)
	case p.verdict.TimedOut:
		return ErrTimeout
	case !cmd.ProcessState.Success():
		err = &exec.ExitError{ProcessState: cmd.ProcessState}
		for _, process := range p.verdict.Processes {
			for _, hint := range process.Hints {
				err = fmt.Errorf("%w\n%s", err, hint)
			}
			for _, gap := range process.Unwatched {
				err = fmt.Errorf("%w\n%s %s", err, process, gap.Explanation())
			}
		}
	case len(p.verdict.Processes) == 0 && !p.allowUnused:
		return ErrUnused
	}
	return err
}

func (p *program) report(f launcher.Finding) {
	if f.Kind != finding.Leak || p.allLeaks || misuse.HasObjectOf(f.Finding, misuse.MemoryKinds()...) {
		p.mock.Report(f.Marked())
	}
}

// reportRepeats adds to the unclaimed findings the repeats that a process tells at exit.
func (p *program) reportRepeats() {
	unclaimed := p.mock.Findings()
	for _, f := range p.verdict.Findings {
		i := slices.IndexFunc(unclaimed, func(u finding.Finding) bool { return u.Kind == f.Kind && u.Message == f.Message })
		if i >= 0 && f.Repeats > unclaimed[i].Repeats {
			f.Repeats -= unclaimed[i].Repeats + 1
			p.report(f)
		}
	}
}

func (p *program) Mirror(f ur.Function) *callbacks.Mirror { return p.board.Mirror(f) }

func (p *program) Abort() {
	p.cancel(fmt.Errorf("%w, as a hook panicked or ended its test", ErrStopped))
}

func (p *program) Stop() {
	p.cancel(ErrStopped)
	<-p.done
}

func (p *program) Orphans() (names []string) {
	if orphans := p.orphans.Load(); orphans != nil {
		for _, orphan := range *orphans {
			names = append(names, orphan.String())
		}
	}
	return names
}

func (p *program) Leaks() (leaks []finding.Finding, err error) {
	select {
	case <-p.done:
	default:
		return nil, errors.New("the native program is still running")
	}
	if p.verdict == nil {
		return nil, p.err
	}
	for _, process := range p.verdict.Processes {
		if !process.Exited || process.Unjudged > 0 {
			return nil, fmt.Errorf("%v did not return from main", process)
		}
	}
	for _, f := range p.verdict.Findings {
		if f.Kind == finding.Leak {
			leaks = append(leaks, f.Marked())
		}
	}
	return leaks, nil
}
