package launcher

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/urmock/urmock/internal/process/libbuild"
	"github.com/urmock/urmock/internal/support/version"
)

// source is the module that this executable was built from.
type source struct {
	// release is empty for a checkout, which can change.
	release string
	// folder is empty if the release has to be fetched.
	folder string
}

// module is what the go command says of one.
type module struct {
	Version, Dir string
	Replace      *module
}

func findSource(ctx context.Context) (source, error) {
	s := source{release: version.Fetchable()}
	_, file, _, _ := runtime.Caller(0)
	if folder := filepath.Join(filepath.Dir(file), "..", "..", ".."); filepath.IsAbs(folder) && exists(filepath.Join(folder, "cmd", "liburmock")) {
		s.folder = folder
	}
	switch {
	case s != source{}:
		return s, nil
	case !testing.Testing():
		return s, errors.New("the checkout that it was built from cannot be found")
	}
	// A test that is vendored or built with -trimpath knows neither, but it runs in its module.
	m, err := describeModule(exec.CommandContext(ctx, "go", "list", "-m", "-json", version.Module))
	if m.Replace != nil || m.Version == "" {
		return source{folder: cmp.Or(m.Replace, &m).Dir}, err
	}
	return source{release: m.Version}, err
}

// identity returns who a library is built for, and a text that changes when that needs
// a new one. A test binary is new each time, so it goes by its source instead.
func (s source) identity(executable string) (owner, state string, err error) {
	switch {
	case s.release != "":
		return s.release, "", nil
	case testing.Testing():
		state, err = stateOf(s.folder)
		return s.folder, state, err
	}
	state, err = stateOf(executable)
	return executable, state, err
}

func isSource(path string) bool {
	return slices.Contains([]string{".go", ".c", ".h", ".map", ".mod"}, filepath.Ext(path)) && !strings.HasSuffix(path, "_test.go")
}

// stateOf lists the size and time of the file root, or of the sources in that folder.
func stateOf(root string) (string, error) {
	var state strings.Builder
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case entry.IsDir() || path != root && !isSource(path):
			return nil
		}
		file, err := entry.Info()
		if err == nil {
			fmt.Fprintln(&state, path, file.Size(), file.ModTime().UnixNano())
		}
		return err
	})
	return state.String(), err
}

// build leaves the library at path.
func (s source) build(ctx context.Context, path string) error {
	if s.folder == "" {
		m, err := describeModule(goCommand(ctx, os.TempDir(), "mod", "download", "-json", version.Module+"@"+s.release))
		if err != nil {
			return err
		}
		s.folder = m.Dir
	}
	flags := "-s " + version.LinkerFlag(cmp.Or(s.release, version.String()))
	return libbuild.Library{Source: s.folder, Output: path, LinkerFlags: flags, Env: goEnv}.Build(ctx)
}

// goEnv leaves out what suits only the user's own project, such as -mod=vendor.
var goEnv = []string{"GOWORK=off", "GOFLAGS=-mod=readonly -buildvcs=false", "GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH}

func goCommand(ctx context.Context, folder string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = folder
	cmd.Env = append(cmd.Environ(), goEnv...)
	return cmd
}

func describeModule(cmd *exec.Cmd) (m module, err error) {
	described, err := outputOf(cmd)
	if err == nil {
		err = json.Unmarshal(described, &m)
	}
	return m, err
}

func outputOf(cmd *exec.Cmd) ([]byte, error) {
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w\n%s%s", err, output, complaints.Bytes())
	}
	return output, nil
}
