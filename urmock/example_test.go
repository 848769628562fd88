package urmock_test

import (
	"fmt"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// In a test, urmock.NewFixture(t) takes the place of FixtureOn, Open and Close.
func Example() {
	m := urmock.FixtureOn(urmock.Open())
	m.On.USMDeviceAlloc.FailOnce(ur.ErrOutOfDeviceMemory)

	for range 2 {
		_, err := m.USMDeviceAlloc(m.Context, m.Device, nil, 0, 1024)
		fmt.Println(err)
	}

	_ = m.Close()
	for _, leak := range m.Claim(finding.Leak) {
		fmt.Println(leak.Message)
	}
	// Output:
	// UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY
	// <nil>
	// usm#1 was never freed
}

func ExampleFixture_NewKernel() {
	square := kernel.New("square", func(it *kernel.Item, args struct{ Out kernel.Global[int32] }) {
		i := it.GlobalID(0)
		args.Out.Store(i, int32(i*i))
	})
	m := urmock.FixtureOn(urmock.Open())
	out := m.SharedMemory(4 * 4)

	_ = m.EnqueueKernelLaunch(m.Queue, m.NewKernel(square, out), nil, []int{4}, nil, nil, nil, nil)
	_ = m.QueueFinish(m.Queue)
	fmt.Println(ur.Slice[int32](out, 4))
	fmt.Println(m.Close())
	// Output:
	// [0 1 4 9]
	// <nil>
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
