package ur_test

import (
	"fmt"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

// A Handler sees every call as its parameters.
func ExampleHandler() {
	table := handles.NewTable()
	api := ur.Validated(ur.Handler(func(p ur.Params) error {
		if create, ok := p.(*ur.QueueCreateParams); ok {
			create.Queue = handles.New[ur.Queue](table)
		}
		fmt.Println(ur.Format(p, nil))
		return nil
	}))

	context, device := handles.New[ur.Context](table), handles.New[ur.Device](table)
	queue, _ := api.QueueCreate(context, device, &ur.QueueProperties{
		Flags: ur.QueueFlagProfilingEnable,
		Next:  []ur.Extension{&ur.QueueIndexProperties{ComputeIndex: 2}},
	})
	_ = api.EnqueueUSMFill(queue, ur.PtrAt(0x1000), ur.BytesOf[uint16](7), 64, nil, nil)
	fmt.Println(api.QueueFinish(0))
	// Output:
	// urQueueCreate(Context: context#1, Device: device#1, Properties: QueueProperties{Flags: PROFILING_ENABLE, Next: [QueueIndexProperties{ComputeIndex: 2}]}) = Queue: queue#1
	// urEnqueueUSMFill(Queue: queue#1, Mem: 0x1000, Pattern: <0700>, Size: 64, WaitList: nil)
	// UR_RESULT_ERROR_INVALID_NULL_HANDLE
}

func ExampleFindExtension() {
	desc := ur.USMDesc{Next: []ur.Extension{&ur.USMHostDesc{}, &ur.USMAllocLocationDesc{Location: 3}}}
	if location, ok := ur.FindExtension[*ur.USMAllocLocationDesc](desc.Next); ok {
		fmt.Println(location.Location)
	}
	// Output: 3
}

func ExampleParseFunction() {
	_, err := ur.ParseFunction("urContextGetInf")
	fmt.Println(err)
	// Output: unknown entry point "urContextGetInf"; did you mean "urContextGetInfo"?
}
