package page

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/internal/support/fileio"
	"github.com/urmock/urmock/internal/support/plaintext"
)

// The limits on a source that is shown. Each of its lines is a row of a table.
const (
	maxSourceSize  = 16 << 20
	maxSourceLines = 500_000
)

// sources reads each source file once.
type sources struct {
	// folder is the working directory, or empty if that is not known.
	folder string
	read   map[string][]string
}

// newSources takes a profile, which may be nil, for the sources that are in no file.
func newSources(profile *coverage.Profile) *sources {
	folder, _ := os.Getwd() // Without it, paths are shown in full.
	s := &sources{folder: folder, read: map[string][]string{}}
	if profile != nil {
		for path, file := range profile.Files {
			if file.Text != "" {
				s.read[path] = splitLines([]byte(file.Text))
			}
		}
	}
	return s
}

// absolute returns a form of a path that is the same however the path was spelled.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

// shortName returns a path relative to the working directory, if it is below that.
func (s *sources) shortName(path string) string {
	relative, err := filepath.Rel(s.folder, path)
	if err != nil || path == "" || !filepath.IsLocal(relative) {
		return path
	}
	return relative
}

// lines returns the lines of a file, or nil if it cannot be read.
func (s *sources) lines(path string) []string {
	lines, known := s.read[path]
	if !known {
		text, _ := fileio.ReadRegular(path, maxSourceSize) // The page shows the place without its source.
		lines = splitLines(text)
		s.read[path] = lines
	}
	return lines
}

// splitLines replaces what is not valid UTF-8. It returns nil for a text that is over a limit.
func splitLines(text []byte) []string {
	if len(text) > maxSourceSize {
		return nil
	}
	lines := plaintext.Lines(text)
	if len(lines) > maxSourceLines {
		return nil
	}
	for i, line := range lines {
		lines[i] = strings.ToValidUTF8(line, "\ufffd")
	}
	return lines
}
