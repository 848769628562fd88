package capi

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/internal/cabi/abi"
	"github.com/urmock/urmock/internal/call/calljson"
	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/ur"
)

var allFunctions = sync.OnceValue(ur.AllFunctions)

var hasSuccessor = sync.OnceValue(func() []bool {
	has := make([]bool, slices.Max(allFunctions())+1)
	for _, f := range allFunctions() {
		has[f] = len(successor.Of(f)) > 0
	}
	return has
})

// startCount is what an entry point had counted when a mock began.
type startCount struct {
	function ur.Function
	// implied are those of the calls that were made to a successor of the entry point.
	calls, implied int
}

// counts returns the count of each entry point that has been called.
func (a *API) counts() (counts []startCount) {
	for _, f := range allFunctions() {
		point := a.process.Mock.On.Function(f)
		if !callbacks.Used(callbacks.As[any](point)) {
			continue
		}
		start := startCount{function: f, calls: point.Count()}
		if start.calls == 0 {
			continue
		}
		if hasSuccessor()[f] {
			start.implied = start.calls - callbacks.Explicit(point).Count()
		}
		counts = append(counts, start)
	}
	return counts
}

// Count returns how many calls have begun since the mock did.
func (m *Mock) Count(pattern string) (int, error) {
	named, err := entryPoints(pattern)
	if err != nil {
		return 0, err
	}
	m.api.mu.Lock()
	defer m.api.mu.Unlock()
	count := m.api.process.Mock.On.Any(named.functions...).Count()
	for _, start := range m.countsAtStart {
		if !slices.Contains(named.functions, start.function) {
			continue
		}
		count -= start.calls
		// A call is counted only as itself if its own entry point is among those named.
		if successor.Covered(start.function, named.functions) {
			count += start.implied
		}
	}
	return count, nil
}

// ResetCounts starts the mock's counts again. Those of other mocks go on.
func (m *Mock) ResetCounts() {
	m.api.mu.Lock()
	defer m.api.mu.Unlock()
	m.countsAtStart = m.api.counts()
}

// Call is a urmock_call. Its addresses last until its mock ends.
type Call struct {
	EntryPoint, Params, JSON uintptr
	Result                   ur.Result

	// The addresses point into these.
	frame *abi.Copy
	json  []byte
}

// recording turns the calls of a Go recording into C's form as they are asked for.
type recording struct {
	*callbacks.Recording[ur.Params]
	shape abi.Shape

	mu      sync.Mutex
	encoder calljson.Encoder
	calls   []*Call
}

// Record starts a recording.
func (m *Mock) Record(pattern string, params ParamsType) (ID, error) {
	point, err := m.target(pattern, params)
	if err != nil {
		return 0, err
	}
	r := &recording{Recording: point.Record(), shape: point.shape, encoder: calljson.Encoder{Mock: m.api.process.Mock}}
	return m.add(&Item{recording: r, undo: r.Stop}), nil
}

var errNoRecording = errors.New("it is not a recording")

// RecordedCount returns the number of calls in the recording.
func (i *Item) RecordedCount() (int, error) {
	if i.recording == nil {
		return 0, errNoRecording
	}
	i.recording.mu.Lock()
	defer i.recording.mu.Unlock()
	i.recording.catchUp(i.mock.api.server)
	return len(i.recording.calls), nil
}

// Recorded returns a call of the recording.
func (i *Item) Recorded(index uint64) (*Call, error) {
	r := i.recording
	if r == nil {
		return nil, errNoRecording
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if index >= uint64(len(r.calls)) {
		r.catchUp(i.mock.api.server)
	}
	if index >= uint64(len(r.calls)) {
		return nil, fmt.Errorf("the recording has %d calls, so none has the index %d", len(r.calls), index)
	}
	return r.calls[index], nil
}

// catchUp converts the calls that have ended since it last ran.
func (r *recording) catchUp(server *abi.Server) {
	converted := len(r.calls)
	for p, err := range r.All() {
		if converted > 0 {
			converted--
			continue
		}
		call := &Call{EntryPoint: CName(p.Function()), Result: ur.ResultOf(err), json: append(r.encoder.AppendCall(nil, p, err), 0)}
		call.frame = server.Copy(r.shape, p)
		call.Params, call.JSON = call.frame.Params, uintptr(ur.PtrTo(call.json).Addr())
		r.calls = append(r.calls, call)
	}
}
