package trace_test

import (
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
				for b.Loop() {
					call.make()
				}
				check(w.Close())
			})
		}
	}
}

// BenchmarkRead times the tools on 10,000 records like those of the fixture.
func BenchmarkRead(b *testing.B) {
	body := strings.TrimSuffix(strings.TrimPrefix(fixtureText(), header), end)
	text := header + strings.Repeat(body, 10_000/strings.Count(body, "\n")) + end
	b.Run("summarize", func(b *testing.B) {
		for b.Loop() {
			must(trace.Summarize(read(text)))
		}
	})
	b.Run("diff", func(b *testing.B) {
		for b.Loop() {
			changes(b, text, text)
		}
	})
	b.Run("print", func(b *testing.B) {
		for b.Loop() {
			check(trace.Print(io.Discard, read(text)))
		}
	})
}
