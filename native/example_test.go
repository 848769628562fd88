package native_test

import (
	"fmt"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/native"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func ExampleCommand() {
	m := urmock.Open() // In a test, urmock.New(t).
	m.On.USMDeviceAlloc.FailNth(2, ur.ErrOutOfDeviceMemory)
	launches := m.On.EnqueueKernelLaunch.Record()

	output, err := native.Command(m, "./solver", "--small").Output()

	fmt.Println(string(output), err, len(launches.Calls()), m.Close())
}

func ExampleCmd_Start_otherBackEnd() {
	m := urmock.Open(urmock.WithBackend(func(*handles.Table, func(finding.Finding)) ur.API { return ur.Unimplemented{} }))
	fmt.Println(native.Command(m, "./solver").Start())
	// Output: ./solver: a native program needs the simulator or the dummy back end, but the mock has another: unsupported operation
}
