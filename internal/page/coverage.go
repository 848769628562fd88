package page

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/urmock/urmock/coverage"
)

// coverageView is the kernels' work and their source.
type coverageView struct {
	Lines, Branches share
	// Measures are the headings of the counts that are not zero throughout.
	Measures []string
	Kernels  []kernelRow
	// Unlocated names the kernels that were compiled without source lines.
	Unlocated []string
	Files     []*fileView
}

// share is how much of something has been covered.
type share struct{ coverage.Share }

// String rounds down, so that only all is 100%.
func (s share) String() string { return fmt.Sprintf("%.0f%%", math.Floor(s.Percent())) }

type kernelRow struct {
	Name                string
	Launches, WorkItems uint64
	Counts              []uint64
	// Anchor leads to its busiest line, if it has lines.
	Anchor string
}

type fileView struct {
	Name            string
	Index           int
	Lines, Branches share
	// Unreadable is set if only the numbers of its lines are known.
	Unreadable bool
	Open       bool
	Stretches  []stretch
}

// stretch is consecutive lines. One that is far from any kernel's code starts folded.
type stretch struct {
	Folded bool
	Lines  []lineView
}

type lineView struct {
	Number int
	Text   string
	// State is "covered", "partial" or "missed", or empty for a line with no code.
	State string
	Hits  uint64
	// Ways is how many ways of its branches were taken, and Taken says for each branch how often.
	Ways   coverage.Share
	Taken  []string
	Counts []uint64
	// Findings are those that point to the line.
	Findings []*findingView
}

// measure is one column of counts.
type measure struct {
	heading string
	of      func(coverage.Counts) uint64
}

func allMeasures() []measure {
	return []measure{
		{"Instructions", func(c coverage.Counts) uint64 { return c.Instructions }},
		{"Global bytes read", func(c coverage.Counts) uint64 { return c.Global.Read }},
		{"Global bytes written", func(c coverage.Counts) uint64 { return c.Global.Written }},
		{"Constant bytes read", func(c coverage.Counts) uint64 { return c.Constant.Read }},
		{"Local bytes read", func(c coverage.Counts) uint64 { return c.Local.Read }},
		{"Local bytes written", func(c coverage.Counts) uint64 { return c.Local.Written }},
		{"Private bytes read", func(c coverage.Counts) uint64 { return c.Private.Read }},
		{"Private bytes written", func(c coverage.Counts) uint64 { return c.Private.Written }},
		{"Image reads", func(c coverage.Counts) uint64 { return c.Image.Read }},
		{"Image writes", func(c coverage.Counts) uint64 { return c.Image.Written }},
		{"Atomics", func(c coverage.Counts) uint64 { return c.Atomics }},
		{"Barriers", func(c coverage.Counts) uint64 { return c.Barriers }},
		{"Divergent branches", func(c coverage.Counts) uint64 { return c.DivergentBranches }},
	}
}

// coverageBuilder has what the files of a profile share.
type coverageBuilder struct {
	profile  *coverage.Profile
	sources  *sources
	measures []measure
	// work has each line's counts, summed over the kernels.
	work map[coverage.Position]coverage.Counts
	// pointers has the frames of findings, by where they point.
	pointers map[coverage.Position][]pointer
}

// pointer is a frame of a finding.
type pointer struct {
	finding *findingView
	frame   *frameView
}

// newCoverageView returns nil for a profile with nothing to show. It links the findings' frames to
// their lines.
func newCoverageView(profile *coverage.Profile, files *sources, findings []*findingView) *coverageView {
	if profile == nil || len(profile.Files)+len(profile.Kernels) == 0 {
		return nil
	}
	b := coverageBuilder{profile: profile, sources: files, work: map[coverage.Position]coverage.Counts{}, pointers: pointersOf(findings)}
	var total coverage.Counts
	for _, kernel := range profile.Kernels {
		total = total.Plus(kernel.Total)
		for at, counts := range kernel.Lines {
			b.work[at] = b.work[at].Plus(counts)
		}
	}
	v := &coverageView{}
	v.Lines.Share, v.Branches.Share = profile.Covered()
	for _, m := range allMeasures() {
		if m.of(total) > 0 {
			b.measures, v.Measures = append(b.measures, m), append(v.Measures, m.heading)
		}
	}
	paths := slices.Sorted(maps.Keys(profile.Files))
	for i, path := range paths {
		v.Files = append(v.Files, b.file(path, i))
	}
	busiestFirst := func(a, b string) int {
		return cmp.Or(cmp.Compare(profile.Kernels[b].Total.Instructions, profile.Kernels[a].Total.Instructions), cmp.Compare(a, b))
	}
	for _, name := range slices.SortedFunc(maps.Keys(profile.Kernels), busiestFirst) {
		kernel := profile.Kernels[name]
		v.Kernels = append(v.Kernels, kernelRow{name, kernel.Launches, kernel.WorkItems, b.columns(kernel.Total), busiestLine(kernel, paths)})
		if kernel.NoDebugInfo {
			v.Unlocated = append(v.Unlocated, name)
		}
	}
	return v
}

func pointersOf(findings []*findingView) map[coverage.Position][]pointer {
	pointers := map[coverage.Position][]pointer{}
	for _, f := range findings {
		for _, note := range f.Notes {
			if note.Main != nil {
				at := coverage.Position{File: absolute(cmp.Or(note.Main.Source, note.Main.File)), Line: note.Main.Line}
				pointers[at] = append(pointers[at], pointer{f, note.Main})
			}
		}
	}
	return pointers
}

func lineAnchor(file, line int) string { return fmt.Sprintf("source-%d-%d", file, line) }

// busiestLine returns the anchor of the line on which a kernel ran the most instructions, if any.
func busiestLine(kernel *coverage.Kernel, paths []string) string {
	if len(kernel.Lines) == 0 {
		return ""
	}
	at := slices.MaxFunc(slices.Collect(maps.Keys(kernel.Lines)), func(a, b coverage.Position) int {
		return cmp.Or(cmp.Compare(kernel.Lines[a].Instructions, kernel.Lines[b].Instructions), cmp.Compare(b.File, a.File), b.Line-a.Line)
	})
	return lineAnchor(slices.Index(paths, at.File), at.Line)
}

func (b *coverageBuilder) columns(counts coverage.Counts) []uint64 {
	columns := make([]uint64, len(b.measures))
	for i, m := range b.measures {
		columns[i] = m.of(counts)
	}
	return columns
}

func (b *coverageBuilder) file(path string, index int) *fileView {
	file, text := b.profile.Files[path], b.sources.lines(path)
	v := &fileView{Name: b.sources.shortName(path), Index: index, Unreadable: len(text) == 0, Open: index < unfolded}
	v.Lines.Share, v.Branches.Share = file.Covered()
	coded := slices.Sorted(maps.Keys(file.Lines))
	add := func(number int, text string, folded bool) {
		if len(v.Stretches) == 0 || v.Stretches[len(v.Stretches)-1].Folded != folded {
			v.Stretches = append(v.Stretches, stretch{Folded: folded})
		}
		last := &v.Stretches[len(v.Stretches)-1]
		last.Lines = append(last.Lines, b.line(path, index, number, text))
	}
	for i, line := range text {
		add(i+1, line, isFar(i+1, coded, len(text)))
	}
	// The file may be gone, or have become shorter.
	for _, number := range coded {
		if number > len(text) {
			add(number, "", false)
		}
	}
	return v
}

// isFar reports whether a line is deep in a long stretch without code.
func isFar(number int, coded []int, last int) bool {
	const context, shortestFold = 4, 6
	i, _ := slices.BinarySearch(coded, number)
	from, to := 1, last
	if i > 0 {
		from = coded[i-1] + context + 1
	}
	if i < len(coded) {
		to = coded[i] - context - 1
	}
	return from <= number && number <= to && to-from+1 >= shortestFold
}

func (b *coverageBuilder) line(path string, index, number int, text string) lineView {
	v := lineView{Number: number, Text: text}
	line := b.profile.Files[path].Lines[number]
	if line == nil {
		return v
	}
	v.Hits, v.Counts = line.Hits, b.columns(b.work[coverage.Position{File: path, Line: number}])
	_, v.Ways = (&coverage.File{Lines: map[int]*coverage.Line{number: line}}).Covered()
	for _, ways := range line.Branches {
		var taken []string
		for _, times := range ways {
			taken = append(taken, formatNumber(times))
		}
		v.Taken = append(v.Taken, strings.Join(taken, " / "))
	}
	switch {
	case line.Hits == 0:
		v.State = "missed"
	case v.Ways.Covered < v.Ways.All:
		v.State = "partial"
	default:
		v.State = "covered"
	}
	for _, p := range b.pointers[coverage.Position{File: absolute(path), Line: number}] {
		p.frame.Anchor = lineAnchor(index, number)
		if !slices.Contains(v.Findings, p.finding) {
			v.Findings = append(v.Findings, p.finding)
		}
	}
	return v
}
