package tally

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client/cxxname"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/internal/compute/spirv"
)

// index finds the lines of a sheet that instructions belong to, and adds those that it lacks.
type index struct {
	sheet     Sheet
	files     map[string]int // by the path in the module; -1 for one that is left out
	lines     map[[2]int]*line
	locations map[spirv.Location][]frame
	// branches holds each branch's place among those of its line, for the functions in surveyed.
	branches map[*spirv.Value]int
	surveyed map[*spirv.Function]bool
}

// frame is one of an instruction's [spirv.Value.Frames] that is in the user's own code.
type frame struct {
	*line
	// inlined identifies the call by which the compiler inlined the frame's function, or is 0.
	inlined uint32
	// calls is set if the instruction is not the line's own, but that of a function which it calls.
	calls bool
}

func newIndex() *index {
	return &index{
		files: map[string]int{}, lines: map[[2]int]*line{}, locations: map[spirv.Location][]frame{},
		branches: map[*spirv.Value]int{}, surveyed: map[*spirv.Function]bool{},
	}
}

// frames returns the user's own lines that an instruction is part of, innermost first.
func (x *index) frames(v *spirv.Value) []frame {
	own, known := x.locations[v.Location()]
	if known {
		return own
	}
	inlined := append(v.InlinedCalls(), 0)
	for i, f := range v.Frames() {
		if f.Line == 0 {
			continue
		}
		if file := x.file(v, f.File); file >= 0 {
			own = append(own, frame{x.line(file, f.Line), inlined[i], i > 0})
		}
	}
	x.locations[v.Location()] = own
	return own
}

func (x *index) line(file, number int) *line {
	l := x.lines[[2]int{file, number}]
	if l == nil {
		l = &line{File: file, Number: number}
		x.lines[[2]int{file, number}], x.sheet.Lines = l, append(x.sheet.Lines, l)
	}
	return l
}

func (x *index) file(v *spirv.Value, path string) int {
	if _, known := x.files[path]; !known {
		x.files[path] = x.addFile(v, path)
	}
	return x.files[path]
}

func (x *index) addFile(v *spirv.Value, path string) int {
	// Compilers put the names of what they supply themselves in angle brackets.
	if path == "" || strings.HasSuffix(path, ">") || cxxname.IsLibrary(finding.Frame{File: filepath.Clean(path)}) {
		return -1
	}
	s := sourceAt(v, path)
	if i := slices.Index(x.sheet.Files, s); i >= 0 {
		return i
	}
	x.sheet.Files = append(x.sheet.Files, s)
	return len(x.sheet.Files) - 1
}

// sourceAt gives a source the name under which the counts of all processes add up.
func sourceAt(v *spirv.Value, path string) source {
	if text, carried := v.SourceText(path); carried {
		return source{v.SourceName(path), text}
	}
	// A relative path that leads nowhere from here is relative to where it was compiled.
	if absolute, err := filepath.Abs(path); err == nil {
		if _, err := os.Stat(absolute); err == nil {
			path = absolute
		}
	}
	return source{Path: filepath.Clean(path)}
}

// ways returns the counters of each way of a branch, or nil if it is not in the user's own code.
func (x *index) ways(branch *spirv.Value) [][]sum {
	x.survey(branch.Block.Function)
	place, own := x.branches[branch]
	if !own {
		return nil
	}
	return x.frames(branch)[0].Branches[place]
}

// survey adds a function's branches to their lines. They are numbered afresh for each inlined
// call, as for each function, so that the copies of one branch in the source add up.
func (x *index) survey(f *spirv.Function) {
	if x.surveyed[f] {
		return
	}
	x.surveyed[f] = true
	earlier := map[frame]int{}
	for _, b := range f.Blocks {
		branch := b.Terminator()
		if len(branch.Targets) < 2 || branch.Op == spirv.OpBranchConditional && branch.Targets[0] == branch.Targets[1] {
			continue
		}
		frames := x.frames(branch)
		if len(frames) == 0 || frames[0].calls {
			continue
		}
		at, place := frames[0], earlier[frames[0]]
		x.branches[branch], earlier[at] = place, place+1
		if place == len(at.Branches) {
			at.Branches = append(at.Branches, nil)
		}
		for len(at.Branches[place]) < len(branch.Targets) {
			at.Branches[place] = append(at.Branches[place], nil)
		}
	}
}

// ofModule returns the sheet that lists a module's lines, branches and kernels.
func ofModule(module *spirv.Module) *Sheet {
	x := newIndex()
	for _, f := range module.Functions {
		x.survey(f)
		for _, b := range f.Blocks {
			for _, v := range b.Instructions {
				x.frames(v)
			}
		}
	}
	traits := map[*spirv.Function]lineTraits{}
	for _, k := range module.Kernels {
		// One whose lines are all a library's is that library's own, and none that a test has missed.
		if t := x.traitsOf(k.Function, traits); t.own || !t.any {
			x.sheet.Built = append(x.sheet.Built, builtKernel{kernelname.Short(k.Name), !t.any})
		}
	}
	return &x.sheet
}

// lineTraits say whether a function or its callees have any source line, and one of the user's own.
type lineTraits struct{ any, own bool }

func (x *index) traitsOf(f *spirv.Function, known map[*spirv.Function]lineTraits) lineTraits {
	t, visited := known[f]
	if visited {
		return t
	}
	known[f] = t // in case it recurses
	for _, b := range f.Blocks {
		for _, v := range b.Instructions {
			t.any, t.own = t.any || v.HasLine(), t.own || len(x.frames(v)) > 0
			for _, callee := range v.Callees() {
				below := x.traitsOf(callee, known)
				t.any, t.own = t.any || below.any, t.own || below.own
			}
		}
	}
	known[f] = t
	return t
}
