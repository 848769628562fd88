package exec_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/device/launch"
)

//go:generate go run ../clc/spv testdata/calls.cl
//go:generate go run ../clc/spv -options=-O2 testdata/calls_optimised.cl

// verdictLaunch is the launch that testdata/verdicts.cl describes.
func (d device) verdictLaunch() *launch.Launch {
	l := d.linear(32, 16, pointer(d.buffer(1024, make([]byte, 1024))), pointer(d.buffer(1024, nil)), value([]byte{1, 0, 0, 0}))
	l.StepBudget = 1 << 19
	return l
}

// One work-item takes short cuts of its own.
func TestVerdictsAlone(t *testing.T) {
	d := build(t, fixture(t, "verdicts"))
	for name, want := range map[string]finding.Kind{
		"before_the_start": finding.OutOfBounds, "walking_pointer": finding.OutOfBounds, "private_array": finding.OutOfBounds,
		"misaligned_vector": finding.Misaligned, "is_an_address": finding.Uninitialized, "is_computed_with": finding.Uninitialized,
		"unaligned_vload": "", "long_copy": "", "halves_and_wide_atomics": "", "padding_and_unused_lanes": "",
	} {
		l := d.verdictLaunch()
		l.GlobalSize[0], l.LocalSize[0] = 1, 1
		out := d.run(name, l)
		assert.Equal(t, want == "", len(out.Findings) == 0, name)
		assert.Equal(t, want != "", kinds(out)[want], name)
	}
}

func TestVerdicts(t *testing.T) {
	for _, name := range []string{
		"verdicts", "verdicts_optimised", "ordering", "ordering_optimised", "legacy", "legacy_optimised",
		"undefined", "undefined_optimised", "arithmetic", "calls", "calls_optimised",
	} {
		source, err := os.ReadFile("testdata/" + strings.TrimSuffix(name, "_optimised") + ".cl")
		require.NoError(t, err)
		module := fixture(t, name)
		cases := regexp.MustCompile(`// expect: (\S+) ?(.*)\s+KERNEL\((\w+)\)`).FindAllStringSubmatch(string(source), -1)
		require.Len(t, cases, len(module.Kernels))
		for _, c := range cases {
			kind, text, kernel := c[1], c[2], c[3]
			t.Run(name+"/"+kernel, func(t *testing.T) {
				d := build(t, module)
				d.Debug.MachineCode = ir.Never
				var printed strings.Builder
				l := d.verdictLaunch()
				l.Output = &printed
				out := d.run(kernel, l)
				if kind == "clean" {
					assert.Empty(t, out.Findings)
					assert.Empty(t, printed.String())
				} else {
					require.Equal(t, map[finding.Kind]bool{finding.Kind(kind): true}, kinds(out), out.Findings)
					assert.ErrorContains(t, out.Findings[0], text)
				}
				assert.Equal(t, kind == "hang" || kind == "panic", out.Failed)
				assert.Equal(t, out.Findings, d.run(kernel, d.verdictLaunch()).Findings, "a second launch")

				d = build(t, module)
				d.Debug.MachineCode = ir.AtOnce
				compiled := d.run(kernel, d.verdictLaunch())
				assert.Equal(t, fmt.Sprint(out.Findings, out.Work), fmt.Sprint(compiled.Findings, compiled.Work), "as machine code")
			})
		}
	}
}
