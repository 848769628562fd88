package profile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/urmock/urmock/internal/support/plaintext"
)

// The limits on a file, far above any real machine.
const (
	maxFileSize = 4 * miB
	maxDevices  = 256
)

// Load returns the built-in profile of that name or else reads the file, as [Read] does.
func Load(nameOrPath string) (*Profile, error) {
	builtin, unknown := Named(nameOrPath)
	if unknown == nil {
		return builtin, nil
	}
	file, err := os.Open(nameOrPath)
	if errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(nameOrPath, `./\`) {
		return nil, unknown
	}
	if err != nil {
		return nil, fmt.Errorf("reading a profile: %w", err)
	}
	defer file.Close() //nolint:errcheck // It is only read.
	return Read(nameOrPath, file)
}

// Read reads a profile in YAML, or the output of "clinfo --json". Its errors start
// with name and, where there is one, the line at fault.
func Read(name string, r io.Reader) (*Profile, error) {
	data, err := io.ReadAll(io.LimitReader(plaintext.NewReader(r), maxFileSize+1))
	var p *Profile
	switch {
	case err != nil:
	case len(data) > maxFileSize:
		err = fmt.Errorf("a profile may have up to %d MiB", maxFileSize/miB)
	case bytes.Contains(data, []byte(`"CL_PLATFORM_NAME"`)), bytes.Contains(data, []byte(`"icd_loader"`)):
		p, err = readClinfo(data)
	default:
		p, err = readYAML(data)
	}
	if at, ok := errors.AsType[*lineError](err); ok {
		return nil, fmt.Errorf("%s:%d: %w", name, at.line, at.err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return p, nil
}

type lineError struct {
	line int
	err  error
}

func (e *lineError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.err) }

var errTooManyDevices = fmt.Errorf("a profile may have up to %d devices, and as many platforms", maxDevices)
