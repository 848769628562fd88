package memory_test

import (
	"bytes"
	"runtime"
	"sync"
	"syscall"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/device/memory"
)

// bytesInCore returns how much of a block's array takes up memory.
func bytesInCore(t *testing.T, b *memory.Block) int {
	data, keep := b.Flat()
	defer runtime.KeepAlive(keep)
	pages := make([]byte, len(data)/syscall.Getpagesize())
	_, _, errno := syscall.Syscall(syscall.SYS_MINCORE, uintptr(unsafe.Pointer(&data[0])), uintptr(len(data)), uintptr(unsafe.Pointer(&pages[0])))
	require.Zero(t, errno)
	return bytes.Count(pages, []byte{1}) * syscall.Getpagesize()
}

func TestScatteredWritesTakeLittleMemoryAfterALargeOne(t *testing.T) {
	const size, large, apart = 1 << 30, 4 << 20, 2 << 20
	b := memory.Scratch(size, nil)
	defer b.Discard()
	require.NoError(t, b.View().Write(make([]byte, large)))
	for at := uint64(large); at < size; at += apart {
		require.NoError(t, memory.View{Block: b, Offset: at, Size: 1}.Write([]byte{1}))
	}
	assert.Less(t, bytesInCore(t, b), 4*int(b.Resident()))
}

func TestAnOverlayCopiesOnlyThePagesThatItWrites(t *testing.T) {
	b := memory.Scratch(4*memory.PageSize, nil)
	require.NoError(t, b.View().Write(bytes.Repeat([]byte{1}, 4*memory.PageSize)))
	overlay, got := b.Overlay(new(sync.Mutex)), make([]byte, b.Size())
	require.NoError(t, overlay.View().Write([]byte{2}))
	require.NoError(t, overlay.View().Read(got))
	assert.Equal(t, len(got)-1, bytes.Count(got, []byte{1}))
	assert.EqualValues(t, memory.PageSize, overlay.Resident())
	assert.EqualValues(t, 1, b.Page(0, false).Data[0])
}

func TestUntouchedPagesLeaveMostOfALimitFree(t *testing.T) {
	const limit, size = 1 << 46, 1 << 36 // The race detector needs terabytes.
	for _, resource := range []int{syscall.RLIMIT_AS, syscall.RLIMIT_DATA} {
		var old syscall.Rlimit
		require.NoError(t, syscall.Getrlimit(resource, &old))
		if old.Cur < limit {
			t.Skip("there is a lower limit already")
		}
		require.NoError(t, syscall.Setrlimit(resource, &syscall.Rlimit{Cur: limit, Max: old.Max}))
		t.Cleanup(func() { assert.NoError(t, syscall.Setrlimit(resource, &old)) })
		var blocks []*memory.Block
		var mapped uint64
		for range limit / size / 2 {
			b := memory.Scratch(size, nil)
			data, _ := b.Flat()
			blocks, mapped = append(blocks, b), mapped+uint64(len(data))
		}
		assert.Less(t, mapped, uint64(limit/4))
		last, got := blocks[len(blocks)-1].View(), []byte{0}
		require.NoError(t, last.Write([]byte{7}))
		require.NoError(t, last.Read(got))
		assert.EqualValues(t, 7, got[0])
		require.NoError(t, syscall.Setrlimit(resource, &old))
	}
}
