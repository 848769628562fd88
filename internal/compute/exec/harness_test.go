package exec_test

import (
	"encoding/binary"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

//go:generate go run ../clc/spv -options=-cl-std=CL2.0 testdata/verdicts.cl testdata/ordering.cl testdata/undefined.cl testdata/program.cl
//go:generate go run ../clc/spv "-options=-cl-std=CL2.0 -O2" testdata/verdicts_optimised.cl testdata/ordering_optimised.cl testdata/undefined_optimised.cl testdata/bench.cl testdata/image_rows.cl testdata/joined.cl testdata/alone.cl
//go:generate go run ../clc/spv testdata/arithmetic.cl testdata/legacy.cl testdata/images.cl testdata/importer.cl testdata/exporter.cl
//go:generate go run ../clc/spv -options=-O2 testdata/legacy_optimised.cl

func fixture(t testing.TB, name string) *spirv.Module {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name + ".spv")
	require.NoError(t, err)
	module, err := spirv.Parse(data)
	require.NoError(t, err)
	return module
}

// device is a program in its address space.
type device struct {
	*exec.Program
	t     testing.TB
	space *memory.Space
}

func build(t testing.TB, modules ...*spirv.Module) device {
	t.Helper()
	space := new(memory.Space)
	program, err := exec.Build(space, client.KernelRules, nil, modules...)
	require.NoError(t, err)
	return device{program, t, space}
}

func encode[T any](t testing.TB, value T) []byte {
	t.Helper()
	data, err := binary.Append(nil, binary.LittleEndian, value)
	require.NoError(t, err)
	return data
}

func decode[T any](t testing.TB, view memory.View) []T {
	t.Helper()
	data, values := make([]byte, view.Size), make([]T, int(view.Size)/binary.Size(*new(T)))
	require.NoError(t, view.Read(data))
	_, err := binary.Decode(data, binary.LittleEndian, values)
	require.NoError(t, err)
	return values
}

// buffer makes a block that starts with data, and is uninitialised after it.
func (d device) buffer(size uint64, data []byte) memory.View {
	block, err := d.space.Device(size, memory.Label("buffer"))
	require.NoError(d.t, err)
	require.NoError(d.t, block.View().Write(data))
	return block.View()
}

func pointer(view memory.View) launch.Arg {
	return launch.Arg{Kind: launch.Pointer, Address: view.Address()}
}

func value(data []byte) launch.Arg { return launch.Arg{Kind: launch.Value, Bytes: data} }

func (d device) linear(items, groupSize uint64, args ...launch.Arg) *launch.Launch {
	return &launch.Launch{
		Dims: 1, GlobalSize: [3]uint64{items, 1, 1}, LocalSize: [3]uint64{groupSize, 1, 1},
		SubGroupSize: 8, Space: d.space, Args: args,
	}
}

func (d device) run(name string, l *launch.Launch) (out launch.Outcome) {
	k := d.Kernel(name)
	require.NotNil(d.t, k, name)
	k.Run(l, &out)
	return out
}

func kinds(out launch.Outcome) map[finding.Kind]bool {
	found := map[finding.Kind]bool{}
	for _, f := range out.Findings {
		found[f.Kind] = true
	}
	return found
}
