package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGeneratedFileIsCurrent(t *testing.T) {
	t.Parallel()
	facts, err := os.ReadFile("facts.txt")
	require.NoError(t, err)
	want, err := generate(string(facts))
	require.NoError(t, err)
	got, err := os.ReadFile("../grammar_gen.go")
	require.NoError(t, err)
	require.Equal(t, string(want), string(got), "run go generate")
}
