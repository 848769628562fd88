package sim_test

import (
	"fmt"
	"testing"

	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
)

var queueKinds = []struct {
	name  string
	flags ur.QueueFlags
}{{"in-order", 0}, {"out-of-order", outOfOrder}}

// perCommand times batches of commands, each with its final drain.
func perCommand(b *testing.B, prepare func(r *rig, q ur.Queue) (enqueue func() error)) {
	for _, kind := range queueKinds {
		for _, batch := range []int{1000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/%d", kind.name, batch), func(b *testing.B) {
				r := newRig(b)
				q := r.newQueue(kind.flags)
				enqueue := prepare(r, q)
				b.ReportAllocs()
				for b.Loop() {
					for range batch {
						must(enqueue())
					}
					must(r.QueueFinish(q))
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batch), "ns/command")
			})
		}
	}
}

func BenchmarkEmptyLaunch(b *testing.B) {
	for _, k := range []kernel.Kernel{kernel.Declare("declared"), kernel.New("go", func(*kernel.Item, struct{}) {})} {
		b.Run(k.Info().Name, func(b *testing.B) {
			perCommand(b, func(r *rig, q ur.Queue) func() error {
				k, one, e := r.kernelOf(k), []int{1}, new(ur.Event)
				return func() error {
					if err := r.EnqueueKernelLaunch(q, k, nil, one, nil, nil, nil, e); err != nil {
						return err
					}
					return r.EventRelease(*e)
				}
			})
		})
	}
}

func BenchmarkChainedCopies(b *testing.B) {
	perCommand(b, func(r *rig, q ur.Queue) func() error {
		src, dst := r.deviceMemory(64), r.deviceMemory(64)
		before, next := make([]ur.Event, 1), new(ur.Event)
		r.ok(r.EnqueueUSMFill(q, src, []byte{1}, 64, nil, next))
		r.Cleanup(func() { r.ok(r.EventRelease(*next)) })
		return func() error {
			before[0] = *next
			if err := r.EnqueueUSMMemcpy(q, false, dst, src, 64, before, next); err != nil {
				return err
			}
			return r.EventRelease(before[0])
		}
	})
}

// BenchmarkScatteredFills gives each command bytes of its own, so none replaces
// another in the history of accesses.
func BenchmarkScatteredFills(b *testing.B) {
	perCommand(b, func(r *rig, q ur.Queue) func() error {
		const slots = 1_000_000
		memory, pattern, e, i := r.deviceMemory(4*slots), counting(4), new(ur.Event), 0
		return func() error {
			i++
			if r.EnqueueUSMFill(q, memory.Add(i%slots*4), pattern, 4, nil, e) != nil {
				return ur.ErrUnknown
			}
			return r.EventRelease(*e)
		}
	})
}

// BenchmarkStridedKernel compares a footprint of one range with one of very many.
func BenchmarkStridedKernel(b *testing.B) {
	const items = 1 << 18
	for _, stride := range []int{1, 2} {
		b.Run(fmt.Sprint(stride), func(b *testing.B) {
			r := newRig(b)
			k := r.kernelOf(kernel.New("strided", func(it *kernel.Item, args struct{ Data kernel.Global[int32] }) {
				args.Data.Store(stride*it.GlobalID(0), 1)
			}), r.deviceMemory(4*stride*items))
			b.ReportAllocs()
			for b.Loop() {
				must(r.EnqueueKernelLaunch(r.queue, k, nil, []int{items}, nil, nil, nil, nil))
				must(r.QueueFinish(r.queue))
			}
		})
	}
}

func BenchmarkLargeCopy(b *testing.B) {
	const size = 64 << 20
	r := newRig(b)
	from, to, first, second := counting(size), counting(size), r.deviceMemory(size), r.deviceMemory(size)
	b.Run("copy", func(b *testing.B) {
		b.SetBytes(size)
		b.ReportAllocs()
		for b.Loop() {
			copy(to, from)
		}
	})
	for _, way := range []struct {
		name     string
		dst, src ur.Ptr
	}{{"upload", first, ur.PtrTo(from)}, {"device", second, first}, {"download", ur.PtrTo(to), second}} {
		b.Run(way.name, func(b *testing.B) {
			b.SetBytes(size)
			b.ReportAllocs()
			for b.Loop() {
				must(r.EnqueueUSMMemcpy(r.queue, true, way.dst, way.src, size, nil, nil))
			}
		})
	}
}

func BenchmarkAllocateAndFree(b *testing.B) {
	r := newRig(b)
	b.ReportAllocs()
	for b.Loop() {
		must(r.free(got(r.USMDeviceAlloc(r.context, r.device, nil, 0, 4096))))
	}
}

// BenchmarkContext times the machine alone, without the mock in front of it.
func BenchmarkContext(b *testing.B) {
	r := newRig(b)
	b.Run("GetInfo", func(b *testing.B) {
		answer := make([]byte, 4)
		b.ReportAllocs()
		for b.Loop() {
			_, err := r.Sim.ContextGetInfo(r.context, ur.ContextInfoNumDevices, answer)
			must(err)
		}
	})
	b.Run("CreateRelease", func(b *testing.B) {
		devices := []ur.Device{r.device}
		b.ReportAllocs()
		for b.Loop() {
			must(r.Sim.ContextRelease(got(r.Sim.ContextCreate(devices, nil))))
		}
	})
}
