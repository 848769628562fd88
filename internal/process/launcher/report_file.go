package launcher

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/urmock/urmock/internal/support/fileio"
	"github.com/urmock/urmock/internal/support/plaintext"
)

// ParseReport reads the report of a run or of a sweep. A run's is returned as a sweep with no
// faults. Errors start with name.
func ParseReport(name string, text []byte) (*SweepVerdict, error) {
	text = plaintext.Decode(text)
	report := new(SweepVerdict)
	err := json.Unmarshal(text, report)
	if err == nil && report.Clean == nil {
		err = json.Unmarshal(text, &report.Clean)
	}
	lineAt := func(offset int64) int {
		return 1 + bytes.Count(text[:max(0, min(int(offset), len(text))-1)], []byte("\n"))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%d: not a report: %w", name, lineAt(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%s:%d: not a report: a JSON %s cannot stand here", name, lineAt(mismatch.Offset), mismatch.Value)
	}
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case report.Version > reportVersion:
		return nil, fmt.Errorf("%s has version %d, and this urmock reads up to %d", name, report.Version, reportVersion)
	case !report.Clean.isWhole() || slices.ContainsFunc(report.Runs, func(run SweepRun) bool { return !run.Verdict.isWhole() }):
		return nil, fmt.Errorf(`%s is not a report of "urmock run --report"`, name)
	}
	return report, nil
}

func (v *Verdict) isWhole() bool {
	return v != nil && v.Version > 0 && len(v.Command) > 0 && !slices.Contains(v.Processes, nil)
}

// WriteReport writes the verdict as JSON. If pattern differs from process to process
// (see [Process.FileName]), each file has the findings of the processes that it is for.
func (v *Verdict) WriteReport(pattern string) error {
	if plain := new(Process).FileName(pattern); plain == (&Process{PID: 1, Program: "other"}).FileName(pattern) {
		return WriteJSON(plain, v)
	}
	parts := map[string][]*Process{}
	for _, p := range v.Processes {
		parts[p.FileName(pattern)] = append(parts[p.FileName(pattern)], p)
	}
	for name, processes := range parts {
		part := *v
		part.Processes = processes
		part.Findings = slices.DeleteFunc(slices.Clone(v.Findings), func(f Finding) bool {
			return f.PID != 0 && !slices.ContainsFunc(processes, func(p *Process) bool { return p.PID == f.PID })
		})
		if err := WriteJSON(name, &part); err != nil {
			return err
		}
	}
	return nil
}

// WriteJSON writes a report to a file, and makes its folder if need be.
func WriteJSON[Report *Verdict | *SweepVerdict](name string, report Report) error {
	text, err := json.MarshalIndent(report, "", "  ")
	if err != nil {
		return err
	}
	return fileio.Write(name, append(text, '\n'))
}
