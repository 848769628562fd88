package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	t.Parallel()
	files, err := generate()
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, f := range files {
		onDisk, err := os.ReadFile(filepath.Join("..", "..", f.path))
		require.NoError(t, err)
		if !bytes.Equal(onDisk, f.content) {
			t.Errorf("%s is stale: run make generate", f.path)
		}
	}
}
