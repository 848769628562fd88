package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/urmock/urmock/internal/support/lazy"
)

// Outcome is how a scenario ended.
type Outcome uint8

// The outcomes.
const (
	Passed Outcome = iota
	Failed
	Skipped
)

// Result is what came of running a scenario.
type Result struct {
	Scenario
	Outcome Outcome
	// Message says in one line why it failed or was skipped.
	Message string
	// Log shows the commands that led up to a failure, and the failure in full.
	Log string
	// Warnings name the rules, answers and holds that did nothing.
	Warnings []string
	// Finished is set if the script ran to its last line. Otherwise it had no chance to release
	// its objects, and leaks are not held against it.
	Finished bool
	Elapsed  time.Duration
}

// Run runs one scenario. It fails if ctx ends first.
func (o Options) Run(ctx context.Context, s Scenario) Result {
	start := time.Now()
	timeout := cmp.Or(o.Timeout, DefaultTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("timed out after %v", timeout))
	defer cancel()

	// A script that is stuck in a kernel cannot be stopped, only left behind.
	done := make(chan Result, 1)
	go func() { done <- o.run(ctx, s) }()
	var result Result
	select {
	case result = <-done:
	case <-ctx.Done():
		select {
		case result = <-done:
		case <-time.After(gracePeriod):
			result = failure(s, "", context.Cause(ctx))
		}
	}
	result.Scenario, result.Elapsed = s, time.Since(start)
	return result
}

// gracePeriod is how long a script has, once its time is up, to say where it was.
const gracePeriod = time.Second

func failure(s Scenario, log string, err error) Result {
	report := fmt.Sprintf("%s: %v", s.Path, err)
	message, _, _ := strings.Cut(report, "\n")
	return Result{Outcome: Failed, Message: message, Log: log + "FAIL: " + report + "\n"}
}

var failLine = lazy.Regexp(`(?m)^FAIL: (.*)`)

func (o Options) run(ctx context.Context, s Scenario) Result {
	archive, err := openArchive(s.Path)
	if err != nil {
		return failure(s, "", err)
	}
	defer os.RemoveAll(archive.dir) //nolint:errcheck // It is only a temporary folder.

	if line, err := checkExpansion(archive.script); err != nil {
		return failure(Scenario{Path: fmt.Sprintf("%s:%d", s.Path, line)}, "", err)
	}

	script := newScript(ctx, s.Path, archive.script, o)
	deadline, _ := ctx.Deadline()
	var t verdict
	t.run(func() {
		testscript.RunT(&t, testscript.Params{
			Files:               []string{archive.cleanPath},
			WorkdirRoot:         archive.dir,
			Cmds:                commands(),
			Setup:               script.attach,
			UpdateScripts:       o.Update,
			Deadline:            deadline,
			RequireExplicitExec: true,
			RequireUniqueNames:  true,
		})
	})
	findings := script.finish(t.outcome == Passed)
	log := strings.NewReplacer(archive.cleanPath, s.Path, "WORK="+script.work+"\n", "").Replace(restoredNames.Replace(lastCommands(t.log.String())))
	if o.Update {
		findings = errors.Join(findings, archive.saveUpdates())
	}
	var result Result
	switch failed := failLine().FindStringSubmatch(log); {
	case t.outcome == Failed && failed != nil:
		result = Result{Outcome: Failed, Message: failed[1], Log: log + script.findingsSoFar()}
	case t.outcome == Failed:
		result = failure(s, log, errors.New(t.message))
	case t.outcome == Skipped:
		return Result{Outcome: Skipped, Message: t.message}
	case findings != nil:
		result = failure(s, "", findings)
	case o.Strict && len(script.warnings) > 0:
		result, script.warnings = failure(s, "", errors.New(strings.Join(script.warnings, "\n"))), nil
	}
	result.Warnings, result.Finished = script.warnings, t.outcome == Passed
	return result
}

// lastCommands cuts the log of a long script down to what led up to its end.
func lastCommands(log string) string {
	const kept = 30
	start := len(log)
	for range kept {
		start = strings.LastIndex(log[:start], "\n> ")
		if start < 0 {
			return log
		}
	}
	return "..." + log[start:]
}

// verdict implements the test interface that testscript runs in, and records the outcome.
type verdict struct {
	outcome Outcome
	message string
	log     strings.Builder
}

// run calls f on a goroutine of its own, which FailNow and Skip end.
func (v *verdict) run(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				v.outcome, v.message = Failed, fmt.Sprint("panic: ", cause)
			}
		}()
		f()
	}()
	<-done
}

func (v *verdict) end(outcome Outcome, args []any) {
	v.outcome, v.message = outcome, fmt.Sprint(args...)
	runtime.Goexit()
}

func (v *verdict) Skip(args ...any)                   { v.end(Skipped, args) }
func (v *verdict) Fatal(args ...any)                  { v.end(Failed, args) }
func (v *verdict) FailNow()                           { v.end(Failed, nil) }
func (v *verdict) Log(args ...any)                    { fmt.Fprint(&v.log, args...) }
func (v *verdict) Run(_ string, f func(testscript.T)) { f(v) }
func (v *verdict) Parallel()                          {}
func (v *verdict) Verbose() bool                      { return false }
