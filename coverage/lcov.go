package coverage

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urmock/urmock/internal/support/fileio"
	"github.com/urmock/urmock/internal/support/plaintext"
)

// sourcesFolder is where the sources that were strings are kept, beside a tracefile. Tools such
// as genhtml need each source as a file.
const sourcesFolder = "urmock-sources"

// kernelComment starts a line that has a [kernelRecord] as JSON. The format has no place for
// kernels, and other tools pass over a comment.
const kernelComment = "#urmock-kernel "

// kernelRecord is what a summary needs of a kernel.
type kernelRecord struct {
	Name        string `json:"name"`
	Launches    uint64 `json:"launches"`
	WorkItems   uint64 `json:"workItems"`
	NoDebugInfo bool   `json:"noDebugInfo,omitzero"`
}

// The limits on a tracefile that is read.
const (
	maxRecordBytes = 1 << 20
	maxBranches    = 1 << 12 // on one line
	maxWays        = 1 << 16 // of one branch
	// maxGap is how far the number of a branch or a way may skip ahead, since each takes memory.
	maxGap = 1 << 6
)

// WriteFile saves the counts of lines, branches and launches as a tracefile in lcov's format. Sources
// that are in no file are saved beside it, in the folder urmock-sources.
func (p *Profile) WriteFile(name string) error {
	folder, err := filepath.Abs(filepath.Dir(name))
	if err != nil {
		return err
	}
	var out bytes.Buffer
	for _, path := range slices.Sorted(maps.Keys(p.Files)) {
		file := p.Files[path]
		if file.Text != "" {
			path = filepath.Join(folder, sourcesFolder, filepath.Base(path))
			if err := fileio.Write(path, []byte(file.Text)); err != nil {
				return err
			}
		}
		if strings.ContainsAny(path, "\r\n") {
			return fmt.Errorf("%s: lcov's format cannot hold the path %q, which has a line break", name, path)
		}
		file.writeRecord(&out, path)
	}
	for _, kernel := range slices.Sorted(maps.Keys(p.Kernels)) {
		k := p.Kernels[kernel]
		text, _ := json.Marshal(kernelRecord{kernel, k.Launches, k.WorkItems, k.NoDebugInfo}) // Strings and numbers always encode.
		fmt.Fprintf(&out, "%s%s\n", kernelComment, text)
	}
	return fileio.Write(name, out.Bytes())
}

func (f *File) writeRecord(out *bytes.Buffer, path string) {
	fmt.Fprintf(out, "TN:\nSF:%s\n", path)
	numbers := slices.Sorted(maps.Keys(f.Lines))
	for _, number := range numbers {
		for branch, ways := range f.Lines[number].Branches {
			reached := slices.ContainsFunc(ways, func(taken uint64) bool { return taken > 0 })
			for way, taken := range ways {
				count := "-"
				if reached {
					count = strconv.FormatUint(taken, 10)
				}
				fmt.Fprintf(out, "BRDA:%d,%d,%d,%s\n", number, branch, way, count)
			}
		}
	}
	lines, branches := f.Covered()
	fmt.Fprintf(out, "BRF:%d\nBRH:%d\n", branches.All, branches.Covered)
	for _, number := range numbers {
		fmt.Fprintf(out, "DA:%d,%d\n", number, f.Lines[number].Hits)
	}
	fmt.Fprintf(out, "LF:%d\nLH:%d\nend_of_record\n", lines.All, lines.Covered)
}

// ReadFile reads a tracefile in lcov's format. The records of one source are added up. Its kernels
// have their launches and work-items, but no [Counts].
func ReadFile(name string) (*Profile, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It is only read.
	return read(name, file)
}

func read(name string, text io.Reader) (*Profile, error) {
	r := reader{folder: filepath.Dir(name), profile: Profile{Files: map[string]*File{}}}
	lines := plaintext.NewScanner(plaintext.NewReader(text), maxRecordBytes)
	number := 1
	for ; lines.Scan(); number++ {
		// Files that have been joined with cat may each have had a byte order mark.
		if err := r.take(strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("%s:%d: the line is over the limit of %d bytes", name, number, maxRecordBytes)
	case err != nil:
		return nil, err
	case r.file != nil:
		return nil, fmt.Errorf("%s:%d: the file is cut short: end_of_record is missing", name, number-1)
	}
	return &r.profile, nil
}

// reader is the state of reading a tracefile.
type reader struct {
	folder  string
	profile Profile
	file    *File // nil between records
}

func (r *reader) take(line string) (err error) {
	if text, isKernel := strings.CutPrefix(line, kernelComment); isKernel {
		return r.takeKernel(text)
	}
	tag, value, _ := strings.Cut(line, ":")
	switch tag = strings.ToUpper(tag); tag {
	case "SF":
		r.file, err = r.source(value)
	case "END_OF_RECORD":
		r.file = nil
	case "DA", "BRDA":
		if r.file == nil {
			return fmt.Errorf("%s comes before the SF line that names its source", tag)
		}
		if tag == "DA" {
			return r.takeLine(value)
		}
		return r.takeWay(value)
	case "", "TN", "VER", "FN", "FNL", "FNA", "FNDA", "FNF", "FNH", "BRF", "BRH", "LF", "LH":
	default:
		if !strings.HasPrefix(line, "#") {
			return fmt.Errorf("%.40q is not a line of lcov's format", line)
		}
	}
	return err
}

// source returns the file that a record is about. One that [Profile.WriteFile] saved gets back
// its name and text, so that it is the same source whichever folder each shard wrote it to.
func (r *reader) source(path string) (*File, error) {
	var text []byte
	if filepath.Base(filepath.Dir(path)) == sourcesFolder {
		var err error
		text, err = os.ReadFile(filepath.Join(r.folder, sourcesFolder, filepath.Base(path)))
		if err != nil {
			text, err = os.ReadFile(path)
		}
		if err != nil {
			return nil, fmt.Errorf("keep the folder %s beside this file: %w", sourcesFolder, err)
		}
		path = filepath.Base(path)
	}
	if r.profile.Files[path] == nil {
		r.profile.Files[path] = &File{Text: string(text), Lines: map[int]*Line{}}
	}
	return r.profile.Files[path], nil
}

func (r *reader) takeKernel(text string) error {
	var k kernelRecord
	if err := json.Unmarshal([]byte(text), &k); err != nil {
		return fmt.Errorf("the comment on a kernel is damaged: %w", err)
	}
	r.profile.Merge(&Profile{Kernels: map[string]*Kernel{k.Name: {Launches: k.Launches, WorkItems: k.WorkItems, NoDebugInfo: k.NoDebugInfo}}})
	return nil
}

func (r *reader) takeLine(value string) error {
	// A checksum may follow.
	fields := strings.Split(value, ",")
	n, err := numbers(fields[:min(len(fields), 2)], 2)
	if err != nil {
		return fmt.Errorf("want DA:LINE,COUNT: %w", err)
	}
	r.file.line(int(n[0])).Hits += n[1]
	return nil
}

func (r *reader) takeWay(value string) error {
	if unreached, cut := strings.CutSuffix(value, ",-"); cut {
		value = unreached + ",0"
	}
	n, err := numbers(strings.Split(value, ","), 4)
	if err != nil {
		return fmt.Errorf("want BRDA:LINE,BRANCH,WAY,COUNT: %w", err)
	}
	line, branch, way := r.file.line(int(n[0])), n[1], n[2]
	known := 0
	if branch < uint64(len(line.Branches)) {
		known = len(line.Branches[branch])
	}
	if branch >= uint64(min(maxBranches, len(line.Branches)+maxGap)) || way >= uint64(min(maxWays, known+maxGap)) {
		return fmt.Errorf("branch %d, way %d is out of range: a line has up to %d branches of %d ways, in order", branch, way, maxBranches, maxWays)
	}
	line.addWay(int(branch), int(way), n[3])
	return nil
}

// numbers parses so many fields, of which the first is a line's number.
func numbers(fields []string, want int) (n []uint64, err error) {
	if len(fields) != want {
		return nil, fmt.Errorf("it has %d fields", len(fields))
	}
	n = make([]uint64, want)
	for i, field := range fields {
		bits := 64
		if i == 0 {
			bits = 31
		}
		n[i], err = strconv.ParseUint(strings.TrimSpace(field), 10, bits)
		if err != nil {
			return nil, fmt.Errorf("%.40q is no whole number in range", field)
		}
	}
	return n, nil
}
