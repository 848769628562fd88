//go:build native

package minisycl_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/replay"
	"github.com/urmock/urmock/ur/loader"
	"github.com/urmock/urmock/urmock"
)

var update = flag.Bool("update", false, "rewrite "+recording)

func TestSaxpyOnARealDriver(t *testing.T) {
	root := os.Getenv("URMOCK_DPCPP")
	require.NotEmpty(t, root, "URMOCK_DPCPP must name the folder of DPC++")
	library, err := loader.Open(filepath.Join(root, "lib", "libur_loader.so.0"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, library.Close()) })
	path := filepath.Join(t.TempDir(), "saxpy.jsonl")
	if *update {
		path = recording
	}

	t.Run("without a mock", func(t *testing.T) {
		require.NoError(t, saxpyFrom(compiled, library))
	})
	t.Run("record", func(t *testing.T) {
		require.NoError(t, saxpyFrom(compiled, urmock.New(t, replay.Record(t, path, library.Backend))))
	})
	t.Run("replay", func(t *testing.T) {
		require.NoError(t, saxpyFrom(compiled, urmock.New(t, replay.From(t, path))))
	})
}
