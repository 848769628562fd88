package guest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/urmock/urmock/internal/client/runtimes"
	"github.com/urmock/urmock/internal/process/wire"
)

// LinkedEnvironment returns the environment that leads each loader to the library that the
// program is linked with. That holds under a launcher too, whose library may be another copy:
// a loader would start that as a second mock, which the program's hooks are not on.
func LinkedEnvironment(env []string, library string) ([]string, error) {
	library, err := filepath.Abs(library)
	if err != nil {
		return nil, err
	}
	launchers := ""
	if i := slices.IndexFunc(env, func(entry string) bool { return strings.HasPrefix(entry, wire.LibraryVariable+"=") }); i >= 0 {
		launchers = strings.TrimPrefix(env[i], wire.LibraryVariable+"=")
	}
	hasLauncher := launchers != "" && slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, wire.LauncherVariable+"=") })
	if hasLauncher && isSameFile(library, launchers) {
		return env, nil
	}
	library, err = nameForLoaders(library)
	if err != nil {
		return nil, err
	}
	if !hasLauncher {
		return runtimes.Environment(env, library), nil
	}
	for i, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); value == launchers {
			env[i] = name + "=" + library
		}
	}
	return env, nil
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// nameForLoaders returns a path to the library that a loader will not split.
func nameForLoaders(library string) (string, error) {
	if !strings.ContainsAny(filepath.Dir(library), runtimes.PathSyntax) {
		return library, nil
	}
	// The descriptor stays open for as long as the process lives.
	folder, err := syscall.Open(filepath.Dir(library), syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	return fmt.Sprintf("/proc/%d/fd/%d/%s", os.Getpid(), folder, filepath.Base(library)), err
}
