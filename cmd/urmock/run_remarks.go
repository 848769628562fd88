package main

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/urmock/urmock/internal/device/hostwatch"
	"github.com/urmock/urmock/internal/process/launcher"
)

// findingPrinter returns a listener that prints each finding as it comes. An addition to a report
// is printed only right below that, since elsewhere it would seem to belong to another.
func findingPrinter(cmd *cobra.Command) func(launcher.Finding) {
	var lastCause string
	return func(found launcher.Finding) {
		if found.Addition == nil || found.Cause == lastCause {
			cmd.PrintErrln(found.Error())
			lastCause = found.Cause
		}
	}
}

// remarks prints what is no finding, in lines that cannot pass for one.
type remarks struct{ cmd *cobra.Command }

func (r remarks) say(format string, args ...any) {
	text := strings.TrimSpace(fmt.Sprintf(format, args...))
	r.cmd.PrintErrf("%s: %s\n", r.cmd.CommandPath(), strings.ReplaceAll(text, "\n", "\n    "))
}

func (r remarks) Write(text []byte) (int, error) {
	r.say("%s", text)
	return len(text), nil
}

// onVerdict prints what the findings have not said. A clean run prints nothing.
func (r remarks) onVerdict(v *launcher.Verdict, allowUnused bool) {
	for _, remark := range remarksOn(v, allowUnused) {
		r.say("%s", remark)
	}
	var counts []string
	failures := len(v.Failures())
	for i, count := range []int{failures, len(v.Findings) - failures, v.Suppressed} {
		if count > 0 {
			counts = append(counts, english.Plural(count, []string{"finding", "warning", "suppressed finding"}[i], ""))
		}
	}
	if len(counts) > 0 {
		r.say("%s", strings.Join(counts, ", "))
	}
}

// remarksOn returns what a user should know of a run besides its findings.
func remarksOn(v *launcher.Verdict, allowUnused bool) (all []string) {
	say := func(format string, args ...any) { all = append(all, fmt.Sprintf(format, args...)) }
	for _, p := range v.Processes {
		remarkOnProcess(v, p, say)
	}
	for _, orphan := range v.Orphans {
		say("%s is still running, and is not checked from here on; if it is yet to use the device, raise --linger", orphan)
	}
	if len(v.Processes) == 0 && !allowUnused {
		say("%s never called liburmock.so, so nothing was checked; if it need not use the device, pass --allow-unused", v.Command[0])
	}
	for _, fault := range v.UnusedFaults {
		instead := ""
		if called := v.CalledInstead[fault]; len(called) > 0 {
			instead = "; " + english.WordSeries(called, "and") + " was called instead"
		}
		say("--fail %s failed no call: there were not that many%s", fault, instead)
	}
	for _, pattern := range v.UnusedSkips {
		say("--skip-kernel %q matched no kernel", pattern)
	}
	for _, rule := range v.UnusedSuppressions {
		say("unused suppression at %s", rule)
	}
	if v.Progressing {
		say("%s was stopped after its --timeout while it was still making progress; give it more time or less work", v.Command[0])
	}
	if v.Signal != "" && !v.TimedOut {
		say("%s was killed by a signal: %s", v.Command[0], v.Signal)
	}
	return all
}

func remarkOnProcess(v *launcher.Verdict, p *launcher.Process, say func(format string, args ...any)) {
	for _, kernel := range p.SkippedKernels {
		say("skipped kernel %s", kernel)
	}
	if v.ProgramStatus != 0 {
		for _, hint := range p.Hints {
			say("%s", hint)
		}
	}
	for _, gap := range p.Unwatched {
		switch {
		case gap != hostwatch.PartialPages && v.ProgramStatus == 0:
			// The other gaps come of what the program does, so only a run that needs explaining is told.
		case gap == hostwatch.SomeCommands:
			say("%s %s; pass --watch-all to watch each", p, gap.Explanation())
		default:
			say("%s %s", p, gap.Explanation())
		}
	}
	switch {
	case p.Unjudged > 0:
		say("%s called exit with %s alive; return from main to have its leaks judged", p, english.Plural(p.Unjudged, "object", ""))
	case !p.Exited && v.Signal == "" && !v.TimedOut:
		say("%s ended without running its exit handlers, so its leaks are unknown", p)
	}
}
