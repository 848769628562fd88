package bench

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// BenchmarkHooks times ContextGetInfo through each sort of hook.
func BenchmarkHooks(b *testing.B) {
	nothing := func(*urmock.Traced) {}
	list := []contender{
		ours("tracer", func(m *urmock.Mock) { m.Trace(urmock.Tracer{Prologue: nothing, Epilogue: nothing}) }),
		ours("record", func(m *urmock.Mock) {
			calls := m.On.ContextGetInfo.Record()
			m.On.ContextGetInfo.Before(func(*ur.ContextGetInfoParams) error {
				if m.On.ContextGetInfo.Count()%10_000 == 0 {
					calls.Clear()
				}
				return nil
			})
		}),
	}
	for _, n := range []int{1, 10} {
		list = append(list, ours(fmt.Sprint("answers=", n), func(m *urmock.Mock) {
			urmock.Answer(m, info.ContextNumDevices, 2)
			for range n - 1 {
				urmock.Answer(m, info.ContextReferenceCount, 2)
			}
		}))
	}
	withContext(b, list, askInALoop)
}

func BenchmarkInfoGet(b *testing.B) {
	m := urmock.New(b)
	device := devicesOf(b, m)[0]
	b.Run("number", get(m, device, info.DeviceMaxWorkGroupSize))
	b.Run("string", get(m, device, info.DeviceName))
}

func get[T any](api ur.API, device ur.Device, key info.Key[ur.Device, T]) func(*testing.B) {
	return func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if _, err := info.Get(api, device, key); err != nil {
				b.Fatal(err)
			}
		}
	}
}

// inSizes runs a whole test with n and then ten times n of something.
func inSizes(b *testing.B, n int, test func(b *testing.B, m *urmock.Mock, n int)) {
	for _, n := range []int{n, 10 * n} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				test(b, urmock.Open(), n)
			}
		})
	}
}

func BenchmarkLeaks(b *testing.B) {
	inSizes(b, 10_000, func(b *testing.B, m *urmock.Mock, n int) {
		devices := devicesOf(b, m)
		for range n {
			if _, err := m.ContextCreate(devices, nil); err != nil {
				b.Fatal(err)
			}
		}
		require.ErrorContains(b, m.Close(), "context#1 was never released")
	})
}

func BenchmarkFindings(b *testing.B) {
	inSizes(b, 1000, func(b *testing.B, m *urmock.Mock, n int) {
		for range n {
			context := handles.New[ur.Context](m.Handles)
			if m.ContextRelease(context) != nil || m.ContextRelease(context) == nil {
				b.Fatal("the second release, and only that, must fail")
			}
		}
		require.NotEmpty(b, m.Claim(finding.DoubleFree))
		require.NoError(b, m.Close())
	})
}
