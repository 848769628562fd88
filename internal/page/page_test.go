package page_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/page"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

var tag = regexp.MustCompile(`<[^>]*>`)

// shown returns the text of a page's main part, with single spaces for its tags.
func shown(html string) string {
	_, main, _ := strings.Cut(html, "<main>")
	main, _, _ = strings.Cut(main, "</main>")
	return strings.Join(strings.Fields(tag.ReplaceAllString(main, " ")), " ")
}

func TestARaceIsShownBesideItsLinesAndLinkedToBothSides(t *testing.T) {
	text := shown(written(t, pageOf(recorded("", race("paint")))))
	assert.Contains(t, text, "failed 1 finding")
	assert.Regexp(t, `kernel paint on queue#1 was enqueued at helpers_test.go:\d+ .* check\(f.EnqueueKernelLaunch\(`, text)
	assert.Contains(t, text, "On the timeline paint on queue#1 USM_MEMCPY on queue#2")
	assert.Contains(t, written(t, pageOf(recorded("", race("paint")))), `data-totals="5 calls, 3 commands"`)
}

func TestAFindingWithoutCommandsIsLinkedToItsCall(t *testing.T) {
	text := shown(written(t, pageOf(recorded("", func(f *urmock.Fixture) {
		data, err := f.USMDeviceAlloc(f.Context, f.Device, nil, 0, 8)
		check(err)
		check(f.USMFree(f.Context, data))
		assert.Error(t, f.USMFree(f.Context, data))
		_, err = f.USMHostAlloc(f.Context, nil, 0, 8)
		check(err)
	}))))
	assert.Regexp(t, `double-free .* On the timeline urUSMFree .* leak .* On the timeline urUSMHostAlloc`, text)
}

func TestSourceAsEditorsSaveItGivesTheSamePage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "k.cl")
	pageFor := func(source string) string {
		require.NoError(t, os.WriteFile(path, []byte(source), 0o666))
		notes := []finding.Note{{Text: "here", Stack: []finding.Frame{{File: path, Line: 2}}}}
		return written(t, pageOf(page.Result{Findings: []page.Finding{{Finding: finding.Finding{Notes: notes}}}}))
	}
	clean := pageFor("one\ntwo\n")
	assert.Contains(t, shown(clean), "1 one 2 two")
	assert.Equal(t, clean, pageFor("\ufeffone\r\ntwo"))
	assert.NotContains(t, shown(pageFor("one\n")), "1 one", "the file has no such line any more")
	assert.Contains(t, shown(pageFor("one\ntwo"+strings.Repeat("\n", 499_999))), "1 one")
	assert.NotContains(t, shown(pageFor("one\ntwo"+strings.Repeat("\n", 500_000))), "1 one", "the file has too many lines")
}

func TestFailuresComeFirstAmongManyResults(t *testing.T) {
	text := shown(written(t, pageOf(
		recorded("fine", manyCommands(1)), page.Result{Name: "later", Outcome: page.Skipped, Summary: "no compiler"}, recorded("racy", race("k")),
	)))
	assert.Regexp(t, `^failed 1 failed, 1 passed, 1 skipped .* failed racy 1 finding .* 2 results with nothing to report passed fine .* skipped later no compiler`, text)
}

func TestCoverageColoursLinesAndGivesTheirCounts(t *testing.T) {
	p := pageOf(page.Result{Outcome: page.Passed})
	work := coverage.Counts{Instructions: 5000, Global: coverage.Traffic{Read: 64}}
	p.Coverage = &coverage.Profile{
		Files: map[string]*coverage.File{"source.cl": {
			Text:  "full\nhalf\nnever\n" + strings.Repeat("comment\n", 20),
			Lines: map[int]*coverage.Line{1: {Hits: 1024}, 2: {Hits: 8, Branches: [][]uint64{{8, 0}}}, 3: {}},
		}},
		Kernels: map[string]*coverage.Kernel{
			"scale": {Launches: 2, WorkItems: 8, Total: work, Lines: map[coverage.Position]coverage.Counts{{File: "source.cl", Line: 1}: work}},
		},
	}
	html := written(t, p)
	assert.Regexp(t, `(?s)class="covered" id="source-0-1".*class="partial" id="source-0-2".*class="missed" id="source-0-3"`, html)
	assert.Contains(t, shown(html), "2 of 3 lines ran (66%), and 1 of 2 ways of branches (50%)")
	assert.Contains(t, shown(html), "Instructions Global bytes read 1 1,024 full 5,000 64 2 8 8 / 0 half 3 0 never")
	assert.Contains(t, shown(html), "7 comment Show 16 lines with no kernel code")
}

func TestNoTextAddsAnElement(t *testing.T) {
	html := written(t, hostilePage(t))
	assert.NotContains(t, html, "<img")
	assert.Equal(t, 2, strings.Count(html, "<script"), "one has the data, and one the code")
}

const traceHeader = `{"format":"urmock-trace","version":1}` + "\n"

func pageOfTrace(text string) *page.Page {
	return pageOf(page.Result{Outcome: page.Unjudged, Traces: []*page.Trace{{Records: trace.Read("t.jsonl", strings.NewReader(text))}}})
}

func TestABadTraceGivesNoPageAndACutOneANotice(t *testing.T) {
	const call = `{"call":"urQueueFlush","in":{"Queue":"queue#1"}}` + "\n"
	assert.Contains(t, written(t, pageOfTrace(traceHeader+call)), "The trace was cut short")

	path := filepath.Join(t.TempDir(), "page.html")
	require.ErrorContains(t, pageOfTrace(traceHeader+"nonsense\n"+call).WriteFile(path), "t.jsonl:2:")
	assert.NoFileExists(t, path)
}

func TestAFindingIsNotLinkedToACommandThatMayBeAnotherProcesses(t *testing.T) {
	const command = `{"command":1,"kind":"USM_FILL","queue":"queue#1"}` + "\n"
	pageWith := func(commands string) string {
		p := pageOfTrace(traceHeader + commands + `{"end":true}`)
		p.Results[0].Findings = []page.Finding{{Finding: finding.Finding{Commands: []uint64{1}}, Trace: p.Results[0].Traces[0]}}
		return written(t, p)
	}
	assert.Contains(t, shown(pageWith(command)), "On the timeline USM_FILL on queue#1")
	assert.NotContains(t, shown(pageWith(command+command)), "On the timeline")
	assert.Contains(t, pageWith(command+command), "Several processes share this timeline")
}

// A trace may have been filtered or edited, so its calls and commands need not agree.
func TestEveryRecordOfAnyTraceIsOnThePage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		small := rapid.IntRange(0, 3)
		text, calls, commands := traceHeader, rapid.IntRange(2, 9).Draw(t, "calls"), rapid.IntRange(2, 9).Draw(t, "commands")
		for range commands {
			start := small.Draw(t, "start")
			text += fmt.Sprintf(`{"command":%d,"queue":"queue#1","after":[%d],"queued":%d,"start":%d,"end":%d}`+"\n",
				small.Draw(t, "id"), small.Draw(t, "after"), small.Draw(t, "queued"), start, start+small.Draw(t, "length"))
		}
		for range calls {
			f := rapid.SampledFrom([]ur.Function{ur.FunctionEnqueueGraphExp, ur.FunctionEnqueueUSMFill, ur.FunctionQueueFinish}).Draw(t, "call")
			text += fmt.Sprintf(`{"call":"%v","in":{"Queue":"queue#1"}}`+"\n", f)
		}
		var out strings.Builder
		require.NoError(t, pageOfTrace(text).Write(&out))
		assert.Contains(t, out.String(), fmt.Sprintf(`data-totals="%d calls, %d commands"`, calls, commands))
	})
}
