package launcher

import (
	"context"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/call/sweep"
	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/process/symbols"
)

// Sweep runs a program once as it is, and then again for each of its calls with
// that call failing.
type Sweep struct {
	// Config applies to every run, with AllLeaks set. Listen hears only the first.
	Config
	Plan  sweep.Plan
	Shard sweep.Shard
	// Jobs is how many runs go on at once. Zero means one.
	Jobs int
	// Progress, unless nil, is told of each run with a fault as it ends, one at a time.
	Progress func(run SweepRun, done, total int)
}

// SweepVerdict is the outcome of a sweep. As JSON it is the report.
type SweepVerdict struct {
	Version int `json:"version"`
	// Status is that of the clean run if that failed, and otherwise 0 or [StatusFindings].
	Status int        `json:"status"`
	Clean  *Verdict   `json:"clean"`
	Runs   []SweepRun `json:"runs"`
}

// SweepRun is the run with one fault.
type SweepRun struct {
	Fault   string  `json:"fault"`
	Outcome Outcome `json:"outcome"`
	// Output is the end of what the program printed, if the outcome is a failure.
	Output  string   `json:"output,omitempty"`
	Verdict *Verdict `json:"verdict"`
}

// Outcome is how a program took a fault.
type Outcome string

// The outcomes. Only the last two fail a sweep.
const (
	Survived   Outcome = "survived"        // it exited with status 0
	Reported   Outcome = "reported"        // it exited with another status
	NotReached Outcome = "not reached"     // it made other calls this time
	Runtimes   Outcome = "runtime's fault" // it failed inside the SYCL runtime, which it cannot help
	Crashed    Outcome = "crashed"         // a signal killed it
	Misused    Outcome = "findings"        // it leaked, hung or did worse
)

// Outcomes returns every outcome, from best to worst.
func Outcomes() []Outcome {
	return []Outcome{Survived, Reported, NotReached, Runtimes, Crashed, Misused}
}

// Fails reports whether the outcome fails a sweep.
func (o Outcome) Fails() bool { return o == Crashed || o == Misused }

// Run sweeps the program that command returns anew for each run. Only the first
// run writes to the command's own output.
func (s Sweep) Run(ctx context.Context, command func() *exec.Cmd) (*SweepVerdict, error) {
	s.AllLeaks, s.symbols, s.ways = true, new(symbols.Resolver), new(ways)
	first, began := s.Config, time.Now()
	first.listCalls = true
	clean, err := Run(ctx, command(), first)
	if err != nil {
		return nil, err
	}
	v := &SweepVerdict{Version: reportVersion, Status: clean.Status, Clean: clean, Runs: []SweepRun{}}
	if clean.Status != 0 {
		return v, nil
	}
	if s.Timeout == 0 {
		s.Timeout = 10*time.Second + 10*time.Since(began)
	}

	faults := s.faults(clean)
	v.Runs = make([]SweepRun, len(faults))
	var mu sync.Mutex
	var done int
	jobs, ctx := errgroup.WithContext(ctx)
	jobs.SetLimit(max(s.Jobs, 1))
	for i := 0; i < len(faults) && ctx.Err() == nil; i++ {
		jobs.Go(func() error {
			run, err := s.try(ctx, command(), faults[i])
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			v.Runs[i], done = run, done+1
			if run.Outcome.Fails() {
				v.Status = StatusFindings
			}
			if s.Progress != nil {
				s.Progress(run, done, len(faults))
			}
			return nil
		})
	}
	if err := jobs.Wait(); err != nil {
		return nil, err
	}
	if done < len(faults) {
		return nil, context.Cause(ctx)
	}
	return v, nil
}

// faults returns the faults for the calls of all processes. One that several share
// fires in each of them.
func (s Sweep) faults(clean *Verdict) (faults []sweep.Fault) {
	seen := map[sweep.Fault]bool{}
	for _, p := range clean.Processes {
		for _, fault := range s.Plan.Faults(p.calls) {
			if !seen[fault] && s.Shard.HasFault(fault) {
				seen[fault], faults = true, append(faults, fault)
			}
		}
	}
	return faults
}

func (s Sweep) try(ctx context.Context, cmd *exec.Cmd, fault sweep.Fault) (SweepRun, error) {
	var output tail
	cmd.Stdout, cmd.Stderr = &output, &output
	config := s.Config
	config.Faults, config.Listen, config.Trace = append(slices.Clip(s.Faults), fault), nil, ""
	v, err := Run(ctx, cmd, config)
	if err != nil {
		return SweepRun{}, err
	}
	run := SweepRun{Fault: fault.String(), Verdict: v}
	switch {
	case (len(v.Failures()) > 0 || v.Signal != "") && v.aftermath(fault).IsRuntimesDoing():
		run.Outcome = Runtimes
	case len(v.Failures()) > 0:
		run.Outcome = Misused
	case v.Signal != "":
		run.Outcome = Crashed
	case !slices.ContainsFunc(v.Injected(), func(n finding.Note) bool { return n.Text == run.Fault }):
		run.Outcome = NotReached
	case v.ProgramStatus != 0:
		run.Outcome = Reported
	default:
		run.Outcome = Survived
	}
	if run.Outcome.Fails() {
		run.Output = string(output)
	}
	return run, nil
}

// aftermath sums up how a run ended after a fault.
func (v *Verdict) aftermath(fault sweep.Fault) runtimes.Aftermath {
	a := runtimes.Aftermath{Failed: fault.Function, Aborted: v.Signal == syscall.SIGABRT.String()}
	for _, p := range v.Processes {
		a.CalledBySYCL = a.CalledBySYCL || p.injectedIntoSYCL
		a.CrashedInProgram = a.CrashedInProgram || p.crashedItself
	}
	for _, f := range v.Failures() {
		a.Findings = append(a.Findings, f.Finding)
	}
	return a
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	const kept = 1024
	*t = append(*t, data...)
	*t = slices.Delete(*t, 0, max(len(*t)-kept, 0))
	return len(data), nil
}
