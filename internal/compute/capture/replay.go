package capture

import (
	"fmt"
	"io"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client/cxxname"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

// Replay is a captured launch that is ready to run once.
type Replay struct {
	Header Header
	// Program has the launch's kernel as its first.
	Program *exec.Program
	Launch  launch.Launch

	blocks []*memory.Block
	notes  []finding.Note
	// captured is nil if the captured launch never ended.
	captured *Result
	printed  digest
}

// Blocks returns the launch's memory.
func (r *Replay) Blocks() []*memory.Block { return r.blocks }

// Output returns the writer to give the launch, so that what it prints to w is compared too.
func (r *Replay) Output(w io.Writer) io.Writer { return io.MultiWriter(r.printed, w) }

// Verdict sets a replay against the captured launch.
type Verdict struct {
	// Findings are the replay's.
	Findings []finding.Finding
	// Wrote has the blocks that the replay wrote to.
	Wrote []*memory.Block
	// Compared is false if the file has no result. Otherwise the two match unless there are Differences.
	Compared    bool
	Differences []string
}

// Judge returns the verdict on the outcome of running the launch.
func (r *Replay) Judge(out *launch.Outcome) Verdict {
	numbers := map[*memory.Block]int{}
	for i, b := range r.blocks {
		numbers[b] = i + 1
	}
	var now Result
	now.measure(out, r.printed, numbers)
	v := Verdict{Compared: r.captured != nil}
	for _, e := range now.Effects {
		if e.Wrote != "" {
			v.Wrote = append(v.Wrote, r.blocks[e.Block-1])
		}
	}
	if r.captured == nil {
		for _, f := range out.Findings {
			v.Findings = append(v.Findings, r.explain(f, nil))
		}
		return v
	}
	r.compareEffects(&v, &now)
	r.compareFindings(&v, out.Findings)
	r.carryOutside(&v, &now)
	return v
}

func (v *Verdict) differs(format string, args ...any) {
	v.Differences = append(v.Differences, fmt.Sprintf(format, args...))
}

func (r *Replay) compareEffects(v *Verdict, now *Result) {
	switch {
	case now.Failed && !r.captured.Failed:
		v.differs("the kernel was cut short, and had run to its end")
	case !now.Failed && r.captured.Failed:
		v.differs("the kernel ran to its end, and had been cut short")
	}
	if now.Printed != r.captured.Printed {
		v.differs("it printed other text")
	}
	wrote := make([][2]string, len(r.blocks))
	for side, result := range [...]*Result{r.captured, now} {
		for _, e := range result.Effects {
			wrote[e.Block-1][side] = e.Wrote
		}
	}
	for i, sides := range wrote {
		if sides[0] != sides[1] {
			v.differs("it wrote other bytes to %q", r.blocks[i].Owner().Name())
		}
	}
}

func (r *Replay) compareFindings(v *Verdict, findings []finding.Finding) {
	missing := slices.Clone(r.captured.Findings)
	for _, f := range findings {
		i := slices.IndexFunc(missing, func(captured finding.Finding) bool { return isSame(f, captured) })
		if i < 0 {
			v.Findings = append(v.Findings, r.explain(f, nil))
			v.differs("this finding is new: %q", headline(f))
			continue
		}
		if f.Repeats != missing[i].Repeats {
			v.differs("this finding came %d times, not %d: %q", f.Repeats+1, missing[i].Repeats+1, headline(f))
		}
		v.Findings = append(v.Findings, r.explain(f, &missing[i]))
		missing = slices.Delete(missing, i, i+1)
	}
	for _, f := range missing {
		v.differs("this finding is gone: %q", headline(f))
	}
}

// isSame reports whether a kernel's finding is a captured one, which has the device's notes too.
func isSame(f, captured finding.Finding) bool {
	return f.Kind == captured.Kind && f.Message == captured.Message && len(f.Notes) <= len(captured.Notes) &&
		slices.EqualFunc(f.Notes, captured.Notes[:len(f.Notes)], func(a, b finding.Note) bool { return a.Text == b.Text })
}

// explain adds to a kernel's finding what the device had added to the same one, if that is not nil.
func (r *Replay) explain(f finding.Finding, same *finding.Finding) finding.Finding {
	symbol, added := r.Program.Kernels()[0].Info().Name, r.notes
	f.Kernel = kernelname.Short(symbol)
	if same != nil {
		f.EntryPoint, f.Objects, added = same.EntryPoint, same.Objects, same.Notes[len(f.Notes):]
	}
	f.Notes = slices.Concat(cxxname.KernelNotes(f.Notes, symbol), added)
	return f
}

// carryOutside adds the findings that involve the rest of the program. That is not in the file, but
// they follow from it and from which bytes the kernel touches, so they hold if those are the same.
func (r *Replay) carryOutside(v *Verdict, now *Result) {
	hold := slices.EqualFunc(now.Effects, r.captured.Effects, func(a, b effect) bool { return a.Block == b.Block && a.Touched == b.Touched })
	for _, f := range r.captured.Outside {
		if !hold {
			v.differs("it touched other bytes, so this finding may no longer hold: %q", headline(f))
			continue
		}
		f.Notes = append(slices.Clip(f.Notes), finding.Note{
			Text: "this involves the rest of the program, and is repeated from the capture because the kernel touched the same bytes",
		})
		v.Findings = append(v.Findings, f)
	}
}

func headline(f finding.Finding) string { return string(f.Kind) + ": " + f.Message }
