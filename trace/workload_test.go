package trace_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/itt"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

const (
	header  = `{"format":"urmock-trace","version":1}` + "\n"
	end     = `{"end":true}` + "\n"
	fixture = "testdata/version1.jsonl"
)

// capture is a kernel's by-value argument with a pointer inside.
type capture struct{ Step, Data uint64 }

var kernels = urmock.WithKernels(kernel.New("count", func(it *kernel.Item, args struct{ C capture }) {
	kernel.AtomicAt(kernel.At[uint32](it, args.C.Data), 0, kernel.Relaxed).Add(uint32(args.C.Step))
}))

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newContext(api ur.API) (ur.Context, ur.Device) {
	device := must(api.DeviceGet(must(api.PlatformGet(must(api.AdapterGet())[0]))[0], ur.DeviceTypeGPU))[0]
	return must(api.ContextCreate([]ur.Device{device}, nil)), device
}

// workload fills on one queue, and launches and copies on another.
func workload(api ur.API) {
	context, device := newContext(api)
	must(info.Get(api, device, info.DeviceName))
	first := must(api.QueueCreate(context, device, nil))
	second := must(api.QueueCreate(context, device, &ur.QueueProperties{
		Flags: ur.QueueFlagOutOfOrderExecModeEnable | ur.QueueFlagProfilingEnable,
		Next:  []ur.Extension{&ur.QueueIndexProperties{}},
	}))
	shared := must(api.USMSharedAlloc(context, device, nil, 0, 64))
	_, _ = api.USMDeviceAlloc(context, device, nil, 0, 0)
	must(info.Get(api, context, info.USMAllocBasePtr.At(shared.Add(8))))

	program := must(api.ProgramCreateWithIL(context, []byte("count"), nil))
	check(api.ProgramSetSpecializationConstants(program, []ur.SpecializationConstantInfo{{ID: itt.SpecConstantID, Value: []byte{1}}}))
	check(api.ProgramBuild(context, program, "-O2 -g"))
	count := must(api.KernelCreate(program, "count"))
	must(api.KernelGetNativeHandle(count))
	check(api.KernelSetArgValue(count, 0, nil, ur.BytesOf(capture{3, shared.Add(16).Addr()})))

	var filled, counted ur.Event
	check(api.EnqueueUSMFill(first, shared, []byte{0}, 64, nil, &filled))
	check(api.EnqueueKernelLaunch(second, count, []int{0}, []int{2}, nil, nil, []ur.Event{filled}, &counted))
	check(api.EnqueueUSMMemcpy(second, true, ur.PtrTo(make([]uint32, 1)), shared.Add(16), 4, []ur.Event{counted}, nil))

	for _, err := range []error{
		api.EventRelease(filled), api.EventRelease(counted), api.KernelRelease(count), api.ProgramRelease(program),
		api.USMFree(context, shared), api.QueueRelease(first), api.QueueRelease(second), api.ContextRelease(context),
	} {
		check(err)
	}
}

func traceOf(t testing.TB, m *urmock.Mock, run func(ur.API)) string {
	var out bytes.Buffer
	w := trace.NewWriter(&out)
	w.Attach(m)
	run(m)
	require.NoError(t, w.Close())
	return out.String()
}

func read(text string) trace.Records { return trace.Read("t.jsonl", strings.NewReader(text)) }

func printed(records trace.Records) (string, error) {
	var out strings.Builder
	err := trace.Print(&out, records)
	return out.String(), err
}
