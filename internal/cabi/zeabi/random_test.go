//go:build linux

package zeabi

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// Package ze has the test that gets past the checks. This one is for the conversions, so
// any word may stand anywhere. Its pointers lead into an arena that ends in a page which
// cannot be touched.
func TestRandomWordsNeitherPanicNorRunAway(t *testing.T) {
	const size, guard = 1 << 16, 1 << 16
	arena, err := syscall.Mmap(-1, 0, size+guard, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, errors.Join(err, syscall.Mprotect(arena[size:], syscall.PROT_NONE)))
	t.Cleanup(func() { assert.NoError(t, syscall.Munmap(arena)) })

	m := urmock.Open(urmock.WithWatchdog(time.Millisecond))
	urmock.Answer(m, info.DeviceMaxMemAllocSize, 1<<16)
	s := &Server{API: ze.New(m), Report: m.Report, Hint: func(string) {}, Call: func(_, _ uintptr) {}}
	drivers, _ := s.API.DriverGet()
	devices, _ := s.API.DeviceGet(drivers[0])
	context, _ := s.API.ContextCreate(drivers[0], &ze.ContextDesc{})
	list, err := s.API.CommandListCreate(context, devices[0], &ze.CommandListDesc{})
	require.NoError(t, err)

	random, start := rand.New(rand.NewPCG(1, 0)), ur.PtrTo(arena).Addr()
	word := func() uint64 {
		pointer := start + 8*random.Uint64N(64)
		pool := []uint64{0, 0, 0, 1, 4, 1<<32 - 1, 1 << 63, 1<<64 - 1, pointer, pointer, pointer, pointer, uint64(drivers[0]), uint64(devices[0]), uint64(context), uint64(list)}
		return pool[random.IntN(len(pool))]
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	succeeded := 0
	for range 20_000 {
		number := random.IntN(len(entries))
		if strings.HasSuffix(entries[number].name, "Destroy") {
			continue
		}
		var frame [16]uint64
		for _, words := range [][]uint64{frame[:], unsafe.Slice((*uint64)(unsafe.Pointer(&arena[0])), 80)} {
			for i := range words {
				words[i] = word()
			}
		}
		if s.Serve(uint32(number), unsafe.Pointer(&frame)) == 0 {
			succeeded++
		}
	}
	runtime.ReadMemStats(&after)
	_ = m.Close() // It is full of findings.
	assert.Empty(t, m.Claim(finding.Panic))
	assert.Greater(t, succeeded, 100)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(256<<20))
}
