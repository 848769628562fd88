package trace_test

import (
	"bytes"
	"fmt"
	"os"

	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func Example() {
	m := urmock.Open()
	adapters, _ := m.AdapterGet()
	platforms, _ := m.PlatformGet(adapters[0])
	devices, _ := m.DeviceGet(platforms[0], ur.DeviceTypeGPU)

	var log bytes.Buffer
	w := trace.NewWriter(&log)
	w.Attach(m)
	context, _ := m.ContextCreate(devices, nil)
	memory, _ := m.USMHostAlloc(context, nil, 0, 64)
	_, _ = m.USMGetMemAllocInfo(context, memory.Add(16), ur.USMAllocInfoBasePtr, make([]byte, 8))
	_, _ = m.USMHostAlloc(context, nil, 0, 0)
	fmt.Println(w.Close())

	fmt.Println(trace.Print(os.Stdout, trace.Read("log", &log)))
	// Output:
	// <nil>
	// urContextCreate(Devices: [device#1]) = Context: context#1
	// urUSMHostAlloc(Context: context#1, Pool: null, Size: 64) = Mem: usm#1
	// urUSMGetMemAllocInfo(Context: context#1, Mem: usm#1+16, PropName: BASE_PTR, PropValue: host[8]) = PropValue: usm#1, PropSize: 8
	// urUSMHostAlloc(Context: context#1, Pool: null, Size: 0) = INVALID_USM_SIZE
	// <nil>
}
