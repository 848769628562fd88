package kernelinterop_test

import (
	"fmt"

	"github.com/urmock/urmock/kernelinterop"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func ExampleInstall() {
	m := urmock.Open(urmock.WithDummy())
	kernelinterop.Install(m)

	adapters, _ := m.AdapterGet()
	platforms, _ := m.PlatformGet(adapters[0])
	devices, _ := m.DeviceGet(platforms[0], ur.DeviceTypeAll)
	context, _ := m.ContextCreate(devices, nil)
	kernel, _ := m.KernelCreateWithNativeHandle(0x1234, context, 0, nil)
	program, _ := info.Get(m, kernel, info.KernelProgram)
	fmt.Println(info.Get(m, program, info.ProgramDevices))
	fmt.Println(kernelinterop.Check(m, kernel, context))

	fmt.Println(m.KernelRelease(kernel), m.ContextRelease(context), m.Close())
	// Output:
	// [device#1] <nil>
	// <nil>
	// <nil> <nil> <nil>
}

func ExampleInconsistent() {
	m := urmock.FixtureOn(urmock.Open())
	foreign, _ := kernelinterop.Inconsistent(m.Mock, m.Context, "scale", kernelinterop.WrongContext)

	kernel, _ := m.KernelCreateWithNativeHandle(foreign.Native, m.Context, 0, &ur.KernelNativeProperties{IsNativeHandleOwned: true})
	fmt.Println(kernelinterop.Check(m, kernel, m.Context))

	fmt.Println(m.KernelRelease(kernel), m.Close())
	// Output:
	// the kernel belongs to another context: that of kernel#2 is context#2, not context#1
	// <nil> <nil>
}
