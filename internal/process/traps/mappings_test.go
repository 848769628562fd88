//go:build linux

package traps

import (
	"errors"
	"os"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/process/procmaps"
)

func TestBothWaysFindAMappingAndItsProtection(t *testing.T) {
	const writable = unix.PROT_READ | unix.PROT_WRITE
	page := os.Getpagesize()
	bytes, err := unix.Mmap(-1, 0, 4*page, writable, unix.MAP_SHARED|unix.MAP_ANON)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, unix.Munmap(bytes)) })
	require.NoError(t, unix.Mprotect(bytes[2*page:3*page], unix.PROT_READ))
	// This splits the first two pages into two mappings that are alike.
	require.NoError(t, unix.Madvise(bytes[:page], unix.MADV_DONTFORK))
	at := func(i int) uint64 { return uint64(uintptr(unsafe.Pointer(&bytes[0]))) + uint64(i*page) }

	var m mappings
	alike, protection := m.mappedAlike(memory.Range{Start: at(0), End: at(4)})
	assert.Equal(t, memory.Range{Start: at(0), End: at(2)}, alike)
	assert.Equal(t, writable, protection)
	alike, _ = m.mappedAlike(memory.Range{End: uint64(page)})
	assert.Zero(t, alike)

	assert.Equal(t, procmaps.Mapping{Start: at(2), End: at(3), Protection: unix.PROT_READ, Shared: true}, procmaps.At(at(2)))

	maps, err := unix.Open("/proc/self/maps", unix.O_RDONLY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, unix.Close(maps)) })
	end, protection, err := askMapping(maps, at(2))
	if errors.Is(err, unix.ENOTTY) {
		t.Skip("this Linux cannot be asked for a mapping")
	}
	require.NoError(t, err)
	assert.Equal(t, at(3), end)
	assert.Equal(t, unix.PROT_READ, protection)
}
