package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/urmock/urmock/internal/support/fileio"
	"github.com/urmock/urmock/internal/support/lazy"
)

// The limits on a scenario: its bytes, and the files in it.
const (
	maxArchive = 64 << 20
	maxFiles   = 1000
)

// archive is a scenario file, with a normalised UTF-8 copy for testscript.
type archive struct {
	path, script string
	// dir is a temporary folder that holds cleanPath and the script's working folder.
	dir, cleanPath string
	clean          []byte
	// An update is saved with the file's original encoding and line ends.
	encoding encoding.Encoding
	usesCRLF bool
}

func openArchive(path string) (*archive, error) {
	saved, err := fileio.Read(path, maxArchive)
	if err != nil {
		return nil, err
	}
	form := encodingOf(saved)
	text, err := form.NewDecoder().Bytes(saved)
	if err != nil {
		return nil, err
	}
	parsed := txtar.Parse(tidy(text))
	if err := checkArchive(parsed); err != nil {
		return nil, err
	}
	for i, f := range parsed.Files {
		parsed.Files[i].Data = tidy(f.Data)
	}
	parsed.Comment = plainSpaces(parsed.Comment)
	a := &archive{path: path, script: string(parsed.Comment)}
	parsed.Comment = renameProcessCommands(parsed.Comment)
	a.clean = txtar.Format(parsed)
	a.encoding, a.usesCRLF = form, bytes.Contains(text, []byte("\r\n"))
	a.dir, err = os.MkdirTemp("", "urmock-scenario")
	if err != nil {
		return nil, err
	}
	a.cleanPath = filepath.Join(a.dir, "scenario"+extension)
	if err := os.WriteFile(a.cleanPath, a.clean, 0o600); err != nil {
		return nil, errors.Join(err, os.RemoveAll(a.dir))
	}
	return a, nil
}

// encodingOf returns the encoding that a file's byte order mark names.
func encodingOf(saved []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(saved, []byte("\ufeff")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(saved, []byte{0xff, 0xfe}):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(saved, []byte{0xfe, 0xff}):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}

// tidy drops what an editor may add or remove invisibly: space at the ends of lines, and blank
// lines at the end. Output is tidied too, so that it compares equal.
func tidy(text []byte) []byte {
	text = bytes.TrimRight(text, " \t\r\n")
	tidied := make([]byte, 0, len(text)+1)
	for line := range bytes.Lines(text) {
		tidied = append(append(tidied, bytes.TrimRight(line, " \t\r\n")...), '\n')
	}
	return tidied
}

var quotedOrNoBreakSpace = lazy.Regexp("'[^'\n]*'|\u00a0")

// plainSpaces replaces the no-break spaces of a script that was copied from a web page,
// except in quotes.
func plainSpaces(script []byte) []byte {
	if !bytes.ContainsRune(script, '\u00a0') {
		return script
	}
	return quotedOrNoBreakSpace().ReplaceAllFunc(script, func(match []byte) []byte {
		if match[0] == '\'' {
			return match
		}
		return []byte(" ")
	})
}

// checkArchive refuses a script that would pass by doing nothing, such as one whose line ends
// make all of it one comment. It also refuses files that would be written outside the
// scenario's folder.
func checkArchive(a *txtar.Archive) error {
	if len(a.Files) > maxFiles {
		return fmt.Errorf("a scenario may hold up to %d files", maxFiles)
	}
	for _, f := range a.Files {
		if !filepath.IsLocal(f.Name) || strings.Contains(f.Name, "$") {
			return fmt.Errorf("the file %q does not lie within the scenario's folder", f.Name)
		}
	}
	if bytes.ContainsRune(a.Comment, '\r') {
		return errors.New("lines end in CR alone: save the file with LF or CRLF")
	}
	for line := range bytes.Lines(a.Comment) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && line[0] != '#' {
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
	parsed := txtar.Parse(updated)
	parsed.Comment = []byte(a.script)
	updated = txtar.Format(parsed)
	if a.usesCRLF {
		updated = bytes.ReplaceAll(updated, []byte("\n"), []byte("\r\n"))
	}
	updated, err = a.encoding.NewEncoder().Bytes(updated)
	if err != nil {
		return err
	}
	return os.WriteFile(a.path, updated, 0o666)
}
