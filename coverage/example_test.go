package coverage_test

import (
	"fmt"
	"log"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/urmock"
)

// The counts are the same on every machine, so a test of them never flakes.
func ExampleRecorder() {
	var recorder coverage.Recorder
	m := urmock.Open(urmock.WithCoverage(&recorder))
	if err := launch(urmock.FixtureOn(m), "sums", 3, 16, 8); err != nil {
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
