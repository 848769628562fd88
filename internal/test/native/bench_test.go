//go:build native

package native_test

import (
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	compiler "github.com/urmock/urmock/internal/test/dpcpp"
)

// race times a program under urmock and, in turn, on the real CPU device.
func race(b *testing.B, binary string, args ...string) {
	var wall, cpu [2]time.Duration
	for b.Loop() {
		for i, cmd := range []*exec.Cmd{urmockRun(b, append([]string{binary}, args...)...), command(b, binary, args...)} {
			began := time.Now()
			succeed(b, cmd)
			wall[i] += time.Since(began)
			cpu[i] += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
		}
	}
	b.ReportMetric(float64(wall[0])/float64(b.N), "ns/op")
	b.ReportMetric(float64(wall[1])/float64(wall[0]), "x-faster")
	b.ReportMetric(float64(cpu[1])/float64(cpu[0]), "x-less-cpu")
}

func BenchmarkWholeProcess(b *testing.B) {
	for _, source := range append(sources(b, "correct"), sources(b, "applications")...) {
		b.Run(source, func(b *testing.B) { race(b, compile(b, source, optimized)) })
	}
}

// BenchmarkScaled has each kind of work at a test's usual size, and at ten times that.
func BenchmarkScaled(b *testing.B) {
	for _, work := range []string{"launches", "buffers", "items", "copies"} {
		for _, scale := range []string{"1", "10"} {
			b.Run(work+"/"+scale, func(b *testing.B) { race(b, compile(b, "scaled.cpp", optimized), work, scale) })
		}
	}
}

func BenchmarkCommand(b *testing.B) {
	worker, trace := compiler.CompileClient(b, "testdata/ur/worker.c"), filepath.Join(b.TempDir(), "calls.jsonl")
	sycl := compile(b, "correct/usm_vector_add.cpp", withLines)
	for _, bench := range []struct {
		name string
		args []string
	}{
		{"start-up", []string{"--version"}},
		{"50,000 calls", []string{"run", worker, "1", "10000"}},
		{"500,000 calls", []string{"run", worker, "1", "100000"}},
		{"50,000 calls traced", []string{"run", "--trace", trace, worker, "1", "10000"}},
		{"500,000 calls traced", []string{"run", "--trace", trace, worker, "1", "100000"}},
		{"sweep of 52 faults", []string{"run", "--sweep", sycl}},
	} {
		b.Run(bench.name, func(b *testing.B) {
			for b.Loop() {
				if r := execute(b, command(b, filepath.Join(bin, "urmock"), bench.args...)); r.status != 0 && bench.args[1] != "--sweep" {
					b.Fatal(r.stderr)
				}
			}
		})
	}
}
