// Package scenario runs scripts that drive the mock, for people who do not write Go.
//
// A scenario is one txtar file: a script, followed by the files that it uses, such
// as a profile, kernels and expected output.
//
//	urContextCreate gpu -> ctx
//	before urUSMDeviceAlloc once fail OUT_OF_DEVICE_MEMORY
//	urUSMDeviceAlloc ctx gpu size=1MiB fails OUT_OF_DEVICE_MEMORY
//	urContextRelease ctx
//
// Scripts are those of [testscript], with a command for every UR entry point and
// some more for rules and checks; docs/scenarios.md describes them. Each runs on a
// mock of its own, and fails on any finding that it does not expect.
//
// [Test] runs scenarios from go test, and the command "urmock test" from anywhere.
package scenario

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/urmock/urmock/urmock"
)

const extension = ".txtar"

// DefaultTimeout is how long a scenario may take unless [Options] say otherwise.
const DefaultTimeout = time.Minute

// Options say how scenarios run. The zero value is ready to use.
type Options struct {
	// Mock sets up each scenario's mock, for instance with Go kernels. A script's
	// own choices come after these.
	Mock []urmock.Option
	// Update rewrites a file of the archive when "cmp stdout FILE" finds it different.
	Update bool
	// Strict fails a scenario that has [Result.Warnings].
	Strict bool
	// Timeout limits each scenario. Zero means DefaultTimeout.
	Timeout time.Duration

	// Tests lower the limits, which are in bytes.
	memoryLimit, outputLimit int
}

// Scenario is a script file.
type Scenario struct {
	// Name is its path below the folder it was found in, without the extension.
	Name string
	Path string
}

// Find returns the scenarios at paths, each a file or a folder to search, in a
// fixed order. A search passes over names that start with a dot. A path with no
// scenarios is an error.
func Find(paths ...string) ([]Scenario, error) {
	var all []Scenario
	seen := map[string]bool{}
	for _, path := range paths {
		found, err := findIn(path)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("%s: no scenarios: their names end in %s", path, extension)
		}
		all = append(all, found...)
	}
	return slices.DeleteFunc(all, func(s Scenario) bool {
		defer func() { seen[s.Path] = true }()
		return seen[s.Path]
	}), nil
}

func findIn(root string) ([]Scenario, error) {
	named := func(name, path string) Scenario {
		return Scenario{strings.TrimSuffix(name, filepath.Ext(name)), filepath.Clean(path)}
	}
	if info, err := os.Stat(root); err != nil {
		return nil, err
	} else if !info.IsDir() {
		return []Scenario{named(filepath.Base(root), root)}, nil
	}
	var found []Scenario
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		// Editors and macOS leave hidden files under a scenario's name.
		switch isHidden := entry.Name()[0] == '.'; {
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case !isHidden && !entry.IsDir() && strings.EqualFold(filepath.Ext(name), extension):
			found = append(found, named(name, filepath.Join(root, name)))
		}
		return nil
	})
	return found, err
}

// Test runs the scenarios at paths as parallel subtests of t.
func Test(t *testing.T, paths ...string) {
	t.Helper()
	Options{}.Test(t, paths...)
}

// Test is the function [Test] with options.
func (o Options) Test(t *testing.T, paths ...string) {
	t.Helper()
	scenarios, err := Find(paths...)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range scenarios {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			result := o.Run(t.Context(), s)
			for _, warning := range result.Warnings {
				t.Logf("warning: %s: %s", s.Path, warning)
			}
			switch result.Outcome {
			case Failed:
				t.Errorf("\n%s", result.Log)
			case Skipped:
				t.Skip(result.Message)
			case Passed:
			}
		})
	}
}
