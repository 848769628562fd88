package sim_test

import (
	"fmt"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
)

// open returns a machine's first device, with a context. The examples leave out
// error handling and releases.
func open(api ur.API) (ur.Context, ur.Device) {
	adapters, _ := api.AdapterGet()
	platforms, _ := api.PlatformGet(adapters[0])
	devices, _ := api.DeviceGet(platforms[0], ur.DeviceTypeGPU)
	context, _ := api.ContextCreate(devices, nil)
	return context, devices[0]
}

// Commands run late, so reading before the wait gives stale data. Two that nothing
// orders are a race, whichever ran first.
func Example() {
	api := ur.Validated(sim.New(sim.Config{Report: func(f finding.Finding) { fmt.Println(f.Message) }}))
	context, device := open(api)
	first, _ := api.QueueCreate(context, device, nil)
	second, _ := api.QueueCreate(context, device, nil)
	data := make([]byte, 4)

	_ = api.EnqueueUSMFill(first, ur.PtrTo(data), []byte{1}, 4, nil, nil)
	_ = api.EnqueueUSMFill(second, ur.PtrTo(data[2:]), []byte{2}, 2, nil, nil)
	fmt.Printf("%d\n", data)
	_ = api.QueueFinish(first)
	fmt.Printf("%d\n", data)
	_ = api.QueueFinish(second)
	// Output:
	// [0 0 0 0]
	// [1 1 1 1]
	// urEnqueueUSMFill on queue#2 writes bytes 0 to 1 of host memory, which urEnqueueUSMFill on queue#1 writes, and nothing orders the two
}

func ExampleMachine_Hold() {
	m := sim.New(sim.Config{})
	api := ur.Validated(m)
	context, device := open(api)
	queue, _ := api.QueueCreate(context, device, nil)

	hold := m.Hold(func(c sim.Command) bool { return c.Kind == ur.CommandEventsWait })
	var marker ur.Event
	_ = api.EnqueueEventsWait(queue, nil, &marker)
	_ = api.QueueFlush(queue)
	status, _ := m.Status(marker)
	fmt.Println(status == ur.EventStatusComplete)

	hold.Release()
	status, _ = m.Status(marker)
	fmt.Println(status == ur.EventStatusComplete)
	// Output:
	// false
	// true
}
