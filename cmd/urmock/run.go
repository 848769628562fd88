package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/call/sweep"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/process/launcher"
	"github.com/urmock/urmock/internal/process/suppress"
	"github.com/urmock/urmock/internal/report/junit"
	"github.com/urmock/urmock/internal/support/fileio"
	"github.com/urmock/urmock/internal/support/suggest"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/urmock"
)

// runFlags are the flags of "urmock run". Those that need no parsing are in config.
type runFlags struct {
	inspection

	config                    launcher.Config
	profile, schedule, leaks  string
	faults, levels, ruleFiles []string
	report, junit, newRules   string
	via                       string
	gpu                       int
	debug                     bool
	sweep                     sweepFlags
	capture                   captureFlags
}

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] -- PROGRAM [ARG...]",
		Short: "Run an unmodified native program on the simulated machine",
		Long: `Run an unmodified native program, and its children, on the simulated machine.
See docs/native.md.

The exit status is the program's if that failed, 66 if there were findings, 2 if it
never used the device, and 1 if coverage is too low.`,
		Example: `  urmock run -- ./solver input.mtx
  urmock run --fail urUSMDeviceAlloc:2:OUT_OF_DEVICE_MEMORY -- ./solver
  urmock run --profile h100 --trace run.jsonl --timeout 1m -- ./solver
  urmock run --html solver.html -- ./solver
  urmock run --capture scale:2 -- ./solver
  urmock run --debug -- ./solver
  urmock run --sweep --sweep-only urUSMDeviceAlloc -- ./solver`,
		RunE: func(cmd *cobra.Command, args []string) error {
			err := f.capture.around(cmd, &f.config, func() error { return f.run(cmd, args) })
			if errors.Is(err, errQuit) {
				return nil
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.SortFlags = false
	flags.StringVar(&f.profile, "profile", "default", "a YAML or clinfo --json `file`, or one of "+strings.Join(profile.Names(), ", "))
	flags.IntVar(&f.gpu, "force-gpu", 0, "hide every GPU but the one with this `index`")
	flags.StringVar(&f.via, "via", "", "the `way` from the SYCL runtime to the mock: ur, or its own adapter for level-zero or opencl (default: ur if its loader is known)")
	flags.StringVar(&f.schedule, "schedule", "late", "`when` commands run: late, eager or random:N")
	flags.StringArrayVar(&f.faults, "fail", nil, "fail a call, given as `ENTRY:N:ERROR` (repeatable)")
	flags.StringArrayVar(&f.config.SkipKernels, "skip-kernel", nil, "complete the kernels that match a `pattern` without running them (repeatable)")
	flags.StringVar(&f.leaks, "leaks", "memory", "`what` must be released by exit: memory or all")
	flags.BoolVar(&f.config.WatchAll, "watch-all", false, "watch every command for a missing wait, however much that slows a loop of small ones")
	flags.StringSliceVar(&f.levels, "level", nil, "set `KIND=LEVEL`, where KIND may be all and LEVEL is off, warn or fail")
	flags.StringArrayVar(&f.ruleFiles, "suppressions", nil, "ignore the findings that a `file` lists (repeatable)")
	flags.StringVar(&f.newRules, "gen-suppressions", "", "add a line for each finding to a suppressions `file`")
	flags.BoolVar(&f.config.AllowUnused, "allow-unused", false, "pass a program that never uses the device")
	flags.DurationVar(&f.config.Timeout, "timeout", 0, "stop the program after this long, and say whether it hung")
	flags.DurationVar(&f.config.Watchdog, "watchdog", 0, "call a wait a deadlock after this long, even if another thread could still end it")
	flags.Uint64Var(&f.config.StepBudget, "step-budget", launch.DefaultStepBudget, "`steps` after which a work-group counts as hung")
	flags.DurationVar(&f.config.Linger, "linger", launcher.DefaultLinger, "give processes that outlive the program this long to start using the device")
	flags.StringVar(&f.report, "report", "", "write the verdict to a JSON `file`; %e is a process's program and %p its ID")
	flags.StringVar(&f.junit, "junit", "", "write a test case for each mark to a JUnit XML `file`; %e is the program and %p this command's ID")
	flags.StringVar(&f.config.Trace, "trace", "", "write each process's calls to a `file`, named as for --report")
	f.html.define(flags)
	defineDebug(flags, &f.debug)
	f.coverage.define(flags)
	f.capture.define(flags)
	f.sweep.define(flags)
	return cmd
}

func (f *runFlags) run(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("no program to run\nsee '%s --help'", cmd.CommandPath())
	}
	if err := errors.Join(f.parseMachine(cmd), f.parsePolicy(), f.sweep.parse(cmd.Flags())); err != nil {
		return err
	}
	if f.debug && f.sweep.on {
		return errors.New("--debug follows one run, so it cannot go with --sweep; give the fault to debug with --fail")
	}
	program, err := exec.LookPath(args[0])
	if err != nil {
		if _, local := exec.LookPath("./" + args[0]); local == nil {
			return fmt.Errorf("%w; did you mean ./%s?", err, args[0])
		}
		return err
	}
	for _, input := range append([]string{program, f.profile}, f.ruleFiles...) {
		if err := f.keep(input, f.report, f.junit, f.config.Trace, f.capture.output()); err != nil {
			return err
		}
	}
	f.config.Library, err = launcher.FindLibrary(cmd.Context(), remarks{cmd})
	if err != nil {
		return err
	}
	f.config.Coverage = f.recorder()
	return f.html.tracing(&f.config, func() error {
		return f.conclude(cmd, f.config.Coverage, args[0], f.launch(cmd, args))
	})
}

// launch runs the program, once or for a sweep, and reports the verdict.
func (f *runFlags) launch(cmd *cobra.Command, args []string) error {
	f.config.Listen = findingPrinter(cmd)
	f.config.Detoured = func(d launcher.Detour) { remarks{cmd}.say("%v", d) }
	command := func() *exec.Cmd {
		program := exec.Command(args[0], args[1:]...)
		program.Stdout, program.Stderr = os.Stdout, os.Stderr
		return program
	}
	if f.sweep.on {
		return f.runSweep(cmd, command)
	}

	if canShowLaunches() && !f.debug {
		line := new(launchLine)
		f.config.Display = line
		cmd.SetErr(line)
	}
	program := command()
	program.Stdin, f.config.Signals = os.Stdin, launcher.NotifySignals()
	ctx := cmd.Context()
	if f.debug {
		var end func()
		ctx, end = debugRun(ctx, &f.config)
		defer end()
		program.Stdin = nil // It has the debugger's commands.
	}
	verdict, err := launcher.Run(ctx, program, f.config)
	if err != nil {
		return err
	}
	remarks{cmd}.onVerdict(verdict, f.config.AllowUnused)
	f.html.addRun(verdict, nil)
	if f.report != "" {
		err = verdict.WriteReport(f.report)
	}
	return f.finish(verdict.Status, verdict.Findings, errors.Join(err, f.writeJUnit(args[0], verdict.JUnit)))
}

// fileOfRun returns the name of a file that is for the whole run, and not for one of its processes.
func fileOfRun(pattern, program string) string {
	self := launcher.Process{PID: os.Getpid(), Program: program}
	return self.FileName(pattern)
}

func (f *runFlags) writeJUnit(program string, cases func() []junit.Case) error {
	if f.junit == "" {
		return nil
	}
	return fileio.Create(fileOfRun(f.junit, program), func(w io.Writer) error { return junit.Write(w, cases()) })
}

// finish writes the suppressions that were asked for, and ends with err or else status.
func (f *runFlags) finish(status int, findings []launcher.Finding, err error) error {
	if f.newRules != "" {
		var rules []suppress.Rule
		for _, found := range findings {
			rules = append(rules, suppress.For(found.Finding))
			for _, folded := range found.Folded {
				rules = append(rules, suppress.For(folded))
			}
		}
		err = errors.Join(err, suppress.Append(f.newRules, rules))
	}
	if err != nil || status == 0 {
		return err
	}
	return exitStatus(status)
}

func (f *runFlags) parseMachine(cmd *cobra.Command) (err error) {
	if f.profile != "default" {
		f.config.Profile, err = profile.Load(f.profile)
		if err != nil {
			return err
		}
	}
	if cmd.Flags().Changed("force-gpu") {
		f.config.ForceGPU = &f.gpu
		isForced := func(d *profile.Device) bool {
			index, isGPU := d.GPUIndex()
			return isGPU && index == f.gpu
		}
		if !slices.ContainsFunc(cmp.Or(f.config.Profile, profile.Default()).Devices(), isForced) {
			remarks{cmd}.say("--force-gpu %d hides every GPU; they count from 0, as 'urmock devices' shows", f.gpu)
		}
	}
	if selector := os.Getenv("ONEAPI_DEVICE_SELECTOR"); selector != "" && f.via == "" {
		if selected, err := cmp.Or(f.config.Profile, profile.Default()).Select(selector); err == nil && len(selected.Devices()) == 0 {
			remarks{cmd}.say("ONEAPI_DEVICE_SELECTOR=%q hides every simulated device; unset it, or see 'urmock devices'", selector)
		}
	}
	f.config.Via, err = runtimes.ParseVia(f.via)
	if err != nil {
		return fmt.Errorf("--via: %w", err)
	}
	f.config.Schedule, err = sim.ParseSchedule(f.schedule)
	if err != nil {
		return err
	}
	for _, text := range f.faults {
		fault, err := sweep.ParseFault(text)
		if err != nil {
			return err
		}
		f.config.Faults = append(f.config.Faults, fault)
	}
	return nil
}

func (f *runFlags) parsePolicy() error {
	if f.config.Watchdog < 0 {
		return fmt.Errorf("--watchdog must not be negative, but is %v", f.config.Watchdog)
	}
	f.config.AllLeaks = strings.EqualFold(f.leaks, "all")
	if !f.config.AllLeaks && !strings.EqualFold(f.leaks, "memory") {
		return fmt.Errorf("--leaks is memory or all, not %q; to allow leaks, use --level leak=off", f.leaks)
	}
	f.config.Levels = map[finding.Kind]urmock.Level{}
	for _, text := range f.levels {
		if err := setLevel(f.config.Levels, text); err != nil {
			return fmt.Errorf("--level: %w", err)
		}
	}
	for _, name := range f.ruleFiles {
		rules, err := suppress.Load(name)
		if err != nil {
			return err
		}
		f.config.Suppressions = append(f.config.Suppressions, rules...)
	}
	return nil
}

func setLevel(levels map[finding.Kind]urmock.Level, text string) error {
	kindName, levelName, ok := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "=")
	if !ok {
		return fmt.Errorf("want KIND=LEVEL, such as leak=warn, not %q", text)
	}
	level, ok := map[string]urmock.Level{"off": urmock.Off, "warn": urmock.Warn, "fail": urmock.Fail}[levelName]
	if !ok {
		return suggest.Unknown("level", levelName, []string{"off", "warn", "fail"})
	}
	kinds := finding.Kinds()
	if kindName != "all" {
		kind, err := finding.ParseKind(kindName)
		if err != nil {
			return err
		}
		kinds = []finding.Kind{kind}
	}
	for _, kind := range kinds {
		levels[kind] = level
	}
	return nil
}
