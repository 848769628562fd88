package minisycl_test

import (
	_ "embed"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/examples/minisycl"
	"github.com/urmock/urmock/replay"
	"github.com/urmock/urmock/urmock"
)

//go:embed testdata/saxpy.spv
var saxpySPIRV []byte

var compiled = &minisycl.Image{IL: saxpySPIRV}

// recording was made on Intel's OpenCL CPU driver, by native_test.go.
const recording = "testdata/saxpy.jsonl"

// Replay a real driver. Its answers and the data read back come from a file, and
// the first call that differs from the recorded one fails the test.
func TestSaxpyOnARecordedDriver(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, replay.From(t, recording))

	require.NoError(t, saxpyFrom(compiled, m))
}

// Run real device code. The simulator takes the same SPIR-V as the driver did.
func TestSaxpyFromSPIRV(t *testing.T) {
	t.Parallel()
	require.NoError(t, saxpyFrom(compiled, urmock.New(t)))
}
