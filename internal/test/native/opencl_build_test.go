//go:build native

package native_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestBuildsFollowTheSpecification(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "my headers")
	require.NoError(t, os.Mkdir(folder, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(folder, "value.h"), []byte("#define V 3"), 0o600))
	assert.Equal(t, result{}, execute(t, urmockRun(t, "--leaks=all", compileOpenCL(t, "builds"), folder)))
}

func TestBuildsAndAHostsChildrenLeaveEachOtherAlone(t *testing.T) {
	t.Parallel()
	binary := compileOpenCL(t, "children")
	for _, habit := range []string{"ignores", "reaps", "no-zombies", "blocks", "closes", "moves"} {
		cmd := urmockRun(t, binary, habit)
		cmd.Dir = t.TempDir()
		cmd.Env = append(cmd.Env, "XDG_CACHE_HOME="+cmd.Dir)
		assert.Equal(t, result{}, execute(t, cmd), habit)
	}
}
