package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/urmock/urmock/internal/compute/capture"
	"github.com/urmock/urmock/internal/compute/simfile"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/process/symbols"
	"github.com/urmock/urmock/internal/support/fileio"
	"github.com/urmock/urmock/internal/support/suggest"
)

// replay runs a launch that "urmock run --capture" has saved, and compares the two.
func (j *kernelJob) replay(file *fileio.Input) error {
	if j.buildOptions != "" {
		return fmt.Errorf("%s holds a program that is compiled already, so --build-options cannot apply", j.path)
	}
	if err := file.CheckSize(capture.MaxFileSize); err != nil {
		return err
	}
	r, err := capture.Read(j.path, file)
	if err != nil {
		return err
	}
	dumps, err := parseDumps(j.dumps, r.Blocks())
	if err != nil {
		return fmt.Errorf("--dump: %w", err)
	}
	r.Launch.StepBudget, r.Launch.Output = cmp.Or(j.stepBudget, r.Launch.StepBudget), r.Output(j.stdout)
	outcome, err := j.execute(r.Program, &r.Launch)
	if err != nil {
		return err
	}
	verdict := r.Judge(outcome)
	for _, d := range dumps {
		if err := j.dump(&d.arg, d.view); err != nil {
			return err
		}
	}
	for _, f := range verdict.Findings {
		for i := range f.Notes {
			f.Notes[i].Stack = symbols.Shown(f.Notes[i].Stack)
		}
	}
	remark := describeReplay(r.Header, verdict)
	j.html.addLaunch(j.path, verdict.Findings, len(verdict.Differences) > 0, remark)
	status := reportFindings(j.stderr, verdict.Findings)
	if _, err := fmt.Fprintln(j.stderr, "urmock kernel:", remark); err != nil {
		return err
	}
	if status == nil && len(verdict.Differences) > 0 {
		return statusFailed
	}
	return status
}

func describeReplay(h capture.Header, v capture.Verdict) string {
	const listed = 10
	captured := fmt.Sprintf("launch %d of kernel %q in %q", h.Number, h.Kernel, h.Program)
	var wrote []string
	for _, block := range v.Wrote {
		wrote = append(wrote, fmt.Sprintf("%q", block.Owner().Name()))
	}
	did := fmt.Sprintf("it wrote %s and had %s", cmp.Or(english.WordSeries(firstFew(wrote, listed), "and"), "nothing"), english.Plural(len(v.Findings), "finding", ""))
	switch {
	case !v.Compared:
		return fmt.Sprintf("the file has no result of %s to compare with; %s", captured, did)
	case len(v.Differences) > 0:
		return fmt.Sprintf("the replay differs from %s:\n    %s", captured, strings.Join(firstFew(v.Differences, listed), "\n    "))
	}
	return fmt.Sprintf("the replay matches %s; %s", captured, did)
}

// firstFew returns the first n items, and a count of any others.
func firstFew(items []string, n int) []string {
	if len(items) <= n {
		return items
	}
	return append(items[:n:n], fmt.Sprintf("%d more", len(items)-n))
}

// blockDump is a block that is to be printed, as an argument with "dump" in its header is.
type blockDump struct {
	arg  simfile.Arg
	view memory.View
}

// parseDumps reads requests such as "usm#3:float".
func parseDumps(requests []string, blocks []*memory.Block) ([]blockDump, error) {
	names := make([]string, len(blocks))
	for i, block := range blocks {
		names[i] = block.Owner().Name()
	}
	dumps := make([]blockDump, len(requests))
	for i, request := range requests {
		colon := strings.LastIndex(request, ":")
		name, elements := strings.TrimSpace(request[:max(colon, 0)]), simfile.TypeOf(strings.ToLower(strings.TrimSpace(request[colon+1:])))
		at := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
		switch {
		case colon < 0 || elements == simfile.Type{}:
			return nil, fmt.Errorf("want NAME:TYPE, with a type of a launch file, such as usm#3:float, not %q", request)
		case at < 0:
			return nil, suggest.Unknown("allocation", name, names)
		}
		view := blocks[at].View()
		if err := view.Check(false); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if view.Size%uint64(elements.Size) != 0 {
			return nil, fmt.Errorf("%s has %d bytes, which is not a whole number of %s", name, view.Size, elements)
		}
		dumps[i] = blockDump{simfile.Arg{Param: simfile.Param{Name: names[at], Type: elements}, Dump: true}, view}
	}
	return dumps, nil
}
