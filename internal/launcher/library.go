package launcher

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/urmock/urmock/internal/wire"
)

const (
	modulePath  = "github.com/urmock/urmock"
	libraryName = "liburmock.so"
)

// FindLibrary returns the path of liburmock.so: that in URMOCK_LIBRARY, or else the
// one beside the executable, or else one in the user's cache. That one is built the
// first time, from the executable's own version of the module, which log is told of.
func FindLibrary(ctx context.Context, log io.Writer) (string, error) {
	if named := os.Getenv(wire.LibraryVariable); named != "" {
		if _, err := os.Stat(named); err != nil {
			return "", fmt.Errorf("%s: %w", wire.LibraryVariable, err)
		}
		return filepath.Abs(named)
	}
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	if beside := filepath.Join(filepath.Dir(executable), libraryName); exists(beside) {
		return beside, nil
	}
	release := ownRelease()
	cached, err := cachePath(executable, release)
	if err != nil || exists(cached) {
		return cached, err
	}
	_, _ = fmt.Fprintf(log, "building %s, once\n", cached)
	if err := buildLibrary(ctx, release, cached); err != nil {
		return "", fmt.Errorf("building %s, which needs Go and a C compiler: %w", libraryName, err)
	}
	return cached, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// ownRelease returns the module's path and version, or "" if it was built from a checkout.
func ownRelease() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range slices.Concat(build.Deps, []*debug.Module{&build.Main}) {
			if module.Path == modulePath && module.Sum != "" && module.Replace == nil {
				return modulePath + "@" + module.Version
			}
		}
	}
	return ""
}

// cachePath names a library after its release or, as a checkout can change under one
// version, after the executable that was built from it.
func cachePath(executable, release string) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	if release == "" && testing.Testing() {
		// A test binary is new each time, and does not know its dependencies' versions.
		if release, err = sourceState(); err != nil {
			return "", err
		}
	}
	if release == "" {
		file, err := os.Stat(executable)
		if err != nil {
			return "", err
		}
		release = fmt.Sprint(executable, file.Size(), file.ModTime().UnixNano())
	}
	sum := sha256.Sum256([]byte(release + runtime.GOARCH))
	return filepath.Join(cache, "urmock", "library", fmt.Sprintf("%x", sum[:8]), libraryName), nil
}

// sourceState returns a text that changes whenever the library's source may have.
func sourceState() (string, error) {
	folder, err := checkout()
	if err != nil {
		return "", err
	}
	var state strings.Builder
	err = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != folder && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case entry.IsDir() || strings.HasSuffix(path, "_test.go"):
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

func buildLibrary(ctx context.Context, release, path string) error {
	source, err := sourceFolder(ctx, release)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	// Tests that start side by side each build their own, and none sees half of one.
	scratch, err := os.MkdirTemp(filepath.Dir(path), "build")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // It is in a cache.
	built := filepath.Join(scratch, libraryName)
	if _, err := runGo(ctx, source, BuildArgs(source, built)...); err != nil {
		return err
	}
	return os.Rename(built, path)
}

// BuildArgs returns the arguments with which go builds the library at path, from the
// module in the absolute folder source.
func BuildArgs(source, path string) []string {
	folder := filepath.Join(source, "cmd", "liburmock")
	versions := `-ldflags=-extldflags '-Xlinker "--version-script=` + filepath.Join(folder, "hsa.map") + `"'`
	return []string{"build", "-buildmode=c-shared", "-buildvcs=false", versions, "-o", path, folder}
}

func sourceFolder(ctx context.Context, release string) (string, error) {
	if release != "" {
		var module struct{ Dir string }
		described, err := runGo(ctx, os.TempDir(), "mod", "download", "-json", release)
		if err == nil {
			err = json.Unmarshal(described, &module)
		}
		return module.Dir, err
	}
	return checkout()
}

// checkout returns the folder of the source that this was built from.
func checkout() (string, error) {
	_, file, _, _ := runtime.Caller(0)
	checkout := filepath.Join(filepath.Dir(file), "..", "..")
	if !filepath.IsAbs(checkout) || !exists(filepath.Join(checkout, "cmd", "liburmock")) {
		return "", errors.New(`the checkout that this was built from cannot be found; run "make build" in one, and keep bin/liburmock.so beside bin/urmock`)
	}
	return checkout, nil
}

func runGo(ctx context.Context, folder string, args ...string) ([]byte, error) {
	var complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = folder, &complaints
	// What suits the user's own project, such as -mod=vendor, does not suit this module.
	cmd.Env = append(cmd.Environ(), "CGO_ENABLED=1", "GOWORK=off", "GOFLAGS=-mod=readonly", "GOOS="+runtime.GOOS, "GOARCH="+runtime.GOARCH)
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w\n%s%s", err, output, complaints.Bytes())
	}
	return output, nil
}
