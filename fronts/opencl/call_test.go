package opencl_test

import (
	"testing"

	"github.com/urmock/urmock/fronts/opencl"
)

// BenchmarkServe times a call that does little besides crossing from C.
func BenchmarkServe(b *testing.B) {
	r := newRig(b)
	event := []uintptr{0}
	r.must("clEnqueueMarker", r.queue, at(r, event...))
	r.own("clReleaseEvent", event[0])
	for name, words := range map[string][]uintptr{"clFlush": {r.queue}, "clWaitForEvents": {1, at(r, event...)}} {
		b.Run(name, func(b *testing.B) {
			slot := opencl.Slot(name)
			for b.Loop() {
				if status := r.Serve(slot, words); status != 0 {
					b.Fatal(status)
				}
			}
		})
	}
}
