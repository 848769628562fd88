package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/gen/fronts"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	t.Parallel()
	files, err := generate("../..")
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

func TestTheManualsListEachEntryPoint(t *testing.T) {
	t.Parallel()
	in, err := load("../..")
	require.NoError(t, err)
	for page, api := range map[string]fronts.API{"level-zero.md": in.LevelZero.API, "hsa.md": in.HSA} {
		manual, err := os.ReadFile("../../docs/" + page)
		require.NoError(t, err)
		for _, e := range api.Entries {
			assert.True(t, bytes.Contains(manual, []byte("`"+e.CName+"`")), "%s lacks %s", page, e.CName)
		}
	}
}
