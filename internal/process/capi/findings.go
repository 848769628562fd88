package capi

import (
	"errors"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/process/guest"
	"github.com/urmock/urmock/internal/report/misuse"
	"github.com/urmock/urmock/urmock"
)

// Test returns the test whose findings the mock sees: its own, or else the newest.
func (m *Mock) Test() (*guest.Test, error) {
	// A mock without a name may have been made around tests, as for a suite.
	if m.outerMark != nil {
		return m.test, nil
	}
	if t := m.api.process.CurrentTest(); t != nil {
		return t, nil
	}
	return nil, errors.New("no test is running")
}

// Findings returns the test's unclaimed findings so far.
func (m *Mock) Findings() ([]guest.Outcome, error) {
	t, err := m.Test()
	if err != nil {
		return nil, err
	}
	return t.Findings(), nil
}

// testAndKind is what the methods that take a kind of finding start with.
func (m *Mock) testAndKind(name string) (*guest.Test, finding.Kind, error) {
	kind, err := finding.ParseKind(name)
	if err != nil {
		return nil, "", err
	}
	t, err := m.Test()
	return t, kind, err
}

// Claim removes the findings of one kind so far and returns them.
func (m *Mock) Claim(kindName string) ([]guest.Outcome, error) {
	t, kind, err := m.testAndKind(kindName)
	if err != nil {
		return nil, err
	}
	return t.Claim(kind), nil
}

// Expect has the test claim a kind when it ends, and fail if there is none.
func (m *Mock) Expect(kindName string) error {
	t, kind, err := m.testAndKind(kindName)
	if err == nil {
		t.Expect(kind)
	}
	return err
}

// SetLevel sets what a kind of finding does in the test.
func (m *Mock) SetLevel(kindName, levelName string) error {
	t, kind, err := m.testAndKind(kindName)
	if err != nil {
		return err
	}
	index, err := choose("level", levelName, "fail", "warn", "off")
	if err == nil {
		t.SetLevel(kind, []urmock.Level{urmock.Fail, urmock.Warn, urmock.Off}[index])
	}
	return err
}

// SetLeaks sets which objects the test must release.
func (m *Mock) SetLeaks(which string) error {
	t, err := m.Test()
	if err != nil {
		return err
	}
	index, err := choose("choice of leaks", which, "memory", "all", "at-exit")
	if err == nil {
		t.SetLeaks([]guest.Leaks{guest.MemoryLeaks, guest.AllLeaks, guest.LeaksAtExit}[index])
	}
	return err
}

// Report adds a finding with the caller's stack.
func (m *Mock) Report(kindName, message string) error {
	kind, err := finding.ParseKind(kindName)
	if err == nil {
		p := m.api.process
		p.Report(finding.Finding{Kind: kind, Message: message, Notes: misuse.At(nil, "it was reported", p.Mock.Handles.Here())})
	}
	return err
}
