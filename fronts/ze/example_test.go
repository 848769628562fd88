package ze_test

import (
	"errors"
	"fmt"
	"time"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// A tracer times each wait for a fence. In a test, the mock comes from urmock.New(t).
// For brevity, the example ignores the errors of the calls that make its objects.
func Example_fencesWithATracer() {
	m := urmock.Open(urmock.WithProfile(profile.Single(profile.Latency(time.Millisecond))))
	z := ze.New(m)
	drivers, _ := z.DriverGet()
	devices, _ := z.DeviceGet(drivers[0])
	context, _ := z.ContextCreate(drivers[0], &ze.ContextDesc{})
	queue, _ := z.CommandQueueCreate(context, devices[0], &ze.CommandQueueDesc{})
	list, _ := z.CommandListCreate(context, devices[0], &ze.CommandListDesc{})
	fence, _ := z.FenceCreate(queue, &ze.FenceDesc{})

	type wait = callbacks.Traced[*ze.FenceHostSynchronizeParams]
	tracer := z.NewTracer()
	err := ze.SetCallbacks(tracer, callbacks.Tracer[*ze.FenceHostSynchronizeParams]{
		Prologue: func(call *wait) { call.Slot = m.Sim.Now() },
		Epilogue: func(call *wait) {
			waited := time.Duration(m.Sim.Now() - call.Slot.(uint64))
			fmt.Println(call.Params.Fence, waited.Round(100*time.Microsecond), call.Err)
		},
	})

	src, dst := []byte("data"), make([]byte, 4)
	err = errors.Join(err, tracer.SetEnabled(true),
		z.CommandListAppendMemoryCopy(list, ur.PtrTo(dst), ur.PtrTo(src), len(src), 0, nil),
		z.CommandListClose(list),
		z.CommandQueueExecuteCommandLists(queue, []ze.CommandList{list}, fence))
	for errors.Is(z.FenceHostSynchronize(fence, 400_000), ze.NotReady) {
		fmt.Println("still copying")
	}
	fmt.Println(string(dst), errors.Join(err, tracer.SetEnabled(false), tracer.Destroy(),
		z.FenceDestroy(fence), z.CommandListDestroy(list), z.CommandQueueDestroy(queue), z.ContextDestroy(context), m.Close()))
	// Output:
	// fence#1 400µs ZE_RESULT_NOT_READY
	// still copying
	// fence#1 400µs ZE_RESULT_NOT_READY
	// still copying
	// fence#1 200µs <nil>
	// data <nil>
}

// A profile sets what Sysman reads, and a hook changes it while the test runs.
func Example_overheating() {
	z := ze.New(urmock.Open(urmock.WithProfile(profile.Single(profile.Temperature(60)))))
	drivers, _ := z.DriverGet()
	devices, _ := z.DeviceGet(drivers[0])
	sensors, _ := z.SysmanDeviceEnumTemperatureSensors(devices[0])
	fmt.Println(z.SysmanTemperatureGetState(sensors[0]))

	z.On.SysmanTemperatureGetState.After(func(p *ze.SysmanTemperatureGetStateParams) error {
		p.Celsius += 45
		return nil
	})
	fmt.Println(z.SysmanTemperatureGetState(sensors[0]))
	// Output:
	// 60 <nil>
	// 105 <nil>
}
