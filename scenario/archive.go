package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxArchive is the size of the largest scenario file.
const maxArchive = 64 << 20

// archive is a scenario file, copied for testscript as tidy UTF-8.
type archive struct {
	path, script string
	// dir is a temporary folder that holds cleanPath and the script's working folder.
	dir, cleanPath string
	clean          []byte
	usesCRLF       bool
}

func openArchive(path string) (*archive, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxArchive+1))
	switch {
	case err != nil:
		return nil, err
	case len(text) > maxArchive:
		return nil, fmt.Errorf("a scenario may be at most %d MiB", maxArchive>>20)
	}
	parsed := txtar.Parse(tidy(text))
	if err := checkArchive(parsed); err != nil {
		return nil, err
	}
	for i, f := range parsed.Files {
		parsed.Files[i].Data = tidy(f.Data)
	}
	a := &archive{path: path, script: string(parsed.Comment), clean: txtar.Format(parsed), usesCRLF: bytes.Contains(text, []byte("\r\n"))}
	if a.dir, err = os.MkdirTemp("", "urmock-scenario"); err != nil {
		return nil, err
	}
	a.cleanPath = filepath.Join(a.dir, "scenario"+extension)
	if err := os.WriteFile(a.cleanPath, a.clean, 0o600); err != nil {
		return nil, errors.Join(err, os.RemoveAll(a.dir))
	}
	return a, nil
}

// tidy drops what an editor may add or remove unseen: space at the ends of lines,
// and blank lines at the end. Output is tidied too, so that it compares equal.
func tidy(text []byte) []byte {
	var tidied []byte
	for line := range bytes.Lines(bytes.TrimRight(text, " \t\r\n")) {
		tidied = append(append(tidied, bytes.TrimRight(line, " \t\r\n")...), '\n')
	}
	return tidied
}

// checkArchive refuses a script that would pass by doing nothing, as one does whose
// lines all run into its first comment, and files that would land outside its folder.
func checkArchive(a *txtar.Archive) error {
	for _, f := range a.Files {
		if !filepath.IsLocal(f.Name) || strings.Contains(f.Name, "$") {
			return fmt.Errorf("the file %q does not lie within the scenario's folder", f.Name)
		}
	}
	if bytes.ContainsRune(a.Comment, '\r') {
		return errors.New("lines end in CR alone: save the file with LF or CRLF")
	}
	for line := range bytes.Lines(a.Comment) {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			return nil
		}
	}
	return errors.New("the script has no commands")
}

// saveUpdates carries what testscript changed in the copy over to the real file.
func (a *archive) saveUpdates() error {
	updated, err := os.ReadFile(a.cleanPath)
	if err != nil || bytes.Equal(updated, a.clean) {
		return err
	}
	if a.usesCRLF {
		updated = bytes.ReplaceAll(updated, []byte("\n"), []byte("\r\n"))
	}
	return os.WriteFile(a.path, updated, 0o666)
}
