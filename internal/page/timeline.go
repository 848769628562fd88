package page

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/call/calljson"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
)

// maxRecords is how many calls, marks and commands a timeline holds.
const maxRecords = 2_000_000

// timeline is one trace, ready for the page.
type timeline struct {
	// Index is its place among the page's timelines.
	Index           int
	Name            string
	Calls, Commands int
	// Notice says what is missing from it, if anything is.
	Notice string
	Data   packed

	findings []*findingView
}

// item is a call, a mark or a command.
type item struct {
	*trace.Record

	start, end uint64
	// enqueued has a call's commands.
	enqueued []*trace.Command
}

func newTimeline(source *Trace, index int, findings []*findingView) (*timeline, error) {
	t := &timeline{Index: index, Name: source.Name, findings: findings}
	records, err := t.read(source.Records)
	if err != nil || t.Calls+t.Commands == 0 {
		return t, err
	}
	items := make([]item, 0, len(records))
	calls := trace.PlaceCalls(records)
	for _, r := range records {
		if r.Command != nil {
			items = append(items, item{Record: r, start: r.Command.Start, end: r.Command.End})
		} else {
			items, calls = append(items, item{r, calls[0].Start, calls[0].End, calls[0].Enqueued}), calls[1:]
		}
	}
	// Of those that start together, the ones that take no time come first.
	slices.SortFunc(items, func(a, b item) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(min(a.end-a.start, 1), min(b.end-b.start, 1)), a.Line-b.Line)
	})
	places := map[uint64]int{}
	for i, it := range items {
		if it.Command != nil {
			places[it.Command.ID] = i
		}
	}
	if len(places) < t.Commands {
		t.Notice = "Several processes share this timeline, each with its own clock and numbers, so nothing is linked to their commands."
		clear(places)
	}
	uses := usesOf(findings, items)
	for _, f := range findings {
		f.Timeline, f.Links = t, links(&f.Finding.Finding, items, places, uses)
		f.Traced = slices.DeleteFunc(slices.Clone(f.Objects), func(object string) bool { return uses[object] == nil })
	}
	t.Data, err = pack(items, places, findings)
	return t, err
}

// read returns the calls, marks and commands up to the limit, and beyond it the findings' commands.
func (t *timeline) read(all trace.Records) (records []*trace.Record, _ error) {
	involved := map[uint64]bool{}
	for _, f := range t.findings {
		for _, id := range f.Commands {
			involved[id] = true
		}
	}
	for r, err := range (trace.Filter{Kinds: []trace.Kind{trace.KindCall, trace.KindMark, trace.KindCommand}}).Apply(all) {
		if errors.Is(err, trace.ErrTruncated) {
			t.Notice = cmp.Or(t.Notice, "The trace was cut short, as by a crash. Commands that had yet to run are missing.")
			break
		} else if err != nil {
			return nil, err
		}
		if len(records) >= maxRecords {
			t.Notice = cmp.Or(t.Notice, fmt.Sprintf("Only the first %s are shown, and the commands of findings.", count(maxRecords, "record")))
			if len(involved) == 0 {
				break
			}
			if r.Command == nil || !involved[r.Command.ID] {
				continue
			}
		}
		records = append(records, r)
		if r.Command != nil {
			t.Commands++
			delete(involved, r.Command.ID)
		} else if r.Kind == trace.KindCall {
			t.Calls++
		}
	}
	return records, nil
}

// usesOf returns the items that name each of the findings' objects, in one pass however many there are.
func usesOf(findings []*findingView, items []item) map[string][]int {
	uses := map[string][]int{}
	for _, f := range findings {
		for _, object := range f.Objects {
			uses[object] = nil
		}
	}
	for i := 0; i < len(items) && len(uses) > 0; i++ {
		for object := range calljson.Objects(items[i].JSON) {
			if earlier, wanted := uses[object]; wanted {
				uses[object] = append(earlier, i)
			}
		}
	}
	return uses
}

// links returns the links to a finding's commands or, if it names none, to the call that it is about.
func links(f *finding.Finding, items []item, places map[uint64]int, uses map[string][]int) (all []link) {
	for _, id := range f.Commands {
		if i, ran := places[id]; ran {
			all = append(all, link{i, fmt.Sprintf("%s on %s", displayName(items[i].Record), items[i].Command.Queue)})
		}
	}
	if len(f.Commands) == 0 && len(f.Objects) > 0 {
		for _, i := range uses[f.Objects[0]] {
			if isAbout(f, items[i].Record) {
				return []link{{i, displayName(items[i].Record)}}
			}
		}
	}
	return all
}

// isAbout takes a record that names a finding's object. It reports whether that is a call which was
// refused for using the object or, for a leak, any call.
func isAbout(f *finding.Finding, r *trace.Record) bool {
	return r.Kind == trace.KindCall && (f.Kind == finding.Leak || r.Result != ur.Success && r.Function.String() == f.EntryPoint)
}

// rawName returns a kernel's symbol, a mark, an entry point or a kind of command.
func rawName(r *trace.Record) string {
	switch {
	case r.Kind == trace.KindMark:
		return r.Mark
	case r.Kind == trace.KindCall:
		return r.Function.String()
	case r.Command.Kernel != "":
		return r.Command.Kernel
	}
	kind, _ := r.Command.Kind.MarshalText() // It cannot fail.
	return string(kind)
}

func displayName(r *trace.Record) string {
	if r.Command != nil && r.Command.Kernel != "" {
		return kernelname.Short(r.Command.Kernel)
	}
	return rawName(r)
}
