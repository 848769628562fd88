package main

import (
	"cmp"
	"slices"

	"github.com/spf13/pflag"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/page"
	"github.com/urmock/urmock/scenario"
)

// htmlFlag is --html, with the page that a command gathers for it.
type htmlFlag struct {
	file string
	page page.Page
	// scratch is the folder of the traces that are made only for the page, if there are any.
	scratch string
	// recorders has one for each scenario, by its path.
	recorders map[string]*page.Recorder
}

func (f *htmlFlag) define(flags *pflag.FlagSet) {
	flags.StringVar(&f.file, "html", "", "write the run to a `file` as one page, with its findings and coverage; see docs/html.md")
}

func (f *htmlFlag) isWanted() bool { return f.file != "" }

// finish is the part of [inspection.conclude] that writes the page.
func (f *htmlFlag) finish(profile *coverage.Profile, program string, result error) error {
	if result != nil && !slices.ContainsFunc(f.page.Results, func(r page.Result) bool { return r.Outcome == page.Failed }) {
		f.page.Failure = "Coverage is below the minimum"
	}
	f.page.Coverage = profile
	return cmp.Or(f.page.WriteFile(fileOfRun(f.file, program)), result)
}

// addLaunch adds the outcome of "urmock kernel". A captured launch may differ from its first run.
func (f *htmlFlag) addLaunch(path string, findings []finding.Finding, differs bool, remarks ...string) {
	result := page.Result{Name: path, Outcome: page.Passed, Remarks: remarks}
	if differs {
		result.Outcome, result.Summary = page.Failed, "The launch differs from its capture"
	}
	for _, found := range findings {
		result.Outcome, result.Findings = page.Failed, append(result.Findings, page.Finding{Finding: found})
	}
	f.page.Title, f.page.Results = path, []page.Result{result}
}

// optionsFor returns the options that also record a scenario.
func (f *htmlFlag) optionsFor(s scenario.Scenario, options scenario.Options) scenario.Options {
	if f.isWanted() {
		options.Mock = append(slices.Clip(options.Mock), f.recorders[s.Path].Option())
	}
	return options
}

// expectScenarios prepares for the scenarios of "urmock test".
func (f *htmlFlag) expectScenarios(paths []string, scenarios []scenario.Scenario) {
	if f.isWanted() {
		f.page.Title, f.recorders = commandLine(append([]string{"urmock", "test"}, paths...)), map[string]*page.Recorder{}
		for _, s := range scenarios {
			f.recorders[s.Path] = new(page.Recorder)
		}
	}
}

// addScenario adds the outcome of a scenario that has ended.
func (f *htmlFlag) addScenario(r scenario.Result) {
	if !f.isWanted() {
		return
	}
	outcomes := map[scenario.Outcome]page.Outcome{scenario.Passed: page.Passed, scenario.Failed: page.Failed, scenario.Skipped: page.Skipped}
	result := page.Result{Name: r.Name, Outcome: outcomes[r.Outcome], Log: r.Log, Remarks: slices.Clone(r.Warnings)}
	f.recorders[r.Path].Finish(&result)
	if !r.Finished {
		result.DropLeaks()
	}
	if !r.Finished || result.Failures() == 0 {
		result.Summary = r.Message
	}
	f.page.Results = append(f.page.Results, result)
}
