package launcher

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// linkStandIns returns a new folder in which the library has the name of the HSA
// runtime, which has no loader to tell of it.
func linkStandIns(library string) (folder string, err error) {
	// TMPDIR may hold a character that would split the search path.
	for _, parent := range []string{"/tmp", "/dev/shm"} {
		if folder, err = os.MkdirTemp(parent, "urmock-"); err == nil {
			break
		}
	}
	if err != nil {
		return "", fmt.Errorf("making a folder for the HSA stand-in: %w", err)
	}
	for _, name := range []string{"libhsa-runtime64.so.1", "libhsa-runtime64.so"} {
		if err := os.Symlink(library, filepath.Join(folder, name)); err != nil {
			return "", errors.Join(err, os.RemoveAll(folder))
		}
	}
	return folder, nil
}

// searchFirst puts a folder at the start of env's search path for libraries.
func searchFirst(folder string, env []string) []string {
	const prefix = "LD_LIBRARY_PATH="
	path := folder
	for _, entry := range env {
		// An empty entry would stand for the working folder.
		if rest, ok := strings.CutPrefix(entry, prefix); ok && rest != "" {
			path = folder + ":" + rest
		}
	}
	return append(env, prefix+path)
}
