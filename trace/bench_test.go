package trace_test

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// BenchmarkCall times calls with and without a trace in a file.
func BenchmarkCall(b *testing.B) {
	for _, mode := range []string{"untraced", "traced"} {
		m := urmock.Open(kernels)
		context, device := newContext(m)
		queue, memory := must(m.QueueCreate(context, device, nil)), must(m.USMDeviceAlloc(context, device, nil, 0, 64))
		program := must(m.ProgramCreateWithIL(context, []byte("count"), nil))
		check(m.ProgramBuild(context, program, ""))
		count, answer, sizes := must(m.KernelCreate(program, "count")), make([]byte, 4), []int{1}
		argument := ur.BytesOf(capture{1, memory.Addr()})
		m.On.EnqueueKernelLaunch.Replace(func(*ur.EnqueueKernelLaunchParams) error { return nil })
		for _, call := range []struct {
			name string
			make func()
		}{
			{"query", func() { must(m.ContextGetInfo(context, ur.ContextInfoNumDevices, answer)) }},
			{"argument", func() { check(m.KernelSetArgValue(count, 0, nil, argument)) }},
			{"launch", func() { check(m.EnqueueKernelLaunch(queue, count, sizes, sizes, sizes, nil, nil, nil)) }},
			{"alloc+free", func() { check(m.USMFree(context, must(m.USMDeviceAlloc(context, device, nil, 0, 64)))) }},
		} {
			b.Run(call.name+"/"+mode, func(b *testing.B) {
				w := must(trace.Create(filepath.Join(b.TempDir(), "t.jsonl")))
				if mode == "traced" {
					w.Attach(m)
				}
				b.ReportAllocs()
				for b.Loop() {
					call.make()
				}
				check(w.Close())
			})
		}
	}
}

// BenchmarkRead times the tools on traces of the varied workload.
func BenchmarkRead(b *testing.B) {
	body := func(seed uint64) string {
		return strings.TrimSuffix(strings.TrimPrefix(variedTrace(b, seed), header), end)
	}
	for _, records := range []int{10_000, 100_000} {
		repeated := func(body string) string {
			return header + strings.Repeat(body, records/strings.Count(body, "\n")) + end
		}
		text := repeated(body(1))
		other := strings.ReplaceAll(text, "#", "#9")
		for _, tool := range []struct {
			name string
			run  func()
		}{
			{"summarize", func() { must(trace.Summarize(read(text))) }},
			{"diff-equal", func() { changes(b, text, text) }},
			{"diff-all", func() { changes(b, text, other) }},
			{"print", func() { check(trace.Print(io.Discard, read(text))) }},
			{"chrome", func() { check(trace.WriteChrome(io.Discard, read(text))) }},
			{"dot", func() { check(trace.WriteDOT(io.Discard, read(text))) }},
		} {
			b.Run(fmt.Sprintf("%s/%d", tool.name, records), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					tool.run()
				}
			})
		}
	}
}
