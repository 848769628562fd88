package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// partOf returns a sub-buffer of four bytes.
func (r *rig) partOf(parent ur.Mem, flags ur.MemFlags, origin int) (ur.Mem, error) {
	part, err := r.MemBufferPartition(parent, flags, ur.BufferCreateTypeRegion, &ur.BufferRegion{Origin: origin, Size: 4})
	if err != nil {
		return 0, err
	}
	return own(r, r.MemRelease, part), nil
}

func TestKernelsKeepToABuffersAccessFlags(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	move := kernel.New("move", func(_ *kernel.Item, args struct{ To, From kernel.Global[byte] }) {
		args.To.Store(1, args.From.Load(2))
	})
	run := func(to, from ur.Mem) { r.ok(r.wait(r.launch(r.queue, r.kernelOf(move, to, from), 1))) }
	whole := r.bufferOf(counting(8))
	input, output := got(r.partOf(whole, ur.MemFlagReadOnly, 0)), got(r.partOf(whole, ur.MemFlagWriteOnly, 4))

	run(output, input)
	run(whole, input)
	run(output, whole)
	r.ok(r.EnqueueMemBufferWrite(r.queue, input, true, 0, r.contents(output), nil, nil))
	k := r.kernelOf(move, input, input)
	r.ok(r.KernelSetArgMemObj(k, 0, &ur.KernelArgMemObjProperties{MemoryAccess: ur.MemFlagReadWrite}, input))
	r.ok(r.wait(r.launch(r.queue, k, 1)))
	assert.Empty(t, r.Findings())

	other := r.bufferOf(counting(8))
	run(input, other)
	r.claimOne(finding.InvalidAccess, "kernel move on queue#1 writes byte 1 of mem#2, which is read-only in kernels")
	run(other, output)
	r.claimOne(finding.InvalidAccess, "kernel move on queue#1 reads byte 2 of mem#3, which is write-only in kernels")
}

func TestOnlyOpenCLAlignsSubBuffers(t *testing.T) {
	t.Parallel()
	for backend, want := range map[ur.Backend]error{ur.BackendLevelZero: nil, ur.BackendOpenCL: ur.ErrMisalignedSubBufferOffset} {
		r := newRig(t, urmock.WithProfile(profile.New(profile.NewPlatform(backend, profile.GPU()))))
		whole := r.bufferOf(counting(256))
		assert.NoError(t, errorOf(r.partOf(whole, 0, 128)), backend)
		assert.Equal(t, want, errorOf(r.partOf(whole, 0, 64)), backend)
	}
}

func TestACopyAboveItsAllocationsSizeSaysSo(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	err := r.EnqueueUSMMemcpy(r.queue, true, r.deviceMemory(8), ur.PtrTo(counting(9)), 9, nil, nil)
	assert.Equal(t, ur.ErrInvalidSize, err)
	message, _, _ := r.AdapterGetLastError(r.adapter)
	assert.Contains(t, message, "9 bytes at offset 0 do not fit in usm#1, which has 8")
}

func TestAWriteThatAnUnmapWouldUndoIsARace(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	whole := r.bufferOf(counting(8))
	k := r.kernelOf(increment, whole)
	upper := got(r.partOf(whole, 0, 4))
	mapped := got(r.EnqueueMemBufferMap(r.queue, upper, true, ur.MapFlagWrite, 0, 4, nil, nil))
	r.ok(r.wait(r.launch(r.queue, k, 4)))
	assert.Empty(t, r.Findings())

	r.ok(r.wait(r.launch(r.queue, k, 5)))
	r.claimOne(finding.DataRace, "kernel increment on queue#1 writes to bytes 4 to 7 of mem#1 while the host has them mapped for writing")
	r.ok(r.EnqueueMemBufferWrite(r.queue, whole, true, 7, []byte{1}, nil, nil))
	assert.Len(t, r.Claim(finding.DataRace), 1)

	r.ok(r.EnqueueMemUnmap(r.queue, upper, mapped, nil, nil))
	r.launch(r.queue, k, 8)
	assert.Equal(t, []byte{3, 4, 5, 6, 5, 6, 7, 8}, r.contents(whole))
}
