//go:build native

package loader_test

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/ur/loader"
	"github.com/urmock/urmock/urmock"
)

func libraryPath(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("URMOCK_DPCPP")
	require.NotEmpty(t, root, "URMOCK_DPCPP must name the folder of DPC++")
	return filepath.Join(root, "lib", name)
}

func openReal(t testing.TB) *loader.Library {
	t.Helper()
	library, err := loader.Open(libraryPath(t, "libur_loader.so.0"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, library.Close()) })
	return library
}

func TestContractOnTheRealDriver(t *testing.T) {
	library := openReal(t)
	var unkept []string
	if !library.Has(ur.FunctionAdapterSetLoggerCallback) {
		// Before DPC++ 2025.3 a context dies under its queue, and in 2025.1 a platform has no adapter.
		unkept = []string{"a queue keeps its context", "objects know their owners"}
	}
	checkContract(t, func(t *testing.T) *rig { return newRig(t, urmock.WithBackend(library.Backend)) }, unkept...)
}

func TestPendingCopiesSurviveCollection(t *testing.T) {
	r := newRig(t, urmock.WithBackend(openReal(t).Backend))
	const chunks, size = 200, 64 << 10
	buffer := r.buffer(make([]byte, chunks*size))
	for i := range chunks {
		r.ok(r.EnqueueMemBufferWrite(r.queue, buffer, false, i*size, bytes.Repeat([]byte{byte(i)}, size), nil, nil))
		if i%10 == 0 {
			runtime.GC()
		}
	}
	got := r.read(buffer)
	for i := range chunks {
		require.Equal(t, size, bytes.Count(got[i*size:][:size], []byte{byte(i)}), "chunk %d", i)
	}
}

func TestCapturedProfileAnswersAsTheDeviceDoes(t *testing.T) {
	library := openReal(t)
	captured, err := profile.Capture(library)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "real.yaml")
	var file bytes.Buffer
	require.NoError(t, captured.Write(&file))
	require.NoError(t, os.WriteFile(path, file.Bytes(), 0o600))
	loaded, err := profile.Load(path)
	require.NoError(t, err)

	driver, sim := newRig(t, urmock.WithBackend(library.Backend)), newRig(t, urmock.WithProfile(loaded))
	assert.Equal(t, get(driver, driver.device, info.DeviceName), get(sim, sim.device, info.DeviceName))
	assert.Equal(t, get(driver, driver.device, info.DeviceExtensions), get(sim, sim.device, info.DeviceExtensions))
	assert.Equal(t, get(driver, driver.device, info.DeviceMaxWorkItemSizes), get(sim, sim.device, info.DeviceMaxWorkItemSizes))
	assert.Equal(t, []int32{5, 10, 15}, sim.scaled(sim.program(), 5))
}

func TestOpenRefusesWhatIsNoLoader(t *testing.T) {
	_, err := loader.Open(libraryPath(t, "libur_adapter_opencl.so.0"))
	require.ErrorIs(t, err, ur.ErrUnsupportedVersion)
	_, err = loader.Open(libraryPath(t, "libur_loader.so.0"), "NO_SUCH_LAYER")
	assert.ErrorIs(t, err, ur.ErrLayerNotPresent)
}

func TestClosedLibraryRefusesCalls(t *testing.T) {
	library := openReal(t)
	require.NoError(t, library.Close())
	assert.ErrorIs(t, second(library.AdapterGet()), ur.ErrUninitialized)
}

// BenchmarkCalls times the crossing to Intel's OpenCL adapter, with the driver's own work.
func BenchmarkCalls(b *testing.B) {
	library := openReal(b)
	adapters, err := library.AdapterGet()
	require.NoError(b, err)
	platforms, err := library.PlatformGet(adapters[0])
	require.NoError(b, err)
	devices, err := library.DeviceGet(platforms[0], ur.DeviceTypeAll)
	require.NoError(b, err)
	context, err := library.ContextCreate(devices[:1], nil)
	require.NoError(b, err)
	defer func() { assert.NoError(b, library.ContextRelease(context)) }()

	b.Run("query", func(b *testing.B) {
		b.ReportAllocs()
		for answer := make([]byte, 4); err == nil && b.Loop(); {
			_, err = library.ContextGetInfo(context, ur.ContextInfoNumDevices, answer)
		}
		require.NoError(b, err)
	})
	b.Run("create and release", func(b *testing.B) {
		b.ReportAllocs()
		for err == nil && b.Loop() {
			var buffer ur.Mem
			buffer, err = library.MemBufferCreate(context, ur.MemFlagReadWrite, 64, nil)
			if err == nil {
				err = library.MemRelease(buffer)
			}
		}
		require.NoError(b, err)
	})
}
