// Package coverage says which lines and branches of SPIR-V kernels have run, and what work each
// kernel and line has done. The counts depend on the kernels, their data and the simulated
// device, and never on the machine that runs the test.
//
// Give a [Recorder] to a mock, run kernels, and read its [Profile]:
//
//	var recorder coverage.Recorder
//	m := urmock.New(t, urmock.WithCoverage(&recorder))
//	runScan(m)
//	work := recorder.Profile().Kernels["scan"].Total
//	assert.EqualValues(t, 4096, work.Global.Read)
//
// Lines need a module with debug information, and are exact for one compiled with -O0 -g.
// docs/coverage.md defines each count.
package coverage

// Profile holds the counts of any number of launches. The zero value is empty.
type Profile struct {
	// Files has the sources of all kernels that were built, by path. SYCL's headers and the
	// C++ library's are left out.
	Files map[string]*File
	// Kernels has the kernels that were built, by the names that findings give them.
	Kernels map[string]*Kernel
}

// File is the coverage of one source.
type File struct {
	// Text is the source if a program passed it as a string. Its path is then a name made from
	// that text, such as "source-1a2b3c4d.cl". For a source on disk it is empty.
	Text string
	// Lines has the lines that have code, by number.
	Lines map[int]*Line
}

// Line is the coverage of one line.
type Line struct {
	// Hits is how often a work-item has run the line.
	Hits uint64
	// Branches has, for each branch on the line, how often a work-item has gone each way. A
	// condition's ways are true and false. A switch's are its default and then each case.
	Branches [][]uint64
}

// Kernel is the work that the launches of one kernel have done.
type Kernel struct {
	Launches, WorkItems uint64
	Total               Counts
	// Lines divides the total among source lines. The work of a header that is left out goes to
	// the line that called it, and work that has no line is in the total alone.
	Lines map[Position]Counts
	// NoDebugInfo is set if the kernel was compiled without source lines.
	NoDebugInfo bool
}

// Position is a line of a file in [Profile.Files].
type Position struct {
	File string
	Line int
}

// Merge adds the counts of other to p, and keeps no reference to it.
func (p *Profile) Merge(other *Profile) {
	for path, from := range other.Files {
		if p.Files == nil {
			p.Files = map[string]*File{}
		}
		if p.Files[path] == nil {
			p.Files[path] = &File{Text: from.Text, Lines: make(map[int]*Line, len(from.Lines))}
		}
		p.Files[path].merge(from)
	}
	for name, from := range other.Kernels {
		if p.Kernels == nil {
			p.Kernels = map[string]*Kernel{}
		}
		if p.Kernels[name] == nil {
			p.Kernels[name] = &Kernel{Lines: make(map[Position]Counts, len(from.Lines))}
		}
		p.Kernels[name].merge(from)
	}
}

func (f *File) merge(other *File) {
	for number, from := range other.Lines {
		line := f.line(number)
		line.Hits += from.Hits
		for branch, ways := range from.Branches {
			for way, taken := range ways {
				line.addWay(branch, way, taken)
			}
		}
	}
}

// line returns the line with a number, which it adds if need be.
func (f *File) line(number int) *Line {
	if f.Lines[number] == nil {
		f.Lines[number] = new(Line)
	}
	return f.Lines[number]
}

func (l *Line) addWay(branch, way int, taken uint64) {
	for len(l.Branches) <= branch {
		l.Branches = append(l.Branches, nil)
	}
	for len(l.Branches[branch]) <= way {
		l.Branches[branch] = append(l.Branches[branch], 0)
	}
	l.Branches[branch][way] += taken
}

func (k *Kernel) merge(other *Kernel) {
	k.Launches, k.WorkItems, k.Total = k.Launches+other.Launches, k.WorkItems+other.WorkItems, k.Total.Plus(other.Total)
	k.NoDebugInfo = k.NoDebugInfo || other.NoDebugInfo
	for at, counts := range other.Lines {
		k.Lines[at] = k.Lines[at].Plus(counts)
	}
}

// Share is how many of some lines or ways of branches have been covered.
type Share struct{ Covered, All int }

// Percent returns the share from 0 to 100. It is 0 if there is nothing to cover.
func (s Share) Percent() float64 { return 100 * float64(s.Covered) / float64(max(s.All, 1)) }

func (s *Share) add(count uint64) {
	s.All++
	if count > 0 {
		s.Covered++
	}
}

// Covered returns how many of the file's lines have run, and how many ways of its branches have
// been taken.
func (f *File) Covered() (lines, branches Share) {
	f.addShares(&lines, &branches)
	return lines, branches
}

// Covered is [File.Covered] for all files together.
func (p *Profile) Covered() (lines, branches Share) {
	for _, f := range p.Files {
		f.addShares(&lines, &branches)
	}
	return lines, branches
}

func (f *File) addShares(lines, branches *Share) {
	for _, line := range f.Lines {
		lines.add(line.Hits)
		for _, ways := range line.Branches {
			for _, taken := range ways {
				branches.add(taken)
			}
		}
	}
}
