// Package tally turns the executor's counters into the counts of package coverage.
//
// The executor counts only how many work-items leave each block by each edge, which is cheap. A
// [Sheet], drawn up once when a kernel is compiled, says what each counter means: which lines a
// block has, and how much work. A [Book] holds the sheets of a machine with their counters.
package tally

import (
	"github.com/urmock/urmock/coverage"
)

// Counter is the index of one of a sheet's counters.
type Counter int

// Every sheet of a compiled kernel starts with these counters, and those of its blocks follow.
const (
	Launches Counter = iota
	WorkItems
	firstBlock
)

// perBlock is how many counters a block has: two exits, and then its splits.
const perBlock = 3

// Exit returns the counter of the work-items that leave a block by an edge. Those that end in
// the block count as leaving by edge 0.
func Exit(block, edge int) Counter { return firstBlock + Counter(perBlock*block+edge) }

// Splits returns the counter of the sub-groups that a block's branch has divided.
func Splits(block int) Counter { return Exit(block, perBlock-1) }

// sum stands for the total of the counters from the first up to, but not including, the second.
type sum [2]Counter

func only(c Counter) sum { return sum{c, c + 1} }

// passes returns the sum that says how many work-items have run a block.
func passes(block int) sum { return sum{Exit(block, 0), Splits(block)} }

func (s sum) of(counters []uint64) (total uint64) {
	for _, n := range counters[s[0]:s[1]] {
		total += n
	}
	return total
}

// Sheet says what the counters of one compiled kernel mean. That of a module has no counters,
// and lists what could run. Its fields are exported only so that it can be sent as JSON.
type Sheet struct {
	Counters int
	// Kernel is the name of the kernel that is counted.
	Kernel string `json:",omitzero"`
	// Checksums identifies a module, and Built has its kernels.
	Checksums []uint64      `json:",omitzero"`
	Built     []builtKernel `json:",omitzero"`
	Files     []source
	Lines     []*line
	// Unplaced is the work that has no line.
	Unplaced []term `json:",omitzero"`
}

type builtKernel struct {
	Name        string
	NoDebugInfo bool `json:",omitzero"`
}

// source is a file, with its text if that is not on disk.
type source struct {
	Path string
	Text string `json:",omitzero"`
}

type line struct {
	File, Number int
	// Copies has an entry for each place to which the line's function was inlined, with the
	// blocks that hold some of its code there. The line has run as often as the busiest of
	// them, as that of a loop's condition is.
	Copies [][]sum `json:",omitzero"`
	// Branches has the counters of each way of each branch.
	Branches [][][]sum `json:",omitzero"`
	Work     []term    `json:",omitzero"`
}

// term is some work that is done once for each unit of a sum.
type term struct {
	Times sum
	Each  coverage.Counts
}

func work(terms []term, counters []uint64) (total coverage.Counts) {
	for _, t := range terms {
		total = total.Plus(t.Each.Times(t.Times.of(counters)))
	}
	return total
}

// profile returns what some values of the sheet's counters mean.
func (s *Sheet) profile(counters []uint64) *coverage.Profile {
	p := &coverage.Profile{Files: map[string]*coverage.File{}, Kernels: map[string]*coverage.Kernel{}}
	for _, k := range s.Built {
		p.Kernels[k.Name] = &coverage.Kernel{NoDebugInfo: k.NoDebugInfo}
	}
	k := &coverage.Kernel{Total: work(s.Unplaced, counters), Lines: map[coverage.Position]coverage.Counts{}}
	if s.Counters > 0 {
		k.Launches, k.WorkItems, p.Kernels[s.Kernel] = counters[Launches], counters[WorkItems], k
	}
	for _, l := range s.Lines {
		file := s.Files[l.File]
		if p.Files[file.Path] == nil {
			p.Files[file.Path] = &coverage.File{Text: file.Text, Lines: map[int]*coverage.Line{}}
		}
		p.Files[file.Path].Lines[l.Number] = l.coverage(counters)
		if done := work(l.Work, counters); done != (coverage.Counts{}) {
			k.Total, k.Lines[coverage.Position{File: file.Path, Line: l.Number}] = k.Total.Plus(done), done
		}
	}
	return p
}

func (l *line) coverage(counters []uint64) *coverage.Line {
	out := new(coverage.Line)
	for _, blocks := range l.Copies {
		var busiest uint64
		for _, block := range blocks {
			busiest = max(busiest, block.of(counters))
		}
		out.Hits += busiest
	}
	for _, ways := range l.Branches {
		taken := make([]uint64, len(ways))
		for way, edges := range ways {
			for _, edge := range edges {
				taken[way] += edge.of(counters)
			}
		}
		out.Branches = append(out.Branches, taken)
	}
	return out
}
