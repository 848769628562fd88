package testutil

import (
	"math"
	"slices"

	"github.com/urmock/urmock/internal/call/calllog"
)

// everyCall is the span of a whole log, however it grows.
var everyCall = calllog.Span{End: math.MaxInt}

func (s *Spy) logMark(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.marks = append(s.marks, calllog.Mark{Name: name, Calls: s.cleared + len(s.calls)})
}

// marksSoFar returns a part of the log itself, whose entries never change.
func (s *Spy) marksSoFar() calllog.Marks {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.marks
}

// CallsBetween returns the calls that [Assertions.Between] sees, or an error if one of the marks
// was not set.
func (s *Spy) CallsBetween(from, to string) ([]Call, error) {
	span, err := s.marksSoFar().Between(everyCall, from, to)
	return slices.Clone(s.within(span)), err
}

// Between returns assertions that see only the calls from the first time that the code under test
// set the mark from, up to the next time that it set the mark to. An empty name leaves that end
// open. It fails the test if one of the marks was not set. See [urmock.Mock.SetMark].
func (a Assertions) Between(from, to string) Assertions {
	a.t.Helper()
	return a.narrowed(a.spy.marksSoFar().Between(a.span, from, to))
}

// During is [Assertions.Between] from the named mark up to the next, whatever that is called.
func (a Assertions) During(name string) Assertions {
	a.t.Helper()
	return a.narrowed(a.spy.marksSoFar().During(a.span, name))
}

func (a Assertions) narrowed(span calllog.Span, err error) Assertions {
	a.t.Helper()
	if err != nil {
		a.fail("Cannot pick the calls: %v", err)
	}
	a.span = span
	return a
}
