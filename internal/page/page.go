// Package page writes the outcome of a run as one HTML file that needs no network.
//
// The verdict, the findings and the source are plain HTML, which html/template keeps as text. Each
// timeline is compressed data that the page's script draws. The page's own policy lets nothing load
// or run but that script. docs/html.md describes what users see.
package page

import (
	"bufio"
	"io"
	"slices"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/support/fileio"
	"github.com/urmock/urmock/trace"
)

// Page is all that a page shows.
type Page struct {
	// Title says what was run, such as a command line or the name of a test.
	Title string
	// Results has one entry, or one for each scenario.
	Results []Result
	// Failure, unless empty, says what failed the whole although no result failed.
	Failure string
	// Coverage is that of all results together. It may be nil.
	Coverage *coverage.Profile
}

// Outcome is how a run ended.
type Outcome string

// The outcomes.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped"
	// Unjudged is for a trace that comes with no report.
	Unjudged Outcome = "unjudged"
)

// Result is what came of one run, test or scenario.
type Result struct {
	Name    string
	Outcome Outcome
	// Summary says in one line what failed it, if that was no finding, or why it was skipped.
	Summary string
	// Remarks are what else the user should know, and Log is output to show as it is.
	Remarks  []string
	Log      string
	Findings []Finding
	// Traces has one for each process that used the device.
	Traces []*Trace
}

// Failures counts the findings that are not warnings.
func (r *Result) Failures() (n int) {
	for _, f := range r.Findings {
		if !f.Warning {
			n++
		}
	}
	return n
}

// DropLeaks is for a run that ended early, and so had no chance to release anything.
func (r *Result) DropLeaks() {
	r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool { return f.Kind == finding.Leak })
}

// Finding is a finding with its place in a run.
type Finding struct { //nolint:errname // It is a report, as the type that it embeds is.
	finding.Finding

	// Warning is set if it does not fail the run.
	Warning bool
	// Mark is the mark that it was made under, if any.
	Mark string
	// Trace has its commands. It may be nil.
	Trace *Trace
}

// Trace is the calls and commands of one process.
type Trace struct {
	Name string
	// Records are read once, when the page is written.
	Records trace.Records
}

// Write writes the page. If a trace cannot be read, it writes nothing. A truncated one is no
// error, as the page says so.
func (p *Page) Write(w io.Writer) error {
	v, err := newView(p)
	if err != nil {
		return err
	}
	return v.write(w)
}

// WriteFile is [Page.Write] for a file, whose folder it makes if need be.
func (p *Page) WriteFile(name string) error {
	v, err := newView(p)
	if err != nil {
		return err
	}
	return fileio.Create(name, v.write)
}

func (v *view) write(w io.Writer) error {
	out := bufio.NewWriter(w)
	if err := layout().Execute(out, v); err != nil {
		return err
	}
	return out.Flush()
}
