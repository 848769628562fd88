package launcher

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/urmock/urmock/internal/process/wire"
)

const libraryName = "liburmock.so"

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
	cached, err := cachedLibrary(ctx, executable, log)
	if err != nil {
		return "", fmt.Errorf("%s is not beside %s, nor named by %s, and building it, which needs Go and a C compiler, failed: %w",
			libraryName, executable, wire.LibraryVariable, err)
	}
	return cached, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// inCache returns the folder in the user's cache for a key.
func inCache(topic, key string) (string, error) {
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "urmock", topic, digest(key)), err
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:8])
}

func cachedLibrary(ctx context.Context, executable string, log io.Writer) (string, error) {
	from, err := findSource(ctx)
	if err != nil {
		return "", err
	}
	owner, state, err := from.identity(executable)
	if err != nil {
		return "", err
	}
	folder, err := inCache("library", owner+runtime.GOARCH)
	path := filepath.Join(folder, digest(state), libraryName)
	if err != nil || exists(path) {
		return path, err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	// Of tests that start side by side, one builds and the others wait.
	unlock, err := lockedfile.MutexAt(folder + ".lock").Lock()
	if err != nil {
		return "", err
	}
	defer unlock()
	if exists(path) {
		return path, nil
	}
	_, _ = fmt.Fprintf(log, "building %s, once\n", path)
	// What is there is from an earlier state, or from a build that was interrupted.
	if err := os.RemoveAll(folder); err != nil {
		return "", err
	}
	scratch := filepath.Join(folder, "partial")
	if err := from.build(ctx, filepath.Join(scratch, libraryName)); err != nil {
		return "", err
	}
	return path, os.Rename(scratch, filepath.Dir(path))
}
