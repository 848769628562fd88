//go:build native

// Package native_test builds the program that the scripts in this folder run.
package native_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/test/dpcpp"
	"github.com/urmock/urmock/scenario"
)

func TestMain(m *testing.M) { dpcpp.Main(m) }

func TestScenarios(t *testing.T) {
	t.Setenv("PATH", filepath.Dir(dpcpp.Compile(t, "src/squares.cpp", "-O2 -g"))+":"+os.Getenv("PATH"))
	scenarios, err := scenario.Find(".")
	require.NoError(t, err)
	for _, s := range scenarios {
		t.Run(s.Name, func(t *testing.T) {
			result := scenario.Options{}.Run(t.Context(), s)
			assert.Equal(t, scenario.Passed, result.Outcome, "%s\n%s", result.Message, result.Log)
		})
	}
}
