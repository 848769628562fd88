package testutil

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urmock/urmock/internal/call/calllog"
	"github.com/urmock/urmock/ur"
)

// report tells t of the cases in order. Those that were never begun are nil.
func (s *sweeper) report(t TB, cases []*faultCase) {
	t.Helper()
	var groups [][]*faultCase
	groupOf := map[string]int{}
	begun := slices.DeleteFunc(slices.Clone(cases), func(c *faultCase) bool { return c == nil })
	reached := 0
	for _, c := range begun {
		if c.reached {
			reached++
		}
		if len(c.findings) == 0 {
			continue
		}
		key := c.signature()
		if _, known := groupOf[key]; !known {
			groupOf[key], groups = len(groups), append(groups, nil)
		}
		groups[groupOf[key]] = append(groups[groupOf[key]], c)
	}
	for _, report := range describeGroups(t, groups) {
		t.Errorf("\n%s", report)
	}
	if len(begun) < len(cases) {
		t.Errorf("urmock: %d faults were not tried, as a run is stuck", len(cases)-len(begun))
	}
	if reached == 0 && s.shard.Count == 0 && len(groups) == 0 {
		t.Errorf("urmock: no fault was injected: when run again, the body did not reach %v", cases[0].fault)
	}
	t.Logf("urmock: injected %d of %d faults", reached, len(cases))
}

// describeCases reports the first of some cases that went wrong alike, and names the rest.
func describeCases(t TB, cases []*faultCase) string {
	first := cases[0]
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n%s\nto rerun only this case:\n    %s",
		first.heading(), describe(first.findings), rerunCommand(t, faultFlag, first.fault.String()))
	if len(cases) > 1 {
		text.WriteString("\nthe same goes wrong with:")
	}
	text.WriteString(calllog.Listing(cases[1:], func(c *faultCase) string { return fmt.Sprintf("-%s=%v", faultFlag, c.fault) }))
	return text.String()
}

// fewPlaces is the number of places at which a body may swallow an error before that is taken
// to be deliberate.
const fewPlaces = 3

// describeGroups returns a report for each group of like cases, but only one for all
// the groups of an error that is swallowed at many places.
func describeGroups(t TB, groups [][]*faultCase) (reports []string) {
	swallowers := map[ur.Result][]*faultCase{}
	for _, group := range groups {
		if first := group[0]; first.onlySwallowed() {
			swallowers[first.fault.Err] = append(swallowers[first.fault.Err], first)
		}
	}
	for _, group := range groups {
		switch first, places := group[0], swallowers[group[0].fault.Err]; {
		case !first.onlySwallowed() || len(places) <= fewPlaces:
			reports = append(reports, describeCases(t, group))
		case first == places[0]:
			reports = append(reports, describeSwallowed(t, places))
		}
	}
	return reports
}

func (c *faultCase) onlySwallowed() bool {
	return len(c.findings) == 1 && c.findings[0].Kind == swallowedError
}

// describeSwallowed reports the places at which one error is swallowed, each on a line.
func describeSwallowed(t TB, places []*faultCase) string {
	first := places[0].fault
	var text strings.Builder
	fmt.Fprintf(&text, "urmock: %s: the body returned nil although a call failed with %v, at %d places; if that is right, pass testutil.TolerateError(%#v)",
		swallowedError, first.Err, len(places), first.Err)
	for _, c := range places {
		fmt.Fprintf(&text, "\n    -%s=%v", faultFlag, c.fault)
		if frames := c.site.Frames(); len(frames) > 0 {
			fmt.Fprintf(&text, " at %v", frames[0])
		}
	}
	fmt.Fprintf(&text, "\nto rerun only the first case:\n    %s", rerunCommand(t, faultFlag, first.String()))
	return text.String()
}
