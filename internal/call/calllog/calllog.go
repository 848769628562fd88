// Package calllog holds what the assertions of Go tests and of scenarios share: finding the
// calls between two marks, checking an order, and listing the calls that bear on a failure.
package calllog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/ur"
)

// Mark is a mark that was set, with the number of calls that were logged before it.
type Mark struct {
	Name  string
	Calls int
}

// Marks are the marks of a log, oldest first.
type Marks []Mark

// Span is the calls of a log from number Start up to, but not including, number End.
type Span struct{ Start, End int }

// Between narrows a span to the calls from the first mark called from, up to the next that is
// called to. An empty name leaves that end of the span as it is.
func (marks Marks) Between(span Span, from, to string) (Span, error) {
	marks = marks.within(span)
	if from != "" {
		i, err := marks.find(from, "")
		if err != nil {
			return Span{}, err
		}
		span.Start, marks = marks[i].Calls, marks[i+1:]
	}
	if to != "" {
		i, err := marks.find(to, from)
		if err != nil {
			return Span{}, err
		}
		span.End = marks[i].Calls
	}
	return span, nil
}

// During narrows a span to the calls from the first mark called name, up to the next of any name.
func (marks Marks) During(span Span, name string) (Span, error) {
	marks = marks.within(span)
	i, err := marks.find(name, "")
	if err != nil {
		return Span{}, err
	}
	span.Start = marks[i].Calls
	if i+1 < len(marks) {
		span.End = marks[i+1].Calls
	}
	return span, nil
}

func (marks Marks) within(span Span) Marks {
	return slices.DeleteFunc(slices.Clone(marks), func(m Mark) bool { return m.Calls < span.Start || m.Calls > span.End })
}

// find returns the index of the first mark called name. The marks are those that follow the one
// called after, if that is not empty.
func (marks Marks) find(name, after string) (int, error) {
	if i := slices.IndexFunc(marks, func(m Mark) bool { return m.Name == name }); i >= 0 {
		return i, nil
	}
	problem := fmt.Sprintf("the mark %q was not set", name)
	if after != "" {
		problem += fmt.Sprintf(" after %q", after)
	}
	named := slices.DeleteFunc(slices.Clone(marks), func(m Mark) bool { return m.Name == "" })
	if len(named) == 0 {
		return 0, fmt.Errorf("%s, nor was any other", problem)
	}
	return 0, fmt.Errorf("%s; these were:%s", problem, Listing(named, func(m Mark) string { return fmt.Sprintf("%q", m.Name) }))
}

// Ordered returns how many of the entry points in order were called in that order, with any
// calls in between. isTo reports whether a call was to an entry point.
func Ordered[Call any](calls []Call, order []ur.Function, isTo func(*Call, ur.Function) bool) (found int) {
	for i := 0; i < len(calls) && found < len(order); i++ {
		if isTo(&calls[i], order[found]) {
			found++
		}
	}
	return found
}

// Nearby lists the relevant calls or, if there are none, all of them. It starts a new line.
func Nearby[Call any](relevant, all []Call, show func(Call) string) string {
	switch {
	case len(relevant) > 0:
		return "\nThe relevant calls:" + Listing(relevant, show)
	case len(all) > 0:
		return "\nAll the calls:" + Listing(all, show)
	}
	return "\nThere were no calls."
}

// Listing puts each item on an indented line, and leaves out the middle of a long list.
func Listing[T any](items []T, show func(T) string) string {
	const atEachEnd = 10
	var text strings.Builder
	for i, item := range items {
		if i < atEachEnd || i >= len(items)-atEachEnd {
			text.WriteString("\n    " + show(item))
		} else if i == atEachEnd {
			fmt.Fprintf(&text, "\n    ... %d more ...", len(items)-2*atEachEnd)
		}
	}
	return text.String()
}
