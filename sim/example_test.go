package sim_test

import (
	"fmt"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
)

// Commands run late, so reading before the wait gives stale data. Two that nothing
// orders are a race, whichever ran first. The example leaves out error handling and releases.
func Example() {
	api := ur.Validated(sim.New(sim.Config{Report: func(f finding.Finding) { fmt.Println(f.Message) }}))
	adapters, _ := api.AdapterGet()
	platforms, _ := api.PlatformGet(adapters[0])
	devices, _ := api.DeviceGet(platforms[0], ur.DeviceTypeGPU)
	context, _ := api.ContextCreate(devices, nil)
	first, _ := api.QueueCreate(context, devices[0], nil)
	second, _ := api.QueueCreate(context, devices[0], nil)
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
	adapters, _ := api.AdapterGet()
	platforms, _ := api.PlatformGet(adapters[0])
	devices, _ := api.DeviceGet(platforms[0], ur.DeviceTypeGPU)
	context, _ := api.ContextCreate(devices, nil)
	queue, _ := api.QueueCreate(context, devices[0], nil)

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
