package capi

import (
	"errors"
	"slices"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/process/guest"
	"github.com/urmock/urmock/internal/support/watchdog"
	"github.com/urmock/urmock/sim"
)

// Mock is a view of the process's mock that owns what is added through it.
type Mock struct {
	api *API
	id  ID
	// test is nil if the mock shares the findings of a test around it.
	test *guest.Test
	// outerMark is the mark to put back, if the mock has set one.
	outerMark *string

	// The API's mu guards the rest.
	items []*Item
	// closures has the C functions that may still run.
	closures []*closure
	// countsAtStart has the counts that are not zero, by entry point.
	countsAtStart []startCount
}

// Item is something that a mock takes away when it ends.
type Item struct {
	mock *Mock
	id   ID
	// undo may be called more than once.
	undo func()
	// remark, unless nil, returns any warning about the item, once that has been undone.
	remark func() []guest.Outcome

	// At most one of these is set.
	gate      *callbacks.Gate
	hold      *sim.Hold
	recording *recording
}

// Begin starts a mock. One without a name is a test only if there is no other.
func (a *API) Begin(name *string) ID {
	m := &Mock{api: a, test: a.process.TakeEarlyTest()}
	if m.test == nil {
		m.countsAtStart = a.counts()
		if name != nil || a.process.CurrentTest() == nil {
			m.test = a.process.BeginTest()
		}
	}
	if name != nil {
		m.outerMark = new(a.host.Mark())
		a.changeMark(*name)
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	m.id = a.nextID()
	a.mocks[m.id] = m
	return m.id
}

// changeMark leaves a mark alone that is set already, so that tests of one name, such as the
// phases of a Python test, make one checkpoint.
func (a *API) changeMark(name string) {
	if name != a.host.Mark() {
		a.host.SetMark(name)
	}
}

// add makes an item the mock's. If another thread has just ended the mock, it undoes the item.
func (m *Mock) add(item *Item) ID {
	a := m.api
	a.mu.Lock()
	alive := a.mocks[m.id] != nil
	if alive {
		item.mock, item.id = m, a.nextID()
		a.items[item.id], m.items = item, append(m.items, item)
	}
	a.mu.Unlock()
	if !alive {
		item.undo()
	}
	return item.id
}

// Remove undoes an item. A gate, hold or recording can still be asked about afterwards.
func (i *Item) Remove() {
	i.undo()
	if i.gate != nil || i.hold != nil || i.recording != nil {
		return
	}
	a := i.mock.api
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.items, i.id)
	i.mock.items = slices.DeleteFunc(i.mock.items, func(other *Item) bool { return other == i })
}

// End ends the mock, and returns what its test framework is to be told.
func (m *Mock) End() ([]guest.Outcome, error) {
	items, closures, err := m.withdraw()
	if err != nil {
		return nil, err
	}
	var remarks []guest.Outcome
	for _, item := range slices.Backward(items) {
		item.undo()
		if item.remark != nil {
			remarks = append(item.remark(), remarks...)
		}
	}
	if !awaitClosures(closures) {
		m.api.process.Mock.Report(finding.Finding{Kind: finding.Deadlock, Message: "a hook had not returned when its mock ended"})
	}
	var outcomes []guest.Outcome
	if m.test != nil {
		outcomes = m.test.End()
	}
	if m.outerMark != nil {
		m.api.changeMark(*m.outerMark)
	}
	return append(outcomes, remarks...), nil
}

// warning returns a remark that fails nothing, on what was done at site.
func (m *Mock) warning(message, what string, site handles.Site) []guest.Outcome {
	remark := m.api.process.Remark(message, what, site)
	remark.Warning = true
	return []guest.Outcome{remark}
}

// withdraw makes the IDs of the mock and its items unknown.
func (m *Mock) withdraw() (items []*Item, closures []*closure, err error) {
	a := m.api
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case m.id == processID:
		return nil, nil, errors.New("URMOCK_PROCESS cannot be ended")
	case a.mocks[m.id] == nil:
		return nil, nil, errMockEnded
	}
	delete(a.mocks, m.id)
	for _, item := range m.items {
		delete(a.items, item.id)
	}
	items, closures, m.items, m.closures = m.items, m.closures, nil, nil
	return items, closures, nil
}

// awaitClosures waits until none can run, and reports false if the watchdog fired first.
func awaitClosures(closures []*closure) bool {
	closures = slices.DeleteFunc(closures, (*closure).isGone)
	if len(closures) == 0 {
		return true
	}
	timer := watchdog.Start(0)
	defer timer.Stop()
	for _, c := range closures {
		select {
		case <-c.gone:
		case <-timer.C:
			return false
		}
	}
	return true
}
