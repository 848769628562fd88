package sim_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
)

var double = kernel.New("double", func(it *kernel.Item, args words) {
	args.Data.Store(it.GlobalID(0), 2*args.Data.Load(it.GlobalID(0)))
})

func TestSharedMemoryIsUninitialisedUntilWritten(t *testing.T) {
	const n = 3000
	for name, written := range map[string]int{"nothing": 0, "a part": 1500, "all but the last word": n - 1} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			ptr := r.sharedMemory(4 * n)
			clear(ur.Slice[uint32](ptr, written))
			k := r.kernelOf(double, ptr)
			r.ok(r.wait(r.launch(r.queue, k, written)))
			assert.Empty(t, r.Findings())
			r.ok(r.wait(r.launch(r.queue, k, n)))
			r.claimOne(finding.Uninitialized, "kernel double: an uninitialised value from usm#1 is loaded")
		})
	}
}

func TestACopyOfUnwrittenSharedMemoryIsUninitialised(t *testing.T) {
	r := newRig(t)
	shared, device := r.sharedMemory(256), r.deviceMemory(128)
	clear(ur.Slice[byte](shared, 128))
	k := r.kernelOf(double, device)
	r.ok(r.EnqueueUSMMemcpy(r.queue, true, device, shared, 128, nil, nil))
	r.ok(r.wait(r.launch(r.queue, k, 32)))
	assert.Empty(t, r.Findings())
	r.ok(r.EnqueueUSMMemcpy(r.queue, true, device, shared.Add(68), 128, nil, nil))
	r.ok(r.wait(r.launch(r.queue, k, 32)))
	r.claimOne(finding.Uninitialized, "kernel double: an uninitialised value from usm#1 is loaded")
}

// The host writes some bytes, with any values, and a kernel reads just those.
func TestNoValueThatTheHostWritesLooksUninitialised(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, stride := range []int{1, 4, 12, 24} {
		const n = 4096
		r := newRig(t)
		ptr := r.sharedMemory(n * stride)
		for i := range n {
			ur.Slice[byte](ptr, n*stride)[i*stride] = [...]byte{0xCD, byte(random.Uint32())}[i/256%2]
		}
		read := kernel.New("read", func(it *kernel.Item, args struct{ Data kernel.Global[byte] }) {
			args.Data.Load(it.GlobalID(0) * stride)
		})
		r.ok(r.wait(r.launch(r.queue, r.kernelOf(read, ptr), n)))
		assert.Empty(t, r.Findings(), stride)
	}
}
