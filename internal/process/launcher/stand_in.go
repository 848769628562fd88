package launcher

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// standIns returns a folder in which the library has the name of the HSA runtime, which
// has no loader to tell of it. It stays in the user's cache, so a launcher that is killed
// leaves nothing to remove. Only where that cannot be is it temporary.
func standIns(library string) (folder string, remove func(), err error) {
	folder, err = inCache("stand-ins", library)
	if err == nil && !strings.ContainsAny(folder, searchPathSyntax) && linkStandIns(folder, library) == nil {
		return folder, func() {}, nil
	}
	// TMPDIR too may hold such a character.
	for _, parent := range []string{"/tmp", "/dev/shm"} {
		folder, err = os.MkdirTemp(parent, "urmock-")
		if err == nil {
			return folder, func() { _ = os.RemoveAll(folder) }, linkStandIns(folder, library)
		}
	}
	return "", func() {}, fmt.Errorf("making a folder for the HSA stand-in: %w", err)
}

// searchPathSyntax is what the dynamic linker does not take for part of a folder's name.
const searchPathSyntax = ":;$"

func linkStandIns(folder, library string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for _, name := range []string{"libhsa-runtime64.so.1", "libhsa-runtime64.so"} {
		if err := os.Symlink(library, filepath.Join(folder, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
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
