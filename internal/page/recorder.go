package page

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/internal/support/tracefile"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/urmock"
)

// Recorder keeps in memory what the mocks of one test or scenario do. The zero value is ready to use.
type Recorder struct {
	mu    sync.Mutex
	mocks []*recording
}

// recording is the trace of one mock, split by machine: the mock's own, and that of each native
// program that it runs. Each machine has its own clock and numbers its own commands.
type recording struct {
	mock *urmock.Mock
	// counts is nil on a back end that runs no kernels. Other mocks may have the same.
	counts *coverage.Recorder

	mu       sync.Mutex
	machines []*machineTrace
	// madeOn has the machine that first made each finding.
	madeOn map[findingKey]*machineTrace
}

type machineTrace struct {
	// program is nil for the mock's own machine.
	program any
	text    bytes.Buffer
	log     *tracefile.Log
}

// findingKey is the part of a finding that folding others into it leaves alone.
type findingKey struct{ message, commands string }

func keyOf(f finding.Finding) findingKey { return findingKey{f.Message, fmt.Sprint(f.Commands)} }

// Option returns an option that has each mock that is made with it recorded.
func (r *Recorder) Option() urmock.Option {
	return urmock.WithSetup(func(m *urmock.Mock) {
		made := &recording{mock: m, madeOn: map[findingKey]*machineTrace{}}
		if m.Sim != nil {
			m.Sim.KeepFootprints()
			made.counts = friend.Of(m.Sim).Recorder()
		}
		friend.Of(m).Listen(made.noteFinding)
		trace.NewWriter(made).Attach(m)
		r.mu.Lock()
		defer r.mu.Unlock()
		r.mocks = append(r.mocks, made)
	})
}

// maxRecorded bounds the memory that a machine's trace takes.
const maxRecorded = 512 << 20

// Write takes one line of the trace.
func (r *recording) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if machine := r.current(); string(line) != tracefile.Header+"\n" && machine.text.Len() < maxRecorded {
		machine.log.Write(line)
	}
	return len(line), nil
}

func (r *recording) noteFinding(f finding.Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if key := keyOf(f); r.madeOn[key] == nil {
		r.madeOn[key] = r.current()
	}
}

// current returns the trace of the machine that answers the calls now.
func (r *recording) current() *machineTrace {
	var program any = friend.Of(r.mock).Running()
	i := slices.IndexFunc(r.machines, func(m *machineTrace) bool { return m.program == program })
	if i >= 0 {
		return r.machines[i]
	}
	machine := &machineTrace{program: program}
	machine.log, r.machines = tracefile.New(&machine.text), append(r.machines, machine)
	return machine
}

// Coverage returns the counts of the mocks' kernels.
func (r *Recorder) Coverage() *coverage.Profile {
	r.mu.Lock()
	defer r.mu.Unlock()
	all, merged := new(coverage.Profile), map[*coverage.Recorder]bool{nil: true}
	for _, made := range r.mocks {
		if !merged[made.counts] {
			merged[made.counts] = true
			all.Merge(made.counts.Profile())
		}
	}
	return all
}

// Finish ends the recording, and adds the traces and the unclaimed findings to a result. Close the
// mocks first, to have their last commands and their leaks.
func (r *Recorder) Finish(result *Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, made := range r.mocks {
		name := "mock"
		if len(r.mocks) > 1 {
			name = fmt.Sprintf("mock %d", i+1)
		}
		made.finish(name, result)
	}
}

func (r *recording) finish(name string, result *Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	traces, programs := map[*machineTrace]*Trace{}, 0
	for _, machine := range r.machines {
		if machine.text.Len() == len(tracefile.Header+"\n") {
			continue
		}
		t := &Trace{Name: name}
		if machine.program != nil {
			programs++
			t.Name = fmt.Sprintf("program %d of the %s", programs, name)
		}
		if machine.text.Len() >= maxRecorded {
			result.Remarks = append(result.Remarks, fmt.Sprintf("the timeline of %s ends after %d MiB of trace", t.Name, maxRecorded>>20))
		}
		_ = machine.log.Close() // A buffer takes everything.
		t.Records = trace.Read(t.Name, bytes.NewReader(machine.text.Bytes()))
		traces[machine], result.Traces = t, append(result.Traces, t)
	}
	for _, f := range friend.Of(r.mock).Reports() {
		isWarning := friend.Of(r.mock).Level(f.Kind) == urmock.Warn
		result.Findings = append(result.Findings, Finding{Finding: f, Warning: isWarning, Trace: traces[r.madeOn[keyOf(f)]]})
	}
}
