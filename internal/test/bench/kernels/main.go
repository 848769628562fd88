//go:build linux

// Command kernels times "urmock kernel" against Oclgrind with the same checks, as
// whole processes on one thread each:
//
//	go run ./internal/test/bench/kernels -urmock bin/urmock internal/test/bench/kernels/testdata/*.sim
//
// urmock gets each program as SPIR-V, compiled beforehand. It fails unless both print
// the same and report nothing. It is a small program and no Go benchmark, because
// Linux counts a parent's memory into the peak of its child.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/urmock/urmock/internal/compute/clc"
	"github.com/urmock/urmock/internal/compute/simfile"
)

type bench struct {
	urmock, options, scratch string
	runs                     int
}

// sample is one run of a process.
type sample struct {
	wall, cpu time.Duration
	peakKB    int64
	output    []byte
}

func main() {
	var b bench
	flag.StringVar(&b.urmock, "urmock", "bin/urmock", "the `command` to time")
	flag.StringVar(&b.options, "options", "-O2", "clang's `options` for urmock's SPIR-V")
	flag.IntVar(&b.runs, "runs", 9, "`number` of urmock's runs, of which the median counts")
	flag.Parse()
	if flag.NArg() == 0 || b.runs < 1 {
		log.Fatal("want launch files, and at least one run")
	}
	if err := b.run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(launches []string) (err error) {
	b.scratch, err = os.MkdirTemp("", "urmock-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch) //nolint:errcheck // the figures stand without it

	fmt.Println("| Kernel | urmock ms | Oclgrind ms | Speed-up | In CPU time | urmock MB | Oclgrind MB |\n|---|--:|--:|--:|--:|--:|--:|")
	var logWall, logCPU float64
	for _, path := range launches {
		ours, theirs, err := b.compare(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		wall, cpu := theirs.wall.Seconds()/ours.wall.Seconds(), theirs.cpu.Seconds()/ours.cpu.Seconds()
		logWall, logCPU = logWall+math.Log(wall), logCPU+math.Log(cpu)
		fmt.Printf("| %s | %.1f | %d | %.0f× | %.0f× | %d | %d |\n", strings.TrimSuffix(filepath.Base(path), ".sim"),
			1000*ours.wall.Seconds(), theirs.wall.Milliseconds(), wall, cpu, ours.peakKB>>10, theirs.peakKB>>10)
	}
	n := float64(len(launches))
	fmt.Printf("| Geometric mean | | | %.0f× | %.0f× | | |\n", math.Exp(logWall/n), math.Exp(logCPU/n))
	return nil
}

func (b *bench) compare(path string) (ours, theirs sample, err error) {
	compiled, err := b.compile(path)
	if err != nil {
		return ours, theirs, err
	}
	samples := make([]sample, b.runs)
	for i := range samples {
		samples[i], err = measure(".", b.urmock, "kernel", compiled)
		if err != nil {
			return ours, theirs, err
		}
	}
	slices.SortFunc(samples, func(x, y sample) int { return int(x.wall - y.wall) })
	ours = samples[b.runs/2]
	theirs, err = measure(filepath.Dir(path), "oclgrind-kernel", "--num-threads", "1", "--data-races", "--uninitialized", filepath.Base(path))
	if err == nil && !bytes.Equal(ours.output, theirs.output) {
		err = fmt.Errorf("urmock printed\n%s\nbut Oclgrind printed\n%s", ours.output, theirs.output)
	}
	return ours, theirs, err
}

// compile returns a copy of a launch file whose program is SPIR-V.
func (b *bench) compile(path string) (string, error) {
	launch, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	file, err := simfile.Parse(path, launch)
	if err != nil {
		return "", err
	}
	source := clc.Source{Path: filepath.Join(filepath.Dir(path), file.Program), Options: strings.Fields(b.options)}
	source.Text, err = os.ReadFile(source.Path)
	if err != nil {
		return "", err
	}
	compiler, err := clc.Find()
	if err != nil {
		return "", err
	}
	module, err := compiler.Compile(context.Background(), source)
	if err != nil {
		return "", err
	}
	if err := os.WriteFile(filepath.Join(b.scratch, "k.spv"), module, 0o600); err != nil {
		return "", err
	}
	compiled := filepath.Join(b.scratch, "k.sim")
	return compiled, os.WriteFile(compiled, bytes.ReplaceAll(launch, []byte(file.Program), []byte("k.spv")), 0o600)
}

func measure(dir, program string, args ...string) (sample, error) {
	command := exec.Command(program, args...)
	command.Dir, command.Env = dir, append(os.Environ(), "GOMAXPROCS=1")
	start := time.Now()
	output, err := command.CombinedOutput()
	wall := time.Since(start)
	if err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	state := command.ProcessState
	return sample{wall, state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss, output}, nil
}
