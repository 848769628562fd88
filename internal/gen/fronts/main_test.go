package main

import (
	"bytes"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGeneratedFilesAreCurrent(t *testing.T) {
	t.Parallel()
	files, err := generate("../../..")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for path, content := range files {
		onDisk, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.True(t, bytes.Equal(onDisk, content), "%s is stale: run make generate", path)
	}
}

func TestTheManualsListEachEntryPoint(t *testing.T) {
	t.Parallel()
	for front, page := range map[string]string{"ze": "level-zero.md", "hsa": "hsa.md"} {
		manual, err := os.ReadFile("../../../docs/" + page)
		require.NoError(t, err)
		a, err := readAPI("../../..", front)
		require.NoError(t, err)
		for _, e := range a.Entries {
			assert.True(t, bytes.Contains(manual, []byte("`"+e.CName+"`")), "%s lacks %s", page, e.CName)
		}
	}
}
