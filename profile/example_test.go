package profile_test

import (
	"fmt"

	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

func Example() {
	gpu := profile.GPU(profile.Set(info.DeviceGlobalMemSize, 1<<20))
	machine := profile.New(
		profile.NewPlatform(ur.BackendLevelZero, gpu, gpu),
		profile.NewPlatform(ur.BackendOpenCL, profile.CPU()),
	)

	for _, platform := range machine.Platforms() {
		fmt.Println(platform)
		for _, device := range platform.Devices() {
			fmt.Println("-", device, profile.Get(device, info.DeviceMaxMemAllocSize))
		}
	}
	// Output:
	// urmock Level-Zero (level_zero)
	// - urmock GPU 1048576
	// - urmock GPU 1048576
	// urmock OpenCL (opencl)
	// - urmock CPU 34359738368
}
