package main

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

//go:generate go run ../../internal/compute/clc/spv testdata/workloads/plain.cl
//go:generate go run ../../internal/compute/clc/spv -options=-O2 testdata/workloads/optimised.cl

// workload is a launch file whose program is replaced by a compiled module.
type workload struct{ stem, path string }

func workloads(t testing.TB, folder, module string) (found []workload) {
	paths, err := filepath.Glob(filepath.Join("testdata", "workloads", folder, "*.sim"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	program, err := filepath.Abs(filepath.Join("testdata", "workloads", module+".spv"))
	require.NoError(t, err)
	for _, path := range paths {
		w := workload{strings.TrimSuffix(path, ".sim"), filepath.Join(t.TempDir(), "launch.sim")}
		_, rest, _ := strings.Cut(w.file(t, ".sim"), "\n")
		require.NoError(t, os.WriteFile(w.path, []byte(program+"\n"+rest), 0o644))
		found = append(found, w)
	}
	return found
}

func (w workload) file(t testing.TB, extension string) string {
	text, err := os.ReadFile(w.stem + extension)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func (w workload) run(t testing.TB) (stdout, stderr string, err error) {
	var out, report bytes.Buffer
	job := kernelJob{path: w.path, stdout: &out, stderr: &report}
	err = job.run(t.Context())
	return out.String(), report.String(), err
}

func TestChecksGetTheirVerdicts(t *testing.T) {
	t.Parallel()
	for _, module := range []string{"plain", "optimised"} {
		for _, w := range workloads(t, "checks", module) {
			verdict := strings.Fields(w.file(t, ".cl"))[2]
			_, stderr, err := w.run(t)
			assert.Equal(t, verdict == "clean", err == nil, "%s, %s: %v", w.stem, module, err)
			kinds := regexp.MustCompile(`(?m)^urmock: ([a-z-]+):`).FindAllStringSubmatch(stderr, -1)
			assert.Equal(t, verdict == "clean", len(kinds) == 0, "%s, %s", w.stem, module)
			for _, kind := range kinds {
				assert.Equal(t, verdict, kind[1], "%s, %s", w.stem, module)
			}
		}
	}
}

// Each .want file is the output of Oclgrind 21.10.
func TestBenchmarksPrintWhatOclgrindDoes(t *testing.T) {
	t.Parallel()
	for _, w := range workloads(t, "bench", "optimised") {
		t.Run(filepath.Base(w.stem), func(t *testing.T) {
			t.Parallel()
			stdout, stderr, err := w.run(t)
			require.NoError(t, err, stderr)
			assert.Equal(t, w.file(t, ".want"), stdout)
		})
	}
}

func BenchmarkKernels(b *testing.B) {
	for _, w := range workloads(b, "bench", "optimised") {
		b.Run(filepath.Base(w.stem), func(b *testing.B) {
			for b.Loop() {
				_, stderr, err := w.run(b)
				require.NoError(b, err, stderr)
			}
		})
	}
}
