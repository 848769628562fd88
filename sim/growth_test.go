package sim_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// must is cheaper than an assertion.
func must(err error) { got(0, err) }

var word = counting(4)

func (r *rig) fillWord(q ur.Queue, ptr ur.Ptr) {
	must(r.EnqueueUSMFill(q, ptr, word, 4, nil, nil))
}

func many[T any](n int, one func(i int) T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = one(i)
	}
	return all
}

func (r *rig) allocations(n int) []ur.Ptr {
	return many(n, func(int) ur.Ptr { return got(r.USMDeviceAlloc(r.context, r.device, nil, 0, 64)) })
}

// jobs each do n of something on a fresh machine.
var jobs = []struct {
	name string
	do   func(r *rig, n int)
}{
	{"queues", func(r *rig, n int) {
		ptr, last := r.deviceMemory(4), r.marker(r.queue)
		for _, q := range many(n, func(int) ur.Queue { return r.newQueue(0) }) {
			last = r.fill(q, ptr, 1, 4, last)
		}
	}},
	{"finished-queues", func(r *rig, n int) {
		ptr := r.deviceMemory(4)
		for range n {
			q := r.newQueue(0)
			r.fillWord(q, ptr)
			must(r.QueueFinish(q))
		}
	}},
	{"frees-among-commands", func(r *rig, n int) {
		ptr := r.deviceMemory(4)
		for _, unused := range r.allocations(n) {
			r.fillWord(r.queue, ptr)
			must(r.free(unused))
		}
	}},
	{"frees-among-stuck-kernels", func(r *rig, n int) {
		k, gate := r.kernelOf(increment, r.sharedMemory(4)), r.userEvent()
		for _, unused := range r.allocations(n) {
			r.launch(r.queue, k, 1, gate)
			must(r.free(unused))
		}
		must(r.Sim.CompleteEvent(gate))
	}},
	{"sparse-allocations", func(r *rig, n int) {
		for range n {
			ptr := got(r.USMDeviceAlloc(r.context, r.device, nil, 0, 1<<20))
			r.fillWord(r.queue, ptr)
			must(r.free(ptr))
		}
	}},
	{"shared-allocations", func(r *rig, n int) {
		for range n {
			r.fillWord(r.queue, r.sharedMemory(256))
		}
	}},
	{"pools", func(r *rig, n int) {
		for range n {
			own(r, r.free, got(r.USMDeviceAlloc(r.context, r.device, nil, own(r, r.USMPoolRelease, got(r.USMPoolCreate(r.context, &ur.USMPoolDesc{}))), 4)))
		}
	}},
	{"buffers", func(r *rig, n int) {
		for range n {
			must(r.EnqueueMemBufferFill(r.queue, r.bufferOf(word), word, 0, 4, nil, nil))
		}
	}},
	{"sub-buffers", func(r *rig, n int) {
		whole, q := r.bufferOf(counting(128*n)), r.newQueue(outOfOrder)
		for i := range n {
			part := own(r, r.MemRelease, got(r.MemBufferPartition(whole, 0, ur.BufferCreateTypeRegion, &ur.BufferRegion{Origin: 128 * i, Size: 4})))
			must(r.EnqueueMemBufferFill(q, part, word, 0, 4, nil, nil))
		}
	}},
	{"mappings", func(r *rig, n int) {
		buffer := r.bufferOf(counting(8 * n))
		mapped := many(n, func(i int) ur.Ptr {
			return got(r.EnqueueMemBufferMap(r.queue, buffer, true, ur.MapFlagWrite, 8*i, 4, nil, nil))
		})
		for i := range n {
			must(r.EnqueueMemBufferFill(r.queue, buffer, word, 8*i+4, 4, nil, nil))
			must(r.EnqueueMemUnmap(r.queue, buffer, mapped[n-1-i], nil, nil))
		}
	}},
	{"virtual-mappings", func(r *rig, n int) {
		start := got(r.VirtualMemReserve(r.context, ur.Ptr{}, n*granule))
		physical := own(r, r.PhysicalMemRelease, got(r.PhysicalMemCreate(r.context, r.device, n*granule, nil)))
		for i := range n {
			must(r.VirtualMemMap(r.context, start.Add(i*granule), granule, physical, i*granule, ur.VirtualMemAccessFlagReadWrite))
		}
		for i := range n {
			must(r.VirtualMemUnmap(r.context, start.Add(i*granule), granule))
		}
		must(r.VirtualMemFree(r.context, start, n*granule))
	}},
	{"wait-list", func(r *rig, n int) {
		ptr, q := r.deviceMemory(4*n), r.newQueue(outOfOrder)
		must(r.wait(r.marker(r.queue, many(n, func(i int) ur.Event { return r.fill(q, ptr.Add(4*i), 1, 4) })...)))
	}},
	{"user-events", func(r *rig, n int) {
		q := r.newQueue(outOfOrder)
		for _, e := range many(n, func(int) ur.Event { e := r.userEvent(); r.marker(q, e); return e }) {
			must(r.Sim.CompleteEvent(e))
		}
	}},
	{"callbacks", func(r *rig, n int) {
		for range n {
			must(r.EventSetCallback(r.marker(r.queue), ur.ExecutionInfoComplete, func(ur.Event, ur.ExecutionInfo) {}))
		}
	}},
	{"parts-then-wholes", func(r *rig, n int) {
		ptr, copied := r.deviceMemory(4*n), r.deviceMemory(4*n)
		for i := range n {
			r.fill(r.queue, ptr.Add(4*i), 1, 4)
		}
		for range n {
			must(r.EnqueueUSMMemcpy(r.queue, false, copied, ptr, 4*n, nil, nil))
		}
	}},
	{"wholes-then-parts", func(r *rig, n int) {
		ptr, q := r.sharedMemory(4*n), r.newQueue(outOfOrder)
		k := r.kernelOf(kernel.New("read", func(_ *kernel.Item, args struct{ Data kernel.Global[byte] }) { args.Data.Load(0) }), ptr)
		for range n {
			r.launch(q, k, 1)
		}
		must(r.EnqueueEventsWaitWithBarrier(q, nil, nil))
		for i := range n {
			r.fillWord(q, ptr.Add(4*i))
		}
	}},
	{"rows", func(r *rig, n int) {
		const rows = 64
		must(r.EnqueueUSMMemcpy2D(r.queue, true, r.deviceMemory(32*rows*n), 32, ur.PtrTo(make([]byte, 32*rows*n)), 32, 16, rows*n, nil, nil))
	}},
	{"tiles", func(r *rig, n int) {
		const rows = 64
		from, to := r.sharedMemory(4*rows*n), r.deviceMemory(4*rows*n)
		for i := range n - 1 {
			must(r.EnqueueUSMMemcpy2D(r.queue, false, to.Add(4*i), 4*n, from.Add(4*i), 4*n, 4, rows, nil, nil))
		}
	}},
	{"images", func(r *rig, n int) {
		texels, region := ur.PtrTo(make([]byte, 4096)), ur.RectRegion{Width: 4, Height: 4, Depth: 1}
		for range n {
			image := own(r, r.MemRelease, got(r.MemImageCreate(r.context, 0, &byteTexels, &cube, ur.Ptr{})))
			must(r.EnqueueMemImageWrite(r.queue, image, false, ur.RectOffset{}, region, 0, 0, texels, nil, nil))
		}
	}},
	{"kernels", func(r *rig, n int) {
		ptr := r.deviceMemory(256 << 20)
		for i := range n {
			r.launch(r.queue, r.kernelOf(kernel.Declare(fmt.Sprint("k", i)), ptr), 1)
		}
	}},
	{"command-buffer", func(r *rig, n int) {
		ptr := r.deviceMemory(4 * n)
		b := own(r, r.CommandBufferReleaseExp, got(r.CommandBufferCreateExp(r.context, r.device, &ur.CommandBufferDesc{})))
		for i := range n {
			must(r.CommandBufferAppendUSMFillExp(b, ptr.Add(4*i), word, 4, nil, nil, nil, nil, nil))
		}
		must(r.CommandBufferFinalizeExp(b))
		for range 3 {
			must(r.EnqueueCommandBufferExp(r.queue, b, nil, nil))
		}
	}},
	{"command-buffer-events", func(r *rig, n int) {
		ptr, events := r.deviceMemory(4*n), make([]ur.Event, n+1)
		b := own(r, r.CommandBufferReleaseExp, got(r.CommandBufferCreateExp(r.context, r.device, &ur.CommandBufferDesc{})))
		for i := range n {
			must(r.CommandBufferAppendUSMFillExp(b, ptr.Add(4*i), word, 4, nil, nil, nil, &events[i], nil))
			own(r, r.EventRelease, events[i])
		}
		must(r.CommandBufferFinalizeExp(b))
		must(r.EnqueueCommandBufferExp(r.queue, b, nil, nil))
		for _, e := range events[:n] {
			must(r.wait(e))
		}
	}},
	{"captured-graph", func(r *rig, n int) {
		ptr := r.deviceMemory(4 * n)
		must(r.QueueBeginGraphCaptureExp(r.queue))
		for i := range n {
			r.fillWord(r.queue, ptr.Add(4*i))
		}
		graph := own(r, r.GraphDestroyExp, got(r.QueueEndGraphCaptureExp(r.queue)))
		must(r.EnqueueGraphExp(r.queue, own(r, r.GraphExecutableGraphDestroyExp, got(r.GraphInstantiateGraphExp(graph))), nil, nil))
	}},
	{"host-tasks", func(r *rig, n int) {
		for range n {
			must(r.EnqueueHostTaskExp(r.queue, func() {}, nil, nil, nil))
		}
	}},
	{"device-waits", func(r *rig, n int) {
		ptr := r.deviceMemory(4)
		for range n {
			r.fillWord(r.newQueue(0), ptr)
			must(r.DeviceWaitExp(r.device))
		}
	}},
	{"registered-memory", func(r *rig, n int) {
		all := ur.PtrTo(pages(n * page))
		for _, ptr := range many(n, func(i int) ur.Ptr { return all.Add(page * i) }) {
			must(r.USMHostAllocRegisterExp(r.context, ptr, page, nil))
			r.Cleanup(func() { must(r.USMHostAllocUnregisterExp(r.context, ptr)) })
			r.fillWord(r.queue, ptr)
		}
	}},
	{"bindless-images", func(r *rig, n int) {
		for range n {
			memory := own(r, r.freeImageMemory, r.imageMemory(plane))
			own(r, r.destroyUnsampled, got(r.BindlessImagesUnsampledImageCreateExp(r.context, r.device, memory, &oneFloat, &plane)))
			must(r.copyPlane(r.queue, asPointer(memory), ur.PtrTo(ramp), 0))
		}
	}},
	{"blocks-of-a-pool", func(r *rig, n int) {
		slab := r.deviceMemory(64 * n)
		for i := range n {
			must(r.USMMarkAllocatedExt(slab.Add(64*i), 48))
			r.fillWord(r.queue, slab.Add(64*i))
		}
		for i := range n {
			must(r.USMMarkFreedOnQueueExt(slab.Add(64*i), r.queue))
		}
	}},
	{"spent-faults", func(r *rig, n int) {
		for range n {
			r.On.QueueFlush.FailOnce(ur.ErrOutOfResources)
			_ = r.QueueFlush(r.queue)
		}
	}},
}

// BenchmarkGrowth gives the same time for each item at both sizes, unless a job grows
// faster than it must.
func BenchmarkGrowth(b *testing.B) {
	for _, job := range jobs {
		b.Run(job.name, func(b *testing.B) {
			b.ReportAllocs()
			took := map[int]time.Duration{}
			for b.Loop() {
				for _, n := range []int{2000, 20_000} {
					start, r := time.Now(), rigOn(b, urmock.Open())
					job.do(r, n)
					must(r.QueueFinish(r.queue))
					must(r.Close())
					took[n] += time.Since(start)
				}
			}
			for n, total := range took {
				b.ReportMetric(float64(total)/float64(b.N*n), fmt.Sprint("ns/item-of-", n))
			}
		})
	}
}
