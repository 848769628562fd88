package opencl_test

import (
	"fmt"
	"unsafe"

	"github.com/urmock/urmock/fronts/opencl"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// status is not on a stack, which may move while the driver has its address.
var status int32

// A fault that is injected into UR comes out as OpenCL's error.
func Example() {
	m := urmock.Open()
	m.On.MemBufferCreate.FailNth(1, ur.ErrOutOfDeviceMemory)
	driver := opencl.New(m, opencl.Config{})

	const gpu = 1 << 2
	context := driver.Serve(opencl.Slot("clCreateContextFromType"), []uintptr{0, gpu, 0, 0, 0})
	driver.Serve(opencl.Slot("clCreateBuffer"), []uintptr{context, 0, 64, 0, uintptr(unsafe.Pointer(&status))})
	fmt.Println(status)

	driver.Serve(opencl.Slot("clReleaseContext"), []uintptr{context})
	fmt.Println(m.Close())
	// Output:
	// -4
	// <nil>
}
