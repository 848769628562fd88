package testutil

import (
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/call/calllog"
	"github.com/urmock/urmock/ur"
)

// AssertT is the part of [testing.TB] that assertions use.
type AssertT interface {
	assert.TestingT
	Helper()
}

// RequireT is an [AssertT] that can end its test.
type RequireT interface {
	AssertT
	FailNow()
}

// Assertions checks a [Spy]. Each method reports whether its check passed, and
// shows the calls that bear on a failure. Calls that failed count as calls.
type Assertions struct {
	spy        *Spy
	t          AssertT
	failNow    func()
	since      Mark
	span       calllog.Span
	msgAndArgs []any
}

// Assert returns assertions that fail t and go on, as those of package assert do.
// A failure shows msgAndArgs too.
func (s *Spy) Assert(t AssertT, msgAndArgs ...any) Assertions {
	return Assertions{spy: s, t: t, failNow: func() {}, span: everyCall, msgAndArgs: msgAndArgs}
}

// Require returns assertions that end the test, as those of package require do.
func (s *Spy) Require(t RequireT, msgAndArgs ...any) Assertions {
	return Assertions{spy: s, t: t, failNow: t.FailNow, span: everyCall, msgAndArgs: msgAndArgs}
}

// Since returns assertions that see only the calls, and the leaks, since mark.
func (a Assertions) Since(mark Mark) Assertions {
	a.since, a.span = mark, mark.span()
	return a
}

func (a Assertions) fail(format string, args ...any) bool {
	a.t.Helper()
	assert.Fail(a.t, fmt.Sprintf(format, args...), a.msgAndArgs...)
	a.failNow()
	return false
}

// Called asserts that f was called with parameters that satisfy every matcher.
func (a Assertions) Called(f ur.Function, matchers ...Matcher) bool {
	a.t.Helper()
	return a.count(f, matchers, "at least 1", func(n int) bool { return n > 0 })
}

// NotCalled is the opposite of [Assertions.Called].
func (a Assertions) NotCalled(f ur.Function, matchers ...Matcher) bool {
	a.t.Helper()
	return a.Times(0, f, matchers...)
}

// Times asserts that exactly n calls to f had parameters that satisfy every matcher.
func (a Assertions) Times(n int, f ur.Function, matchers ...Matcher) bool {
	a.t.Helper()
	return a.count(f, matchers, fmt.Sprint(n), func(got int) bool { return got == n })
}

func (a Assertions) count(f ur.Function, matchers []Matcher, want string, accept func(int) bool) bool {
	a.t.Helper()
	wanted := []string{f.String()}
	for _, m := range matchers {
		if err := checkFit(m, f); err != nil {
			return a.fail("%v", err)
		}
		wanted = append(wanted, m.String())
	}
	matches := func(c *Call) bool {
		return c.function == f && !slices.ContainsFunc(matchers, func(m Matcher) bool { return !m.Matches(c.Params) })
	}
	got := len(a.calls(matches))
	if accept(got) {
		return true
	}
	if got == 0 {
		matches = toAnyOf([]ur.Function{f})
	}
	return a.fail("Calls to %s: want %s, got %d.%s", strings.Join(wanted, " that "), want, got, a.show(a.calls(matches)))
}

// InOrder asserts that the entry points were called in this order, with any other
// calls in between.
func (a Assertions) InOrder(functions ...ur.Function) bool {
	a.t.Helper()
	found := calllog.Ordered(a.spy.withImplied(a.span), functions, func(c **Call, f ur.Function) bool { return (*c).function == f })
	return found == len(functions) ||
		a.fail("Want the order %v, but found no %v after %v.%s", functions, functions[found], functions[:found], a.show(a.calls(toAnyOf(functions))))
}

func (a Assertions) calls(keep func(*Call) bool) []Call { return a.spy.filter(a.span, keep) }

// show lists the relevant calls or, if there are none, all of them.
func (a Assertions) show(relevant []Call) string {
	return calllog.Nearby(relevant, a.spy.within(a.span), func(c Call) string {
		frames := c.site.Frames()
		return c.String() + indented(frames[:min(1, len(frames))])
	})
}
