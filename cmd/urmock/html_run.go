package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/urmock/urmock/internal/page"
	"github.com/urmock/urmock/internal/process/launcher"
	"github.com/urmock/urmock/trace"
)

// tracing calls run with a config that has each process traced, if the page needs that.
func (f *htmlFlag) tracing(config *launcher.Config, run func() error) (err error) {
	if !f.isWanted() || config.Trace != "" {
		return run()
	}
	f.scratch, err = os.MkdirTemp("", "urmock-html-")
	if err != nil {
		return fmt.Errorf("--html needs room for traces: %w", err)
	}
	defer os.RemoveAll(f.scratch) //nolint:errcheck // It is only a temporary folder.
	config.Trace = filepath.Join(strings.ReplaceAll(f.scratch, "%", "%%"), "%p.jsonl")
	return run()
}

// addRun adds a run and, for a sweep, the runs with faults. It takes the temporary traces out of the
// verdict, so that no report names them.
func (f *htmlFlag) addRun(clean *launcher.Verdict, faulty []launcher.SweepRun) {
	if !f.isWanted() {
		return
	}
	f.page = pageOfRun(clean, faulty, openTrace)
	if f.scratch != "" {
		for _, p := range clean.Processes {
			p.Trace = ""
		}
	}
}

// openTrace returns the records of a process, or nil if they cannot be read back, as from a pipe.
func openTrace(p *launcher.Process) trace.Records {
	if info, err := os.Stat(p.Trace); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil
	}
	return trace.Open(p.Trace)
}

func pageOfRun(clean *launcher.Verdict, faulty []launcher.SweepRun, open func(*launcher.Process) trace.Records) page.Page {
	results := []page.Result{resultOfRun("with no fault", clean, open)}
	for _, run := range faulty {
		result := page.Result{Name: "--fail " + run.Fault, Outcome: page.Passed, Summary: string(run.Outcome)}
		if run.Outcome.Fails() {
			result = resultOfRun(result.Name, run.Verdict, openTrace)
			result.Outcome, result.Log = page.Failed, run.Output
		}
		results = append(results, result)
	}
	return page.Page{Title: commandLine(clean.Command), Results: results}
}

func resultOfRun(name string, v *launcher.Verdict, open func(*launcher.Process) trace.Records) page.Result {
	result := page.Result{Name: name, Outcome: page.Passed, Remarks: remarksOn(v, v.Status == 0)}
	if v.Status != 0 {
		result.Outcome, result.Summary = page.Failed, v.Problem()
	}
	// A process that calls exec keeps its ID, so the findings go to the last with that ID.
	traces := map[int]*page.Trace{}
	for _, p := range v.Processes {
		if records := open(p); records != nil {
			traces[p.PID] = &page.Trace{Name: p.String(), Records: records}
			result.Traces = append(result.Traces, traces[p.PID])
		} else if p.Trace != "" {
			result.Remarks = append(result.Remarks, fmt.Sprintf("%s has no timeline, since its trace %s was not read", p, p.Trace))
		}
	}
	for _, found := range v.Findings {
		result.Findings = append(result.Findings, page.Finding{Finding: found.Finding, Warning: found.Warning, Mark: found.Mark, Trace: traces[found.PID]})
	}
	return result
}

// commandLine returns arguments as they would be typed into a shell.
func commandLine(args []string) string {
	plain, words := regexp.MustCompile(`^[\w@%+=:,./-]+$`), make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		if !plain.MatchString(arg) {
			words[i] = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
