package launcher

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"strings"
	"time"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/call/sweep"
	"github.com/urmock/urmock/internal/client/cxxname"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/internal/support/version"
	"github.com/urmock/urmock/ur"
)

// This file serves the connections of the processes that load the library.

func (l *launch) accept(ctx context.Context, listener net.Listener) {
	for {
		socket, err := listener.Accept()
		if err != nil {
			if !errors.Is(err, net.ErrClosed) {
				// Closing refuses the processes that would otherwise wait for ever.
				l.fail(errors.Join(err, listener.Close()))
			}
			return
		}
		l.serving.Go(func() {
			defer socket.Close() //nolint:errcheck // All that was sent has been read.
			l.serve(ctx, wire.NewConn(socket))
		})
	}
}

// serve takes a process's events until it ends, which may be in the middle of one.
func (l *launch) serve(ctx context.Context, conn *wire.Conn) {
	// A stranger that connects and says nothing must not keep the run from ending.
	const helloTimeout = time.Minute
	_ = conn.SetDeadline(time.Now().Add(helloTimeout))
	hello, err := wire.Receive[wire.Hello](conn)
	if err != nil || subtle.ConstantTimeCompare([]byte(hello.Secret), []byte(l.secret)) == 0 {
		return
	}
	if hello.Scout {
		l.guide(ctx, conn, hello.PID)
		return
	}
	if hello.Forked {
		l.reportForkedChild(hello.PID)
		return
	}
	if hello.Version != wire.Version || version.Conflict(hello.Release, version.String()) {
		l.refuse(hello)
		return
	}
	_ = conn.SetDeadline(time.Time{})
	p := &Process{PID: hello.PID, Program: hello.Program, conn: conn}
	defer l.bridge(p)()
	for err = l.admit(p); err == nil; {
		var event wire.Event
		event, err = wire.Receive[wire.Event](conn)
		if err == nil {
			l.take(p, event)
		}
	}
	l.fail(l.closeLedger(p))
	l.mu.Lock()
	defer l.mu.Unlock()
	l.erase(p)
	l.endTurn(p)
	for _, f := range p.unclaimed {
		l.judge(p, f)
	}
	delete(l.conns, conn)
	p.conn = nil
	p.marks.stop(time.Now())
	l.disconnected.Broadcast()
}

// reportForkedChild makes a finding of a child whose calls the library cannot serve.
func (l *launch) reportForkedChild(pid int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.judge(&Process{PID: pid}, finding.Finding{
		Kind:    finding.Unsupported,
		Message: "a forked child tried to use the device; its calls failed, so its work was not checked",
		Notes:   []finding.Note{{Text: "fork before the first call, or have the child call exec"}},
	})
}

// refuse fails the run, once, for a library that may mean other things by its messages.
func (l *launch) refuse(hello wire.Hello) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failure = fmt.Errorf("%s is from another version of urmock: it is %s (protocol %d), but this is %s (protocol %d); install the two together",
		l.Library, cmp.Or(hello.Release, version.Unknown), hello.Version, version.String(), wire.Version)
}

func (l *launch) admit(p *Process) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.Trace != "" {
		// The process may be in another folder.
		name, err := filepath.Abs(p.FileName(l.Trace))
		if err != nil {
			l.failure = errors.Join(l.failure, err)
			return err
		}
		p.Trace = l.freeTrace(name)
	}
	ledger, err := l.openLedger(p)
	if err != nil {
		l.failure = errors.Join(l.failure, err)
		return err
	}
	l.verdict.Processes = append(l.verdict.Processes, p)
	l.conns[p.conn] = true
	l.pulse.beat(time.Now())
	setup := l.setup
	setup.Trace, setup.Ledger = p.Trace, ledger
	return wire.Send(p.conn, setup)
}

// freeTrace returns name or, if a process has that, one such as "calls.2.jsonl".
func (l *launch) freeTrace(name string) string {
	l.traces[name]++
	if l.traces[name] == 1 {
		return name
	}
	extension := filepath.Ext(name)
	return l.freeTrace(fmt.Sprintf("%s.%d%s", strings.TrimSuffix(name, extension), l.traces[name], extension))
}

func (l *launch) fail(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.failure = errors.Join(l.failure, err)
}

func (l *launch) take(p *Process, e wire.Event) {
	if e.Failure != "" {
		l.fail(fmt.Errorf("%s: %s", p, e.Failure))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case e.Finding != nil:
		p.findings = append(p.findings, l.judge(p, *e.Finding))
	case e.Unclaimed != nil:
		p.unclaimed = *e.Unclaimed
	case e.Bridge != nil:
		p.bridge.Receive(e.Bridge)
	case e.Call != nil:
		p.calls = append(p.calls, sweep.Call{Function: ur.Function(e.Call.Function), Failed: e.Call.Failed, ImpliedBy: ur.Function(e.Call.ImpliedBy)})
	case e.Injected != nil:
		e.Injected.Stack, _ = l.symbols.ResolveStack(e.Injected.Stack)
		p.Injected, p.injectedIntoSYCL = append(p.Injected, e.Injected.Note), e.Injected.BySYCL
	case e.Skipped != "":
		p.SkippedKernels = append(p.SkippedKernels, e.Skipped)
	case e.UsedSkip != "":
		p.usedSkips = append(p.usedSkips, e.UsedSkip)
	case e.Variant != nil:
		p.variants = append(p.variants, *e.Variant)
	case e.Hint != "":
		p.addHint(e.Hint)
	case e.Unbuilt != nil:
		p.unbuilt = *e.Unbuilt
	case e.Unwatched != "":
		p.Unwatched = append(p.Unwatched, e.Unwatched)
	case e.Pending != nil:
		p.pending = e.Pending
	case e.Mark != nil:
		p.marks.set(*e.Mark, time.Now())
	case e.Progress:
		l.pulse.beat(time.Now())
	case e.Show != nil:
		l.show(p, *e.Show)
	case e.Erase:
		l.erase(p)
		_ = wire.Send(p.conn, wire.Request{Erased: true}) // The process may have ended.
	case e.Capture != nil && l.Capture != nil:
		l.Capture.take(p, e.Capture, l.symbols)
	case e.Debug != nil && l.Console != nil:
		l.takeDebug(p, e.Debug)
	case e.Holding != nil:
		p.holdings.update(*e.Holding)
	case e.Crash != nil:
		p.crashedItself = !cxxname.IsSYCLHeader(l.symbols.Resolve(*e.Crash)[0])
	case e.Exit != nil:
		l.takeExit(p, e.Exit)
	}
}

func (l *launch) takeExit(p *Process, exit *wire.Exit) {
	p.Exited, p.Unjudged, p.Annotations = true, exit.Unjudged, exit.Annotations
	p.onlyMarked, p.loaded = exit.OnlyMarked, exit.Loaded
	for _, note := range exit.Unawaited {
		note.Stack, _ = l.symbols.ResolveStack(note.Stack)
		p.Hints = append(p.Hints, note.String())
	}
	if p.Unjudged > 0 {
		p.leftAtExit = l.sureLeaks(p.Program, exit)
	}
	for i, place := range p.findings[:min(len(p.findings), len(exit.Repeats))] {
		if place >= 0 {
			// The races that were folded into it here may have been counted already.
			f := &l.verdict.Findings[place]
			f.Repeats = max(f.Repeats, exit.Repeats[i])
		}
	}
}
