//go:build native

package conformance

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/compute/clc"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/ir"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/compute/spirvtest"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

func compile(t *testing.T, source string, options ...string) *spirv.Module {
	compiler, err := clc.Find()
	require.NoError(t, err)
	data, err := compiler.Compile(t.Context(), clc.Source{Path: "k.cl", Text: []byte(source), Options: options})
	require.NoError(t, err)
	module, err := spirv.Parse(data)
	require.NoError(t, err)
	return module
}

// onUrmock makes the calls, none of which may have a finding. It makes them with and
// without the optimisations of package ir, which must not change any result.
func onUrmock(t *testing.T, module *spirv.Module, calls ...call) results {
	optimised := execute(t, module, spirvtest.Verifying(t, false), calls)
	plain := execute(t, module, spirvtest.Verifying(t, true), calls)
	require.Equal(t, plain.printed, optimised.printed)
	for i, c := range calls {
		require.True(t, slices.EqualFunc(plain.data[i], optimised.data[i], bytes.Equal), "optimising changed the results of %s", c.kernel)
	}
	return optimised
}

func execute(t *testing.T, module *spirv.Module, debug ir.Debug, calls []call) (r results) {
	var (
		space   memory.Space
		printed strings.Builder
	)
	program, err := exec.Build(&space, client.KernelRules, nil, module)
	require.NoError(t, err)
	program.Debug = debug
	for _, c := range calls {
		l := launch.Launch{
			Dims: 1, GlobalSize: [3]uint64{uint64(c.items), 1, 1}, LocalSize: [3]uint64{1, 1, 1}, SubGroupSize: 1,
			Space: &space, Output: &printed,
		}
		l.LocalSize[0] = max(1, program.Kernel(c.kernel).Info().GroupSize[0])
		for _, arg := range c.args {
			l.Args = append(l.Args, arg.bind(t, &space))
		}
		var outcome launch.Outcome
		program.Kernel(c.kernel).Run(&l, &outcome)
		for _, f := range outcome.Findings {
			t.Error(f)
		}
		require.False(t, outcome.Failed)

		data := make([][]byte, len(l.Args))
		for i, arg := range l.Args {
			data[i] = make([]byte, arg.View.Size)
			if arg.Kind != launch.Sampler {
				require.NoError(t, arg.View.Read(data[i]))
			}
		}
		r.data = append(r.data, data)
	}
	r.printed = printed.String()
	return r
}

func (a argument) bind(t *testing.T, space *memory.Space) launch.Arg {
	if a.sampler != nil {
		return launch.Arg{Kind: launch.Sampler, Sampler: *a.sampler}
	}
	block, err := space.Device(uint64(len(a.data)), memory.Label("argument"))
	require.NoError(t, err)
	require.NoError(t, block.View().Write(a.data))
	if a.image != nil {
		return launch.Arg{Kind: launch.Image, View: block.View(), Image: a.image}
	}
	return launch.Arg{Kind: launch.Pointer, View: block.View()}
}
