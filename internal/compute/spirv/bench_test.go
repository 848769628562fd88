package spirv_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/lower"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/memory"
)

var modules = flag.String("modules", "../exec/testdata/verdicts.spv", "the SPIR-V `files` to time, separated by commas")

func BenchmarkModule(b *testing.B) {
	for path := range strings.SplitSeq(*modules, ",") {
		binary, err := os.ReadFile(path)
		require.NoError(b, err)
		module, err := spirv.Parse(binary)
		require.NoError(b, err)
		library, err := spirv.Parse(assemble())
		require.NoError(b, err)
		for _, step := range []struct {
			name string
			do   func() error
		}{
			{"parse", func() error { _, err := spirv.Parse(binary); return err }},
			{"link", func() error { _, err := spirv.Link(module, library); return err }},
			{"build", func() error { _, err := exec.Build(new(memory.Space), client.KernelRules, nil, module); return err }},
			{"compile", func() error { return compileAll(module) }},
		} {
			b.Run(fmt.Sprintf("%s,%dKB/%s", filepath.Base(path), len(binary)>>10, step.name), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					require.NoError(b, step.do())
				}
			})
		}
	}
}

// compileAll does most of what the first launch of each kernel does.
func compileAll(module *spirv.Module) error {
	config := lower.Config{LocalSize: [3]uint64{64, 1, 1}, SubGroupSize: 16, Addresses: map[*spirv.Value]uint64{}}
	for i, v := range module.Globals {
		if lower.InMemory(v) {
			config.Addresses[v] = uint64(i+1) << 40
		}
	}
	for _, k := range module.Kernels {
		if _, err := lower.Reach(k); err != nil {
			return err
		}
		f, err := lower.Kernel(k, config)
		if err != nil {
			return err
		}
		if err := f.Optimize(); err != nil {
			return err
		}
		plan, err := f.Prepare(64, 4, ir.InARow)
		if err != nil {
			return err
		}
		plan.Legalize(f)
	}
	return nil
}
