//go:build linux || darwin

package sim_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// foreignPages is memory outside Go's heap, as C code has, beside as much device memory.
type foreignPages struct {
	*urmock.Mock
	context      ur.Context
	queue        ur.Queue
	bytes        []byte
	host, device ur.Ptr
}

func newForeignPages(t *testing.T) *foreignPages {
	t.Helper()
	f := urmock.NewFixture(t, urmock.WithLevel(urmock.Off, finding.Leak))
	p := &foreignPages{Mock: f.Mock, context: f.Context, queue: f.Queue}
	var err error
	p.bytes, err = syscall.Mmap(-1, 0, 3*syscall.Getpagesize(), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, syscall.Munmap(p.bytes)) })
	p.host = ur.PtrFromC(ur.PtrTo(p.bytes).Addr())
	p.device = f.DeviceMemory(len(p.bytes))
	return p
}

func TestPointerFromCReachesHostMemory(t *testing.T) {
	t.Parallel()
	p := newForeignPages(t)
	copy(p.bytes, "abcd")
	require.NoError(t, p.EnqueueUSMMemcpy(p.queue, false, p.device, p.host, 4, nil, nil))
	require.NoError(t, p.EnqueueUSMMemcpy(p.queue, true, p.host.Add(4), p.device, 4, nil, nil))
	assert.Equal(t, "abcdabcd", string(p.bytes[:8]))
}

func TestPointerFromCIntoAnAllocationHasItsBounds(t *testing.T) {
	t.Parallel()
	p := newForeignPages(t)
	small, err := p.USMHostAlloc(p.context, nil, 0, 16)
	require.NoError(t, err)
	require.ErrorIs(t, p.EnqueueUSMMemcpy(p.queue, true, ur.PtrFromC(small.Addr()+8), p.host, 16, nil, nil), ur.ErrInvalidSize)
	assert.Len(t, p.Claim(finding.OutOfBounds), 1)
	assert.NoError(t, p.USMFree(p.context, ur.PtrFromC(small.Addr())))
}

func TestBadHostPointerIsRefused(t *testing.T) {
	t.Parallel()
	p := newForeignPages(t)
	require.NoError(t, syscall.Mprotect(p.bytes, syscall.PROT_NONE))
	for _, bad := range []ur.Ptr{p.host, ur.PtrFromC(16), ur.PtrFromC(1 << 50)} {
		require.Error(t, p.EnqueueUSMMemcpy(p.queue, false, p.device, bad, 4, nil, nil))
		assert.Len(t, p.Claim(finding.OutOfBounds), 1)
	}
}

func TestHostMemoryLostBeforeTheCommandRuns(t *testing.T) {
	t.Parallel()
	for protection, want := range map[int]struct {
		kind finding.Kind
		why  string
	}{
		syscall.PROT_NONE: {finding.OutOfBounds, "no memory is mapped"},
		syscall.PROT_READ: {finding.InvalidAccess, "read-only"},
	} {
		p := newForeignPages(t)
		var copied ur.Event
		require.NoError(t, p.EnqueueUSMMemcpy(p.queue, false, p.host, p.device, len(p.bytes), nil, &copied))
		page := syscall.Getpagesize()
		require.NoError(t, syscall.Mprotect(p.bytes[page:2*page], protection))

		require.Error(t, p.EventWait([]ur.Event{copied}))
		found := p.Claim(want.kind)
		require.Len(t, found, 1)
		assert.Contains(t, found[0].Message, want.why)
	}
}
