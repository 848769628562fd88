package zeabi

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/urmock/urmock/fronts/ze"
)

// idle answers the calls of the benchmark at once.
type idle struct{ ze.API }

func (idle) EventQueryStatus(ze.Event) error { return nil }

func (idle) EventCreate(ze.EventPool, *ze.EventDesc) (ze.Event, error) { return 1, nil }

func (idle) CommandListAppendLaunchKernel(ze.CommandList, ze.Kernel, *ze.GroupCount, ze.Event, []ze.Event) error {
	return nil
}

// scratch is global so that its address, which is passed as a number, stays valid.
var scratch [64]uintptr

// serve makes a call as a C stub does.
func serve(s *Server, name string) func(frame ...uintptr) ze.Result {
	number := uint32(slices.IndexFunc(entries[:], func(e entry) bool { return e.name == name }))
	return func(frame ...uintptr) ze.Result { return s.Serve(number, unsafe.Pointer(&frame[0])) }
}

// BenchmarkServe times only the conversion of a call.
func BenchmarkServe(b *testing.B) {
	memory := uintptr(unsafe.Pointer(&scratch))
	for name, frame := range map[string][]uintptr{
		"zeEventQueryStatus":              {1},
		"zeEventCreate":                   {1, memory, memory},
		"zeCommandListAppendLaunchKernel": {1, 1, memory, 1, 1, memory},
	} {
		b.Run(name, func(b *testing.B) {
			call := serve(&Server{API: idle{}}, name)
			for b.Loop() {
				if result := call(frame...); result != 0 {
					b.Fatal(result)
				}
			}
		})
	}
}
