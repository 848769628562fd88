package scenario_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/scenario"
)

// logOf runs a script that must fail, and returns its log with short paths.
func logOf(t *testing.T, script string) string {
	t.Helper()
	result := run(t, scenario.Options{}, script)
	assert.Equal(t, scenario.Failed, result.Outcome, script)
	return strings.ReplaceAll(result.Log, result.Path, "s.txtar")
}

func TestAFindingShowsTheScriptsLines(t *testing.T) {
	t.Parallel()
	log := logOf(t, `# A comment and a blank line count.

urContextCreate gpu -> ctx
urUSMHostAlloc ctx size=8 -> data
urUSMFree ctx data
! urUSMFree ctx data
! finding double-free 'some other'
`)
	assert.Contains(t, log, `
    it was called at
        s.txtar:6 (urUSMFree)
    usm#1 was made at
        s.txtar:4 (urUSMHostAlloc)
    usm#1 was freed at
        s.txtar:5 (urUSMFree)
`)
	assert.Contains(t, log, "context#1 was never released\n    context#1 was made at\n        s.txtar:3 (urContextCreate)\n")
}

func TestAFailedCheckOfCallsListsThoseNearby(t *testing.T) {
	t.Parallel()
	const (
		calls  = "backend dummy\ndummy queue q\nurQueueFlush q\nmark here\nurQueueFinish q\n"
		flush  = "\n    urQueueFlush(Queue: queue#1)\n        s.txtar:3 (urQueueFlush)"
		finish = "\n    urQueueFinish(Queue: queue#1)\n        s.txtar:5 (urQueueFinish)"
	)
	for check, want := range map[string]string{
		"called urUSMFree":                        "want a call, got none\nAll the calls:" + flush + finish,
		"called urQueueFlush where queue=null":    "want a call, got none\nThe relevant calls:" + flush,
		"called urQueueFlush queue=null":          `conditions follow "where"`,
		"called urQueueFinish 2":                  "want 2 calls, got 1\nThe relevant calls:" + finish,
		"called --from here urQueueFlush":         "want a call, got none\nAll the calls:" + finish,
		"mark\ncalled urQueueFlush":               "There were no calls.",
		"order urQueueFinish urQueueFlush":        "found no urQueueFlush after [urQueueFinish]\nThe relevant calls:" + flush + finish,
		"! order urQueueFlush urQueueFinish":      "want another order",
		"! order urQueueFlush urQueueFinnish":     `did you mean "urQueueFinish"`,
		"! called --during there urQueueFlush":    "the mark \"there\" was not set; these were:\n    \"here\"",
		"called --during a --to b urQueueFlush":   "does not go with",
		"continue":                                "no program is held",
		"run --leaks none true":                   "--leaks is memory or all",
		"called --since here urQueueFlush":        "not defined: -since",
		"order --from here urQueueFinish":         "at least two",
		"! run --until here true":                 "does not go with --until",
		"continue here":                           "write --until here",
		"called --to here":                        "want an entry point",
		"reset\ncalled --from here urQueueFinish": "nor was any other",
	} {
		assert.Contains(t, logOf(t, calls+check), want, check)
	}
}
