package urmock

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
)

// keptFailures is how many failed calls are logged for a failing test.
const keptFailures = 3

// failedCalls holds the failed calls that may explain why a test fails.
type failedCalls struct {
	// wanted is set if the mock belongs to a test.
	wanted bool

	mu sync.Mutex
	// calls are the latest, without probes and without repeats of one error from one place.
	calls []failedCall
	// probe is the latest failed probe, and progress is the mock's at that time.
	probe    *failedCall
	progress int
	// reported is the latest finding, until the call that caused it has failed.
	reported finding.Finding
}

type failedCall struct {
	function ur.Function
	code     ur.Result
	reason   string
	site     handles.Site
}

// caused reports whether a finding is about this call, and so says all that there is to say.
func (c failedCall) caused(f finding.Finding) bool {
	if f.EntryPoint != c.function.String() {
		return false
	}
	stack := c.site.Frames()
	return slices.ContainsFunc(f.Notes, func(note finding.Note) bool { return slices.Equal(note.Stack, stack) })
}

// failed notes that the call in progress returns err.
func (m *Mock) failed(f ur.Function, err error) {
	// A program whose wait or submission has failed has to clean up without waiting.
	if e := effects.Of(f); m.Sim != nil && (e.Waits || e.Queue.Exists() || errors.Is(err, ur.ErrDeviceLost)) {
		_ = m.Sim.AdapterForgetUsesExt() // It cannot fail.
	}
	log := &m.failedCalls
	if !log.wanted {
		return
	}
	call := failedCall{function: f, code: ur.ResultOf(err), site: handles.Stack()}
	if m.Sim != nil {
		call.reason = friend.Of(m.Sim).TakeReason(f, err)
	}
	log.mu.Lock()
	defer log.mu.Unlock()
	switch {
	case call.caused(log.reported):
		log.reported = finding.Finding{}
	case client.IsProbe(f, call.code):
		log.probe, log.progress = new(call), m.progress()
	default:
		others := slices.DeleteFunc(log.calls, func(old failedCall) bool {
			return old.function == f && old.code == call.code && old.site.Fingerprint() == call.site.Fingerprint()
		})
		log.calls = append(slices.Delete(others, 0, max(0, len(others)-keptFailures+1)), call)
	}
}

func (log *failedCalls) noteFinding(f finding.Finding) {
	if log.wanted {
		log.mu.Lock()
		defer log.mu.Unlock()
		log.reported = f
	}
}

// progress counts the calls so far, except for those that code makes once it has given up.
func (m *Mock) progress() (calls int) {
	m.On.eachUsed(func(f ur.Function) {
		if !f.Releases() && !effects.Of(f).Waits && f != ur.FunctionAdapterGetLastError {
			calls += m.On.Function(f).Count()
		}
	})
	return calls
}

// failedCallNotes returns a note for each failed call that was kept. A probe is among them only
// if the code gave up after it.
func (m *Mock) failedCallNotes() (notes []finding.Note) {
	log := &m.failedCalls
	log.mu.Lock()
	defer log.mu.Unlock()
	calls := slices.Clip(log.calls)
	if log.probe != nil && log.progress == m.progress() {
		calls = append(calls, *log.probe)
	}
	for _, call := range calls {
		text := fmt.Sprintf("%v failed with %v", call.function, call.code)
		if call.reason != "" {
			text += ": " + call.reason
		}
		notes = append(notes, finding.Note{Text: text, Stack: call.site.Frames()})
	}
	return notes
}
