//go:build native

package minisycl_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/examples/minisycl"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/loader"
	"github.com/urmock/urmock/urmock"
)

// The same program runs on a real device, by itself and behind a mock's hooks.
func TestRealDevice(t *testing.T) {
	dpcpp := os.Getenv("URMOCK_DPCPP")
	require.NotEmpty(t, dpcpp, "URMOCK_DPCPP must name the folder of DPC++")
	library, err := loader.Open(filepath.Join(dpcpp, "lib", "libur_loader.so.0"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, library.Close()) })
	spirv, err := os.ReadFile("testdata/saxpy.spv")
	require.NoError(t, err)
	image := &minisycl.Image{IL: spirv}

	require.NoError(t, saxpyFrom(image, library))

	m := urmock.New(t, urmock.WithBackend(library.Backend))
	launches := m.On.EnqueueKernelLaunch.Record()
	require.NoError(t, saxpyFrom(image, m))
	require.Len(t, launches.Calls(), 1)
	assert.Equal(t, "kernel#1", launches.Calls()[0].Kernel.String())

	// The mock would report what the failure made the runtime leak.
	m = urmock.New(t, urmock.WithBackend(library.Backend))
	m.On.EnqueueKernelLaunch.FailNth(1, ur.ErrOutOfDeviceMemory)
	assert.ErrorIs(t, saxpyFrom(image, m), ur.ErrOutOfDeviceMemory)
}
