package dpcpp

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

const levelZeroVersion = "1.33.1"

// LevelZeroLoader returns a folder that has a recent libze_loader.so.1, which DPC++'s Level Zero
// adapters need. It is installed into the user's cache the first time.
func LevelZeroLoader(t testing.TB) string {
	t.Helper()
	prefix, err := installLevelZero()
	require.NoError(t, err)
	return filepath.Join(prefix, "lib")
}

var installLevelZero = sync.OnceValues(func() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	// A conda environment cannot be moved into place, so a file marks a whole one.
	prefix := filepath.Join(cache, "urmock", "level-zero-"+levelZeroVersion)
	installed := filepath.Join(prefix, ".installed")
	if _, err := os.Stat(installed); err == nil {
		return prefix, nil
	}
	if err := os.RemoveAll(prefix); err != nil {
		return "", err
	}
	cmd := exec.Command("micromamba", "create", "--yes", "--quiet", "--prefix", prefix,
		"--override-channels", "--channel", "conda-forge", "level-zero="+levelZeroVersion)
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%v: %w\n%s", cmd, err, output)
	}
	// The second adapter of DPC++ 2025.2 opens the loader by this name, which the package lacks.
	if err := os.Symlink("libze_loader.so.1", filepath.Join(prefix, "lib", "libze_loader.so")); err != nil {
		return "", err
	}
	return prefix, os.WriteFile(installed, nil, 0o666)
})
