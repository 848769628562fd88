package urmock_test

import (
	"fmt"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// In a test, urmock.New(t) takes the place of Open and Close.
func Example() {
	m := urmock.Open()
	m.On.USMDeviceAlloc.FailOnce(ur.ErrOutOfDeviceMemory)

	adapters, _ := m.AdapterGet()
	platforms, _ := m.PlatformGet(adapters[0])
	devices, _ := m.DeviceGet(platforms[0], ur.DeviceTypeGPU)
	context, _ := m.ContextCreate(devices, nil)
	for range 2 {
		_, err := m.USMDeviceAlloc(context, devices[0], nil, 0, 1024)
		fmt.Println(err)
	}
	_ = m.ContextRelease(context)

	_ = m.Close()
	for _, leak := range m.Claim(finding.Leak) {
		fmt.Println(leak.Message)
	}
	// Output:
	// UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY
	// <nil>
	// usm#1 was never freed
}

func ExampleAnswer() {
	m := urmock.Open(urmock.WithDummy())
	urmock.Answer(m, info.DeviceSubGroupSizesIntel, []uint32{8, 16})

	fmt.Println(info.Get(m, handles.New[ur.Device](m.Handles), info.DeviceSubGroupSizesIntel))
	// Output: [8 16] <nil>
}

func ExampleHooks_Name() {
	m := urmock.Open(urmock.WithDummy())
	point, _ := m.On.Name("urQueueFinish")
	point.Replace(func(p ur.Params) error {
		fmt.Println("saw", ur.Format(p, nil))
		return callbacks.ErrPass
	})

	fmt.Println(m.QueueFinish(handles.New[ur.Queue](m.Handles)))
	// Output:
	// saw urQueueFinish(Queue: queue#1)
	// <nil>
}

func ExampleMock_Trace() {
	m := urmock.Open()
	m.Trace(urmock.Tracer{Epilogue: func(call *urmock.Traced) {
		fmt.Println(ur.Format(call.Params, call.Err))
	}})

	_, _ = m.AdapterGet()
	_, _ = m.PlatformGet(0)
	// Output:
	// urAdapterGet() = Adapters: [adapter#1]
	// urPlatformGet(Adapter: null) = UR_RESULT_ERROR_INVALID_NULL_HANDLE
}
