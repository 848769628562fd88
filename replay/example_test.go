package replay_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/replay"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// exampleTest stands in for a *testing.T. It prints its failures.
type exampleTest struct{ cleanups []func() }

func (t *exampleTest) Cleanup(f func())                { t.cleanups = append(t.cleanups, f) }
func (*exampleTest) Errorf(format string, args ...any) { fmt.Printf(format+"\n", args...) }
func (*exampleTest) Logf(string, ...any)               {}
func (*exampleTest) Helper()                           {}

func (t *exampleTest) end() {
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
}

// printDeviceName is the code under test. It leaves out error handling.
func printDeviceName(api ur.API) {
	adapters, _ := api.AdapterGet()
	platforms, _ := api.PlatformGet(adapters[0])
	devices, _ := api.DeviceGet(platforms[0], ur.DeviceTypeGPU)
	fmt.Println(info.Get(api, devices[0], info.DeviceName))
	_ = api.AdapterRelease(adapters[0])
}

// One test records its calls to a driver, and another gets the same answers without it.
func Example() {
	folder, err := os.MkdirTemp("", "replay")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	path := filepath.Join(folder, "name.jsonl")

	// To record a real GPU, pass the Backend method of a loader.Library instead.
	driver := func(table *handles.Table, report func(finding.Finding)) ur.API {
		return ur.Validated(sim.New(sim.Config{Handles: table, Report: report}))
	}
	recording := new(exampleTest)
	printDeviceName(urmock.New(recording, replay.Record(recording, path, driver)))
	recording.end()

	replaying := new(exampleTest)
	printDeviceName(urmock.New(replaying, replay.From(replaying, path)))
	replaying.end()
	// Output:
	// urmock GPU <nil>
	// urmock GPU <nil>
}
