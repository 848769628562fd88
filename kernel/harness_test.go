package kernel_test

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/kernel"
)

type ints = kernel.Global[int32]

// one is the arguments of most kernels here.
type one struct{ X ints }

func linear(items, groupSize uint64) *launch.Launch {
	return &launch.Launch{
		Dims: 1, GlobalSize: [3]uint64{items, 1, 1}, LocalSize: [3]uint64{groupSize, 1, 1},
		SubGroupSize: 4, Space: new(memory.Space),
	}
}

// fresh adds an argument that points to n uninitialised words.
func fresh(t testing.TB, l *launch.Launch, n uint64) memory.View {
	t.Helper()
	block, err := l.Space.Device(4*n, memory.Label("usm#1"))
	require.NoError(t, err)
	l.Args = append(l.Args, launch.Arg{Kind: launch.Pointer, Address: block.Address()})
	return block.View()
}

func zeros(t testing.TB, l *launch.Launch, n uint64) memory.View {
	t.Helper()
	view := fresh(t, l, n)
	require.NoError(t, view.Fill([]byte{0}))
	return view
}

func words(t testing.TB, view memory.View) []int32 {
	t.Helper()
	data, values := make([]byte, view.Size), make([]int32, view.Size/4)
	require.NoError(t, view.Read(data))
	_, err := binary.Decode(data, binary.LittleEndian, values)
	require.NoError(t, err)
	return values
}

func run[Args any](l *launch.Launch, body func(*kernel.Item, Args)) (out launch.Outcome) {
	kernel.New("k", body).Run(l, &out)
	return out
}

func kinds(out launch.Outcome) (found []finding.Kind) {
	for _, f := range out.Findings {
		found = append(found, f.Kind)
	}
	return found
}
