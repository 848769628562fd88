package launcher

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/urmock/urmock/internal/sdk"
)

// pythonFolder is where the pytest plugin lies among the stand-ins.
const pythonFolder = "python"

var plugin = sync.OnceValue(sdk.Python)

// pluginDigest keeps apart the plugins of two builds of the command that use one library's path.
var pluginDigest = sync.OnceValue(func() string { return digest(fmt.Sprintf("%s", plugin())) })

// standIns returns a folder with what programs must find on a search path: the pytest plugin, and
// the library under the name of the HSA runtime, which has no loader to tell of it. It stays in the
// user's cache, so a launcher that is killed leaves nothing to remove. Only where that cannot be is
// it temporary.
func standIns(library string) (folder string, remove func(), err error) {
	folder, err = inCache("stand-ins", library+pluginDigest())
	if err == nil && !strings.ContainsAny(folder, searchPathSyntax) && writeStandIns(folder, library) == nil {
		return folder, func() {}, nil
	}
	// TMPDIR too may hold such a character.
	for _, parent := range []string{"/tmp", "/dev/shm"} {
		folder, err = os.MkdirTemp(parent, "urmock-")
		if err == nil {
			return folder, func() { _ = os.RemoveAll(folder) }, writeStandIns(folder, library)
		}
	}
	return "", func() {}, fmt.Errorf("making a folder for the HSA stand-in and the pytest plugin: %w", err)
}

// searchPathSyntax is what the dynamic linker does not take for part of a folder's name.
const searchPathSyntax = ":;$"

func writeStandIns(folder, library string) error {
	if err := sdk.Write(filepath.Join(folder, pythonFolder), plugin()); err != nil {
		return err
	}
	for _, name := range []string{"libhsa-runtime64.so.1", "libhsa-runtime64.so"} {
		if err := os.Symlink(library, filepath.Join(folder, name)); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// searchFirst puts the stand-ins in folder at the start of env's search paths.
func searchFirst(folder string, env []string) []string {
	return append(env, prepended("LD_LIBRARY_PATH", folder, env), prepended("PYTHONPATH", filepath.Join(folder, pythonFolder), env))
}

// prepended returns env's entry for a search path, with folder at its start.
func prepended(variable, folder string, env []string) string {
	for _, entry := range slices.Backward(env) {
		// An empty element would stand for the working folder.
		if rest, ok := strings.CutPrefix(entry, variable+"="); ok && rest != "" {
			return variable + "=" + folder + ":" + rest
		}
	}
	return variable + "=" + folder
}
