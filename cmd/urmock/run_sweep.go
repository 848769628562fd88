package main

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/urmock/urmock/internal/call/sweep"
	"github.com/urmock/urmock/internal/process/launcher"
	"github.com/urmock/urmock/ur"
)

type sweepFlags struct {
	on           bool
	only, except []string
	shard        string
	sweep        launcher.Sweep
}

func (f *sweepFlags) define(flags *pflag.FlagSet) {
	flags.BoolVar(&f.on, "sweep", false, "run the program again for each of its calls, with that call failing")
	flags.StringSliceVar(&f.only, "sweep-only", nil, "fail only these `entries`, such as urUSMDeviceAlloc")
	flags.StringSliceVar(&f.except, "sweep-except", nil, "leave these `entries` alone")
	flags.StringVar(&f.shard, "sweep-shard", "", "do only part `I/N` of the sweep")
	flags.IntVar(&f.sweep.Jobs, "sweep-jobs", 1, "how many runs go on at once")
}

func (f *sweepFlags) parse(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		if strings.HasPrefix(flag.Name, "sweep-") && !f.on {
			err = fmt.Errorf("--%s needs --sweep", flag.Name)
		}
	})
	var onlyErr, exceptErr, shardErr error
	f.sweep.Plan.Only, onlyErr = parseFunctions(f.only)
	f.sweep.Plan.Except, exceptErr = parseFunctions(f.except)
	if f.shard != "" {
		f.sweep.Shard, shardErr = sweep.ParseShard(f.shard)
	}
	return errors.Join(err, onlyErr, exceptErr, shardErr)
}

func parseFunctions(names []string) (functions []ur.Function, err error) {
	functions = make([]ur.Function, len(names))
	for i := 0; i < len(names) && err == nil; i++ {
		functions[i], err = ur.ParseFunction(strings.TrimSpace(names[i]))
	}
	return functions, err
}

func (f *runFlags) runSweep(cmd *cobra.Command, command func() *exec.Cmd) error {
	s, say := f.sweep.sweep, remarks{cmd}
	s.Config, s.Progress = f.config, say.sweepProgress()
	verdict, err := s.Run(cmd.Context(), command)
	if err != nil {
		return err
	}
	say.onVerdict(verdict.Clean, f.config.AllowUnused)
	if verdict.Clean.Status != 0 {
		say.say("nothing was swept: the program must first pass with no fault and --leaks all")
	} else {
		say.onSweep(verdict.Runs)
	}
	findings := verdict.Clean.Findings
	for _, run := range verdict.Runs {
		if run.Outcome != launcher.Runtimes {
			findings = append(findings, run.Verdict.Findings...)
		}
	}
	program := verdict.Clean.Command[0]
	f.html.addRun(verdict.Clean, verdict.Runs)
	if f.report != "" {
		err = launcher.WriteJSON(fileOfRun(f.report, program), verdict)
	}
	return f.finish(verdict.Status, findings, errors.Join(err, f.writeJUnit(program, verdict.JUnit)))
}

// sweepProgress prints each failure as it comes, under a bar on a terminal and
// between a line for each tenth in a log.
func (r remarks) sweepProgress() func(launcher.SweepRun, int, int) {
	var bar *progressBar
	return func(run launcher.SweepRun, done, total int) {
		if done == 1 && onTerminal() {
			bar = newProgressBar(total, "sweeping")
		}
		if run.Outcome.Fails() {
			if bar != nil {
				bar.clear()
			}
			r.onFailedRun(run)
		}
		if bar != nil {
			bar.set(done)
		} else if 10*done/total > 10*(done-1)/total && done < total {
			r.say("swept %d of %d faults", done, total)
		}
	}
}

func (r remarks) onFailedRun(run launcher.SweepRun) {
	text := fmt.Sprintf("with --fail %s the program has findings", run.Fault)
	switch {
	case run.Verdict.Progressing:
		text = fmt.Sprintf("with --fail %s the program was still giving the device work when its time was up", run.Fault)
	case run.Outcome == launcher.Crashed:
		text = fmt.Sprintf("with --fail %s the program was killed by a signal: %s", run.Fault, run.Verdict.Signal)
	}
	lines := []string{text}
	for _, injected := range run.Verdict.Injected() {
		if injected.Text == run.Fault && len(injected.Stack) > 0 {
			lines = append(lines, fmt.Sprintf("the call was made at %v", injected.Stack[0]))
		}
	}
	r.say("%s", strings.Join(append(lines, run.Output), "\n"))
	for _, found := range run.Verdict.Failures() {
		r.cmd.PrintErrln(found.Error())
	}
}

func (r remarks) onSweep(runs []launcher.SweepRun) {
	counts := map[launcher.Outcome]int{}
	for _, run := range runs {
		counts[run.Outcome]++
	}
	parts := []string{"swept " + english.Plural(len(runs), "fault", "")}
	for _, outcome := range launcher.Outcomes() {
		if counts[outcome] > 0 {
			parts = append(parts, fmt.Sprintf("%s: %d", outcome, counts[outcome]))
		}
	}
	r.say("%s", strings.Join(parts, "; "))
}
