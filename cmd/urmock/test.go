package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/urmock/urmock/internal/call/sweep"
	"github.com/urmock/urmock/internal/support/fileio"
	"github.com/urmock/urmock/scenario"
	"github.com/urmock/urmock/urmock"
)

type testFlags struct {
	inspection

	options              scenario.Options
	filter, shard, junit string
	parallel             int
	verbose              bool
}

func newTestCommand() *cobra.Command {
	var f testFlags
	cmd := &cobra.Command{
		Use:   "test [flags] PATH...",
		Short: "Run scenario scripts",
		Long:  "Run scenario scripts. A path is a script, or a folder to search for files that end in .txtar.\nSee docs/scenarios.md.",
		Example: `  urmock test scenarios
  urmock test --run interop -v scenarios
  urmock test --shard 2/4 --junit report.xml scenarios`,
		Args: cobra.MinimumNArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&f.filter, "run", "", "run only the scenarios whose names match `REGEXP`")
	flags.StringVar(&f.shard, "shard", "", "run only part `I/N` of the scenarios")
	flags.StringVar(&f.junit, "junit", "", "write the results to `FILE` as JUnit XML")
	flags.IntVarP(&f.parallel, "parallel", "p", runtime.GOMAXPROCS(0), "how many scenarios run at once")
	flags.DurationVar(&f.options.Timeout, "timeout", scenario.DefaultTimeout, "how long each scenario may take")
	flags.BoolVar(&f.options.Update, "update", false, "rewrite expected output that differs")
	flags.BoolVar(&f.options.Strict, "strict", false, "fail a scenario that has a rule, answer or hold which did nothing")
	flags.BoolVarP(&f.verbose, "verbose", "v", false, "list the scenarios that pass too")
	f.html.define(flags)
	f.coverage.define(flags)
	return cmd
}

func (f *testFlags) run(cmd *cobra.Command, paths []string) error {
	if f.parallel < 1 || f.options.Timeout <= 0 {
		return errors.New("--parallel and --timeout must be above zero")
	}
	scenarios, err := f.choose(paths)
	if err != nil {
		return err
	}
	for _, s := range scenarios {
		if err := f.keep(s.Path, f.junit); err != nil {
			return err
		}
	}
	recorder := f.recorder()
	f.options.Mock = append(f.options.Mock, urmock.WithCoverage(recorder))
	f.html.expectScenarios(paths, scenarios)
	return f.conclude(cmd, recorder, paths[0], f.runAll(cmd, scenarios))
}

// runAll runs the scenarios, and reports each as it ends.
func (f *testFlags) runAll(cmd *cobra.Command, scenarios []scenario.Scenario) error {
	start := time.Now()
	bar := newProgressBar(len(scenarios), "testing")
	var results []scenario.Result
	counts := map[scenario.Outcome]int{}
	for _, pending := range f.start(cmd.Context(), scenarios) {
		result := <-pending
		results = append(results, result)
		counts[result.Outcome]++
		f.html.addScenario(result)
		if text := f.describe(result) + describeWarnings(result); text != "" {
			bar.clear()
			if _, err := fmt.Fprint(cmd.OutOrStdout(), text); err != nil {
				return err
			}
		}
		bar.set(len(results))
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "%d passed, %d failed, %d skipped in %v\n",
		counts[scenario.Passed], counts[scenario.Failed], counts[scenario.Skipped], time.Since(start).Round(time.Millisecond))
	err = errors.Join(err, f.writeJUnit(results))
	if err == nil && counts[scenario.Failed] > 0 {
		return statusFailed
	}
	return err
}

// choose finds the scenarios. A shard may come out empty, but a filter may not.
func (f *testFlags) choose(paths []string) ([]scenario.Scenario, error) {
	var shard sweep.Shard
	filter, err := regexp.Compile(f.filter)
	if err == nil && f.shard != "" {
		shard, err = sweep.ParseShard(f.shard)
	}
	if err != nil {
		return nil, err
	}
	found, err := scenario.Find(paths...)
	if err != nil {
		return nil, err
	}
	found = slices.DeleteFunc(found, func(s scenario.Scenario) bool { return !filter.MatchString(s.Name) })
	if len(found) == 0 {
		return nil, fmt.Errorf("no scenario's name matches %q", f.filter)
	}
	var chosen []scenario.Scenario
	for i, s := range found {
		if shard.Has(i) {
			chosen = append(chosen, s)
		}
	}
	return chosen, nil
}

// start runs the scenarios in the background. Each has its own channel, so that
// they are reported in order whichever ends first.
func (f *testFlags) start(ctx context.Context, scenarios []scenario.Scenario) []chan scenario.Result {
	pending := make([]chan scenario.Result, len(scenarios))
	for i := range pending {
		pending[i] = make(chan scenario.Result, 1)
	}
	go func() {
		var jobs errgroup.Group
		jobs.SetLimit(f.parallel)
		for i, s := range scenarios {
			jobs.Go(func() error {
				pending[i] <- f.html.optionsFor(s, f.options).Run(ctx, s)
				return nil
			})
		}
	}()
	return pending
}

func (f *testFlags) describe(r scenario.Result) string {
	switch {
	case r.Outcome == scenario.Failed:
		return fmt.Sprintf("FAIL %s\n    %s\n", r.Name, strings.ReplaceAll(strings.TrimSpace(r.Log), "\n", "\n    "))
	case r.Outcome == scenario.Skipped:
		return fmt.Sprintf("skip %s: %s\n", r.Name, r.Message)
	case f.verbose:
		return fmt.Sprintf("ok   %s\n", r.Name)
	}
	return ""
}

func describeWarnings(r scenario.Result) string {
	var text strings.Builder
	for _, warning := range r.Warnings {
		fmt.Fprintf(&text, "warn %s: %s\n", r.Name, warning)
	}
	return text.String()
}

func (f *testFlags) writeJUnit(results []scenario.Result) error {
	if f.junit == "" {
		return nil
	}
	return fileio.Create(f.junit, func(w io.Writer) error { return scenario.WriteJUnit(w, results) })
}
