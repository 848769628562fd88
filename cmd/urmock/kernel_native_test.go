//go:build native

package main

import "testing"

func TestScriptsThatCompileOpenCLC(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata/opencl")
}
