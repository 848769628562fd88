package testutil

import (
	"testing"

	"github.com/stretchr/testify/suite"

	"github.com/urmock/urmock/urmock"
)

// Suite is a testify suite with a fresh mock for each test. Embed it in place of
// [suite.Suite]. It needs none of the set-up and tear-down methods, so they are
// yours to write.
type Suite struct {
	suite.Suite
	// Options set up each mock.
	Options []urmock.Option

	spy *Spy
	// owner is the test that spy belongs to.
	owner *testing.T
	// subtests counts the calls to Run that are in progress.
	subtests int
}

// Mock returns the mock of the current test, which its subtests share. It is
// checked for leaks after TearDownTest.
func (s *Suite) Mock() *Spy {
	if s.subtests == 0 && s.owner != s.T() {
		s.T().Helper()
		s.spy, s.owner = New(s.T(), s.Options...), s.T()
	}
	return s.spy
}

// Run runs a subtest, as [suite.Suite.Run] does.
func (s *Suite) Run(name string, subtest func()) bool {
	s.Mock()
	s.subtests++
	defer func() { s.subtests-- }()
	return s.Suite.Run(name, subtest)
}

// AssertMock returns [Spy.Assert] for the current test.
func (s *Suite) AssertMock(msgAndArgs ...any) Assertions {
	return s.Mock().Assert(s.T(), msgAndArgs...)
}

// RequireMock returns [Spy.Require] for the current test.
func (s *Suite) RequireMock(msgAndArgs ...any) Assertions {
	return s.Mock().Require(s.T(), msgAndArgs...)
}
