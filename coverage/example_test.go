package coverage_test

import (
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// The counts are the same on every machine, so a test of them never flakes.
func ExampleRecorder() {
	var recorder coverage.Recorder
	m := urmock.FixtureOn(urmock.Open(urmock.WithCoverage(&recorder)))
	module, err := os.ReadFile("testdata/kernels.spv")
	if err != nil {
		log.Fatal(err)
	}
	zeroed := func() ur.Ptr {
		memory := m.SharedMemory(16 * 4)
		clear(ur.Slice[int32](memory, 16))
		return memory
	}
	k := m.LoadKernel(module, "sums", zeroed(), zeroed(), zeroed())
	if err := errors.Join(m.EnqueueKernelLaunch(m.Queue, k, nil, []int{16}, []int{8}, nil, nil, nil), m.QueueFinish(m.Queue)); err != nil {
		log.Fatal(err)
	}

	profile := recorder.Profile()
	work := profile.Kernels["sums"].Total
	fmt.Println(work.Global.Read, "bytes read,", work.Atomics, "atomics")
	lines, _ := profile.Covered()
	fmt.Println("lines:", lines)
	fmt.Println(m.Close())
	// Output:
	// 64 bytes read, 4 atomics
	// lines: 17 of 27 (62.9%)
	// <nil>
}
