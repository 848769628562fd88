//go:build native

package replay_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/ur/loader"
	"github.com/urmock/urmock/urmock"
)

func TestARealDriverIsReplayed(t *testing.T) {
	root := os.Getenv("URMOCK_DPCPP")
	require.NotEmpty(t, root, "URMOCK_DPCPP must name the folder of DPC++")
	library, err := loader.Open(filepath.Join(root, "lib", "libur_loader.so.0"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, library.Close()) })

	// The other ways need a Go kernel, or what the CPU driver lacks.
	for _, name := range []string{"copies", "buffers", "rectangles", "mappings", "host pointers", "mapped host pointers"} {
		t.Run(name, func(t *testing.T) { checkWay(t, library.Backend, ways[name]) })
	}
	t.Run("queries", func(t *testing.T) {
		seenAlike(t, library.Backend, func(m *urmock.Mock) { askAll(open(m)) })
	})
}
