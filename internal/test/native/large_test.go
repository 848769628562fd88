//go:build native

package native_test

import (
	"math"
	"os/exec"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
)

var largeKernels = []string{"stream", "product", "life", "nearest", "histogram", "sums", "sparse", "fields"}

// sanitized are the flags for Intel's fastest device sanitizer.
const sanitized = optimized + " -Xarch_device -fsanitize=memory"

func TestLargeKernelsPrintWhatTheyDoOnTheDevice(t *testing.T) {
	binary := compile(t, "large.cpp", optimized)
	for _, kernel := range largeKernels {
		t.Run(kernel, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, succeed(t, command(t, binary, kernel)).stdout, succeed(t, urmockRun(t, binary, kernel)).stdout)
		})
	}
}

// BenchmarkLarge runs each large kernel under urmock, on the CPU device, and on that with a sanitizer.
// The last line has the geometric means.
func BenchmarkLarge(b *testing.B) {
	plain, checked := compile(b, "large.cpp", optimized), compile(b, "large.cpp", sanitized)
	var logDevice, logSanitizer, count float64
	for _, kernel := range largeKernels {
		b.Run(kernel, func(b *testing.B) {
			var seconds, megabytes [3]float64
			for b.Loop() {
				for i, cmd := range []*exec.Cmd{urmockRun(b, plain, kernel), command(b, plain, kernel), command(b, checked, kernel)} {
					succeed(b, cmd)
					seconds[i] += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
					megabytes[i] = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss >> 10)
				}
			}
			b.ReportMetric(0, "ns/op")
			for i, name := range []string{"urmock", "device", "sanitizer"} {
				b.ReportMetric(seconds[i]/float64(b.N), name+"-cpu-s")
				b.ReportMetric(megabytes[i], name+"-MB")
			}
			logDevice, logSanitizer, count = logDevice+math.Log(seconds[1]/seconds[0]), logSanitizer+math.Log(seconds[2]/seconds[0]), count+1
			if int(count) == len(largeKernels) {
				b.Logf("the device takes %.2f times urmock's CPU time, and the sanitizer %.1f times", math.Exp(logDevice/count), math.Exp(logSanitizer/count))
			}
		})
	}
}
