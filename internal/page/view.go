package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// view is a [Page] as its template needs it.
type view struct {
	Title   string
	Outcome Outcome
	// Headline gives the verdict's reasons, such as "2 findings, 1 warning".
	Headline string
	// Only is the page's one result. If there are several, Notable has those with something to
	// show, and Plain the rest.
	Only           *resultView
	Notable, Plain []*resultView
	Findings       []*findingView
	Timelines      []*timeline
	// First is the timeline that is shown when the page opens.
	First *timeline
	// Coverage is nil if there is none.
	Coverage *coverageView

	sources *sources
}

type resultView struct {
	Result

	Findings  []*findingView
	Timelines []*timeline
	// Open is set if it starts unfolded.
	Open bool
}

// unfolded is how many results or findings start unfolded, so that a long list can be skimmed.
const unfolded = 3

func newView(p *Page) (*view, error) {
	v := &view{Title: p.Title, sources: newSources(p.Coverage)}
	results := slices.Clone(p.Results)
	order := []Outcome{Failed, Unjudged, Passed, Skipped}
	slices.SortStableFunc(results, func(a, b Result) int { return slices.Index(order, a.Outcome) - slices.Index(order, b.Outcome) })
	for _, r := range results {
		shown, err := v.addResult(r, len(results) == 1)
		switch {
		case err != nil:
			return nil, err
		case len(results) == 1:
			v.Only = shown
		case r.Outcome == Failed || len(r.Findings)+len(r.Remarks) > 0:
			shown.Open = len(v.Notable) < unfolded
			v.Notable = append(v.Notable, shown)
		default:
			v.Plain = append(v.Plain, shown)
		}
		if v.First == nil && len(shown.Timelines) > 0 {
			v.First = shown.mainTimeline()
		}
	}
	v.Outcome, v.Headline = verdict(results)
	if p.Failure != "" {
		v.Outcome, v.Headline = Failed, p.Failure
	}
	v.Coverage = newCoverageView(p.Coverage, v.sources, v.Findings)
	return v, nil
}

func (v *view) addResult(r Result, alone bool) (*resultView, error) {
	shown := &resultView{Result: r}
	byTrace := map[*Trace][]*findingView{}
	for i, f := range r.Findings {
		found := newFindingView(f, len(v.Findings)+1, v.sources)
		found.Open, v.Findings = i < unfolded, append(v.Findings, found)
		if f.Trace != nil && len(r.Traces) > 1 {
			found.Process = f.Trace.Name
		}
		shown.Findings, byTrace[f.Trace] = append(shown.Findings, found), append(byTrace[f.Trace], found)
	}
	for _, source := range r.Traces {
		t, err := newTimeline(source, len(v.Timelines), byTrace[source])
		if err != nil {
			return nil, err
		}
		if t.Calls+t.Commands == 0 {
			continue
		}
		switch {
		case !alone && len(r.Traces) == 1:
			t.Name = r.Name
		case !alone:
			t.Name = r.Name + ": " + t.Name
		}
		shown.Timelines, v.Timelines = append(shown.Timelines, t), append(v.Timelines, t)
	}
	return shown, nil
}

// mainTimeline returns the timeline of the first finding that has one, or else the busiest.
func (r *resultView) mainTimeline() *timeline {
	for _, f := range r.Findings {
		if f.Timeline != nil {
			return f.Timeline
		}
	}
	return slices.MaxFunc(r.Timelines, func(a, b *timeline) int { return a.Commands - b.Commands })
}

// verdict sums up results that are sorted with the worst first.
func verdict(results []Result) (Outcome, string) {
	if len(results) == 0 {
		return Skipped, "Nothing was run"
	}
	if len(results) == 1 {
		return results[0].Outcome, headline(results[0])
	}
	var parts []string
	for rest := results; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(r Result) bool { return r.Outcome != rest[0].Outcome })
		if n < 0 {
			n = len(rest)
		}
		parts, rest = append(parts, fmt.Sprintf("%d %s", n, rest[0].Outcome)), rest[n:]
	}
	return results[0].Outcome, strings.Join(parts, ", ")
}

// Headline says why the result is what it is.
func (r *resultView) Headline() string { return headline(r.Result) }

func headline(r Result) string {
	failures := r.Failures()
	var parts []string
	if r.Summary != "" {
		parts = append(parts, r.Summary)
	}
	if failures > 0 {
		parts = append(parts, count(failures, "finding"))
	}
	if warnings := len(r.Findings) - failures; warnings > 0 {
		parts = append(parts, count(warnings, "warning"))
	}
	return cmp.Or(strings.Join(parts, ", "), "No findings")
}
