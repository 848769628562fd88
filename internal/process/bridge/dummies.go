package bridge

import (
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
)

// dummies is how a process uses the dummy handles that the test's hooks hand it. The test
// keeps their reference counts, so either side may retain and release them.
type dummies struct {
	Describe      func(handles.Handle) (parent handles.Handle, payload []byte)
	AddReferences func(h handles.Handle, delta int) (count int, wasValid bool)
}

// lender lends the test's dummies to the table of a process.
type lender struct {
	table *handles.Table
	test  dummies
}

func (l lender) Lends(h handles.Handle) bool { return friend.Of(l.table).IsTestsDummy(h) }

func (l lender) Describe(h handles.Handle) (handles.Handle, []byte) { return l.test.Describe(h) }

func (l lender) AddReferences(h handles.Handle, delta int) (int, bool) {
	return l.test.AddReferences(h, delta)
}
