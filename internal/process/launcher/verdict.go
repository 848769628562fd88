package launcher

import (
	"os"
	"slices"
	"syscall"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/process/wire"
)

// reportVersion changes when a field of the JSON report goes or changes its meaning.
const reportVersion = 1

// The statuses that are not the program's own.
const (
	// StatusUnused is for a program that never called the library.
	StatusUnused = 2
	// StatusFindings is that of Go's race detector.
	StatusFindings = 66
	// signalBase is what a shell adds to the number of a fatal signal.
	signalBase = 128
)

// Verdict is the outcome of a run. As JSON it is the report.
type Verdict struct {
	Version int      `json:"version"`
	Command []string `json:"command"`
	// Status is the program's if that failed, and otherwise 0, [StatusFindings] or [StatusUnused].
	Status int `json:"status"`
	// ProgramStatus is as a shell gives it, and Signal names the one that killed the program.
	ProgramStatus int    `json:"programStatus"`
	Signal        string `json:"signal,omitempty"`
	TimedOut      bool   `json:"timedOut,omitempty"`
	// Progressing says that a program which timed out was still giving the device work.
	Progressing bool `json:"progressing,omitempty"`

	// Processes are in the order of their first calls.
	Processes []*Process `json:"processes"`
	// Detours are the SYCL runtimes that were sent through their own adapters.
	Detours []Detour `json:"detours,omitempty"`
	// Orphans outlived the run, so their later use of the device is not checked.
	Orphans []Orphan `json:"orphans,omitempty"`
	// Findings leave out those that are switched off, and the Suppressed.
	Findings   []Finding `json:"findings"`
	Suppressed int       `json:"suppressed,omitempty"`
	// UnusedSuppressions matched no finding, and UnusedFaults failed no call.
	UnusedSuppressions []string `json:"unusedSuppressions,omitempty"`
	UnusedFaults       []string `json:"unusedFaults,omitempty"`
	// CalledInstead has, for an unused fault, the variants of its entry point that were called.
	CalledInstead map[string][]string `json:"calledInstead,omitempty"`
	// UnusedSkips are the patterns of kernels to skip that matched none.
	UnusedSkips []string `json:"unusedSkips,omitempty"`

	// connected has the Processes, and also those that only set marks.
	connected []*Process
}

// Failures returns the findings that fail the run.
func (v *Verdict) Failures() []Finding {
	return slices.DeleteFunc(slices.Clone(v.Findings), func(f Finding) bool { return f.Warning })
}

func (l *launch) conclude(state *os.ProcessState) *Verdict {
	v := &l.verdict
	v.connected = slices.Clone(v.Processes)
	v.Processes = slices.DeleteFunc(v.Processes, func(p *Process) bool { return p.onlyMarked })
	v.ProgramStatus = state.ExitCode()
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		v.ProgramStatus, v.Signal = signalBase+int(status.Signal()), status.Signal().String()
	}
	if v.ProgramStatus == 0 && !v.TimedOut {
		l.judgeHoldings()
	}
	if v.ProgramStatus != 0 {
		l.explainUnbuilt()
	}
	switch failed := len(v.Failures()) > 0; {
	case v.Progressing, failed && (v.ProgramStatus == 0 || v.TimedOut):
		v.Status = StatusFindings
	case v.ProgramStatus == 0 && len(v.Processes) == 0 && !l.AllowUnused:
		v.Status = StatusUnused
	default:
		v.Status = v.ProgramStatus
	}

	for i, rule := range l.Suppressions {
		if !l.usedRules[i] {
			v.UnusedSuppressions = append(v.UnusedSuppressions, rule.Source+": "+rule.String())
		}
	}
	v.noteUnused(&l.setup)
	return new(*v) // A sweep keeps each verdict, and must not keep its launch.
}

// noteUnused notes the faults and the patterns of kernels to skip that did nothing.
func (v *Verdict) noteUnused(setup *wire.Setup) {
	v.UnusedFaults, v.UnusedSkips = slices.Clone(setup.Faults), slices.Clone(setup.SkipKernels)
	for _, injected := range v.Injected() {
		v.UnusedFaults = slices.DeleteFunc(v.UnusedFaults, func(fault string) bool { return fault == injected.Text })
	}
	v.CalledInstead = map[string][]string{}
	for _, p := range v.Processes {
		v.UnusedSkips = slices.DeleteFunc(v.UnusedSkips, func(pattern string) bool { return slices.Contains(p.usedSkips, pattern) })
		for _, variant := range p.variants {
			if called := v.CalledInstead[variant.Fault]; slices.Contains(v.UnusedFaults, variant.Fault) && !slices.Contains(called, variant.Called) {
				v.CalledInstead[variant.Fault] = append(called, variant.Called)
			}
		}
	}
}

// Injected returns a note for each fault that fired, with the call that it failed.
func (v *Verdict) Injected() (all []finding.Note) {
	for _, p := range v.Processes {
		all = append(all, p.Injected...)
	}
	return all
}
