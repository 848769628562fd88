package page_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/page"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// recorded returns the result of what a body does on a mock.
func recorded(name string, body func(*urmock.Fixture)) page.Result {
	var recorder page.Recorder
	m := urmock.Open(recorder.Option())
	body(urmock.FixtureOn(m))
	result := page.Result{Name: name, Outcome: page.Passed}
	if m.Close() != nil {
		result.Outcome = page.Failed
	}
	recorder.Finish(&result)
	return result
}

func pageOf(results ...page.Result) *page.Page { return &page.Page{Title: "a test", Results: results} }

func written(t testing.TB, p *page.Page) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, p.Write(&out))
	return out.String()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// race runs a kernel after a fill, and copies its result on another queue after the fill alone.
func race(kernelName string) func(*urmock.Fixture) {
	return func(f *urmock.Fixture) {
		data, other := f.DeviceMemory(64), f.NewQueue(0)
		k := f.NewKernel(kernel.New(kernelName, func(it *kernel.Item, args struct{ Data kernel.Global[uint32] }) {
			args.Data.Store(it.GlobalID(0), 1)
		}), data)
		var filled ur.Event
		check(f.EnqueueUSMFill(f.Queue, data, []byte{0}, 64, nil, &filled))
		check(f.EnqueueKernelLaunch(f.Queue, k, nil, []int{16}, nil, nil, nil, nil))
		check(f.EnqueueUSMMemcpy(other, true, ur.PtrTo(make([]byte, 64)), data, 64, []ur.Event{filled}, nil))
		check(f.QueueFinish(f.Queue))
		check(f.EventRelease(filled))
	}
}

// manyCommands alternates between two queues, and each command waits for the one before.
func manyCommands(n int) func(*urmock.Fixture) {
	return func(f *urmock.Fixture) {
		data, queues := f.DeviceMemory(64), []ur.Queue{f.Queue, f.NewQueue(0)}
		var last []ur.Event
		for i := range n {
			var done ur.Event
			check(f.EnqueueUSMFill(queues[i%2], data, []byte{byte(i)}, 64, last, &done))
			if last != nil {
				check(f.EventRelease(last[0]))
			}
			last = []ur.Event{done}
		}
		check(f.EventWait(last))
		check(f.EventRelease(last[0]))
	}
}

// hostile would run a script, load a picture or end an element if it were not kept as text.
const hostile = `</script><!--</title></pre>"'><img src=planted.png onerror="window.planted=1"><script>window.planted=1</script>&amp;{{.}}`

// hostilePage has that text in every place that takes text from a run.
func hostilePage(t *testing.T) *page.Page {
	t.Helper()
	source := filepath.Join(t.TempDir(), `<img src=planted.png>.cl`)
	require.NoError(t, os.WriteFile(source, []byte(hostile+"\n"), 0o666))
	result := recorded(hostile, func(f *urmock.Fixture) {
		f.SetMark(hostile)
		race(hostile)(f)
	})
	result.Summary, result.Log, result.Remarks = hostile, hostile, []string{hostile}
	frame := finding.Frame{File: source, Line: 1, Function: hostile}
	result.Findings = append(result.Findings, page.Finding{Mark: hostile, Trace: result.Traces[0], Finding: finding.Finding{
		Kind: hostile, Message: hostile, Objects: []string{"usm#1", hostile}, Notes: []finding.Note{{Text: hostile, Stack: []finding.Frame{frame, frame}}},
	}})
	return &page.Page{
		Title: hostile, Results: []page.Result{result, {Name: hostile, Outcome: page.Skipped, Summary: hostile}},
		Coverage: &coverage.Profile{
			Files:   map[string]*coverage.File{source: {Lines: map[int]*coverage.Line{1: {Hits: 1}}}},
			Kernels: map[string]*coverage.Kernel{hostile: {NoDebugInfo: true}},
		},
	}
}
