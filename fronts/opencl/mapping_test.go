package opencl_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/fronts/opencl/internal/cl"
)

func TestOnlyWrittenMappingsThatMeetAreRefused(t *testing.T) {
	const size = 32
	type mapped struct{ address, flags, start, end uintptr }
	r := newRig(t)
	rapid.Check(t, func(t *rapid.T) {
		buffer := r.buffer(size)
		var live []mapped
		unmap := func(i int) {
			r.must("clEnqueueUnmapMemObject", r.queue, buffer, live[i].address, 0, 0, 0)
			live = slices.Delete(live, i, i+1)
		}
		for range 30 {
			m := mapped{flags: rapid.SampledFrom([]uintptr{cl.MapRead, cl.MapWrite}).Draw(t, "flags"), start: rapid.UintptrMax(size-1).Draw(t, "start")}
			m.end = rapid.UintptrRange(m.start+1, size).Draw(t, "end")
			clashes := slices.ContainsFunc(live, func(o mapped) bool { return o.flags&m.flags == cl.MapWrite && o.start < m.end && m.start < o.end })
			m.address, _ = r.try("clEnqueueMapBuffer", r.queue, buffer, 1, m.flags, m.start, m.end-m.start, 0, 0, 0)
			assert.Equal(t, clashes, m.address == 0)
			if m.address != 0 {
				live = append(live, m)
			}
			if i := rapid.IntRange(0, 2*len(live)).Draw(t, "unmap"); i < len(live) {
				unmap(i)
			}
			assert.EqualValues(t, len(live), ask[uint32](r, "clGetMemObjectInfo", buffer, cl.MemMapCount))
		}
		for len(live) > 0 {
			unmap(0)
		}
	})
}

func BenchmarkSimultaneousMappings(b *testing.B) {
	for _, count := range []uintptr{4000, 40_000} {
		b.Run(strconv.Itoa(int(count)), func(b *testing.B) {
			r := newRig(b)
			buffer, addresses := r.buffer(4*count), make([]uintptr, count)
			b.ReportAllocs()
			for b.Loop() {
				for i := range count {
					addresses[i] = r.make("clEnqueueMapBuffer", r.queue, buffer, 1, cl.MapWrite, 4*i, 4, 0, 0, 0)
				}
				for _, address := range addresses {
					r.must("clEnqueueUnmapMemObject", r.queue, buffer, address, 0, 0, 0)
				}
				r.must("clFinish", r.queue)
			}
		})
	}
}
