package sim_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
)

// store writes a value to each byte.
var store = kernel.New("store", func(it *kernel.Item, args struct {
	Data  kernel.Global[byte]
	Value byte
},
) {
	args.Data.Store(it.GlobalID(0), args.Value)
})

// argsOf returns a list of arguments: pointers, buffers, samplers, bytes, or sizes of local memory.
func argsOf(values ...any) (args []ur.KernelArgProperties) {
	for i, value := range values {
		arg := ur.KernelArgProperties{Index: uint32(i)}
		switch value := value.(type) {
		case ur.Ptr:
			arg.Type, arg.Value.Pointer = ur.KernelArgTypePointer, value
		case ur.Mem:
			arg.Type, arg.Value.MemObjTuple.Mem = ur.KernelArgTypeMemObj, value
		case ur.Sampler:
			arg.Type, arg.Value.Sampler = ur.KernelArgTypeSampler, value
		case []byte:
			arg.Type, arg.Value.Value = ur.KernelArgTypeValue, value
		case int:
			arg.Type, arg.Size = ur.KernelArgTypeLocal, value
		}
		args = append(args, arg)
	}
	return args
}

func (r *rig) launchWith(q ur.Queue, k ur.Kernel, items int, values ...any) error {
	return r.EnqueueKernelLaunchWithArgsExp(q, k, nil, []int{items}, nil, argsOf(values...), nil, nil, nil)
}

func TestALaunchKeepsTheArgumentsThatItWasGiven(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	k, usm, buffer, value := r.kernelOf(store), r.deviceMemory(2), r.bufferOf(make([]byte, 2)), []byte{7}
	r.ok(r.launchWith(r.queue, k, 2, usm, value))
	value[0] = 9
	r.ok(r.launchWith(r.queue, k, 1, buffer, value))
	assert.Equal(t, []byte{7, 7}, r.download(usm, 2))
	assert.Equal(t, []byte{9, 0}, r.contents(buffer))

	r.ok(r.launchWith(r.queue, k, 2))
	assert.Equal(t, []byte{9, 9}, r.contents(buffer), "the kernel keeps them")
}

func TestThreadsMayShareAKernelThatIsLaunchedWithArguments(t *testing.T) {
	t.Parallel()
	const threads, launches = 4, 200
	r := newRig(t)
	k, data := r.kernelOf(store), r.deviceMemory(threads*launches)
	var running sync.WaitGroup
	for thread := range threads {
		running.Go(func() {
			for i := thread; i < threads*launches; i += threads {
				assert.NoError(t, r.launchWith(r.queue, k, 1, data.Add(i), []byte{byte(i)}))
			}
		})
	}
	running.Wait()
	assert.Equal(t, counting(threads*launches), r.download(data, threads*launches))
}

func TestALaunchWithArgumentsIsChecked(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	k, data, one := r.kernelOf(store), r.deviceMemory(2), []byte{1}
	r.refused(r.launchWith(r.queue, k, 2, data), ur.ErrInvalidKernelArgs, "argument 1 (Value")
	r.refused(r.launchWith(r.queue, k, 2, data, []byte{1, 2}), ur.ErrInvalidKernelArgumentSize, "takes 1 bytes, got 2")
	r.refused(r.launchWith(r.queue, k, 2, data, one, one), ur.ErrInvalidKernelArgumentIndex, "no argument 2")
	r.refused(r.launchWith(r.queue, k, 2, data, 0), ur.ErrInvalidKernelArgumentSize, "above zero")

	unknown := argsOf(data, one)
	unknown[1].Type = 9
	r.refused(r.EnqueueKernelLaunchWithArgsExp(r.queue, k, nil, []int{2}, nil, unknown, nil, nil, nil), ur.ErrInvalidEnumeration, "argument 1")
	cluster := &ur.KernelLaunchExtProperties{Next: []ur.Extension{&ur.KernelLaunchClusterProperty{ClusterDim: [3]uint32{1, 1, 1}}}}
	r.refused(r.EnqueueKernelLaunchWithArgsExp(r.queue, k, nil, []int{2}, nil, argsOf(data, one), cluster, nil, nil), ur.ErrInvalidOperation, "CLUSTER")

	assert.Equal(t, ur.ErrInvalidContext, r.launchWith(r.queue, k, 2, r.elsewhere().deviceMemory(2), one))
	r.claimOne(finding.WrongContext, "urEnqueueKernelLaunchWithArgsExp: usm#2 belongs to context#2, but is used in context#1")

	r.ok(r.launchWith(r.queue, k, 3, data, one))
	r.ok(r.launchWith(r.newQueue(0), k, 1, data, one))
	r.ok(r.QueueFlush(r.queue))
	assert.Len(t, r.Claim(finding.OutOfBounds), 1)
	assert.Len(t, r.Claim(finding.DataRace), 1)
}

func TestARecordedLaunchGivesEachArgumentOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	k, data, b := r.kernelOf(store), r.deviceMemory(2), r.commandBuffer()
	record := func(args []ur.KernelArgProperties) error {
		return r.CommandBufferAppendKernelLaunchWithArgsExp(b, k, nil, []int{2}, nil, args, nil, nil, nil, nil, nil, nil)
	}
	args := argsOf(data, []byte{5})
	r.refused(record(args[:1]), ur.ErrInvalidKernelArgumentIndex, "is given 1 arguments")
	r.refused(record([]ur.KernelArgProperties{args[0], args[0]}), ur.ErrInvalidKernelArgumentIndex, "each once")
	r.refused(record(argsOf(data, ur.BytesOf(uint64(0x105)))), ur.ErrInvalidKernelArgumentSize, "takes 1 bytes, got 8")
	r.ok(record(argsOf(data, ur.BytesOf(uint64(5)))))
	r.ok(r.CommandBufferFinalizeExp(b))

	assert.Equal(t, []int{2}, got(r.KernelGetSuggestedLocalWorkSizeWithArgs(k, r.queue, []int{0}, []int{2}, argsOf(data, []byte{6}))))
	r.ok(r.EnqueueCommandBufferExp(r.queue, b, nil, nil))
	assert.Equal(t, []byte{5, 5}, r.download(data, 2))
	r.launch(r.queue, k, 1)
	assert.Equal(t, []byte{6, 5}, r.download(data, 2))
}
