package replay_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/dummy"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/replay"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// simulator stands for a real driver. Its kernel doubles the number that its
// argument points to a pointer to, and leaves a pointer to the number after it.
func simulator(table *handles.Table, report func(finding.Finding)) ur.API {
	chase := kernel.New("chase", func(it *kernel.Item, args struct{ Links kernel.Global[uint64] }) {
		number := kernel.At[uint32](it, args.Links.Load(0))
		number.Store(0, 2*number.Load(0))
		args.Links.Store(1, args.Links.Load(0)+4)
	})
	return ur.Validated(sim.New(sim.Config{Handles: table, Report: report, Kernels: []kernel.Kernel{chase}}))
}

// run is a test whose failures can be looked at.
type run struct {
	cleanups []func()
	failures []string
}

func (r *run) Cleanup(f func())    { r.cleanups = append(r.cleanups, f) }
func (r *run) Helper()             {}
func (r *run) Logf(string, ...any) {}

func (r *run) Errorf(format string, args ...any) {
	r.failures = append(r.failures, fmt.Sprintf(format, args...))
}

// do runs a program, which panics with its first error, and returns the failures.
func (r *run) do(backend urmock.Option, program func(*urmock.Mock)) (failures string) {
	defer func() {
		if cause := recover(); cause != nil && cause != errStopped { //nolint:errorlint // it is the very value
			panic(cause)
		}
		for _, cleanup := range slices.Backward(r.cleanups) {
			cleanup()
		}
		failures = strings.Join(r.failures, "\n")
	}()
	program(urmock.New(r, backend, urmock.WithLevel(urmock.Off, finding.Leak)))
	return ""
}

var errStopped = errors.New("stopped")

func check(err error) {
	if errors.Is(err, replay.ErrDiverged) {
		panic(errStopped)
	} else if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func record(t testing.TB, backend urmock.NewBackend, program func(*urmock.Mock)) (path string) {
	r, path := &run{}, filepath.Join(t.TempDir(), "r.jsonl")
	require.Empty(t, r.do(replay.Record(r, path, backend), program))
	return path
}

func play(path string, program func(*urmock.Mock)) (failures string) {
	r := &run{}
	return r.do(replay.From(r, path), program)
}

type session struct {
	*urmock.Mock
	device  ur.Device
	context ur.Context
	queue   ur.Queue
}

func open(m *urmock.Mock) session {
	device := must(m.DeviceGet(must(m.PlatformGet(must(m.AdapterGet())[0]))[0], ur.DeviceTypeAll))[0]
	context := must(m.ContextCreate([]ur.Device{device}, nil))
	return session{m, device, context, must(m.QueueCreate(context, device, nil))}
}

func (s session) kernel() ur.Kernel {
	program := must(s.ProgramCreateWithIL(s.context, []byte("chase"), nil))
	check(s.ProgramBuild(s.context, program, ""))
	return must(s.KernelCreate(program, "chase"))
}

func (s session) buffer(data ...uint32) ur.Mem {
	return must(s.MemBufferCreate(s.context, ur.MemFlagAllocCopyHostPointer, 4*len(data), &ur.BufferProperties{Host: ur.PtrTo(data)}))
}

// Each of these gives the device n by some way, and gets 2n back by another.
var ways = map[string]func(s session, n uint32) uint32{
	"shared memory": func(s session, n uint32) uint32 {
		links, number := must(s.USMSharedAlloc(s.context, s.device, nil, 0, 16)), must(s.USMHostAlloc(s.context, nil, 0, 10_000)).Add(9000)
		ur.Slice[uint64](links, 1)[0], ur.Slice[uint32](number, 1)[0] = number.Addr(), n
		chase := s.kernel()
		check(s.KernelSetArgPointer(chase, 0, nil, links))
		check(s.EnqueueKernelLaunch(s.queue, chase, []int{0}, []int{1}, nil, nil, nil, nil))
		check(s.QueueFinish(s.queue))
		return ur.Slice[uint32](number.Add(int(ur.Slice[uint64](links, 2)[1]-number.Addr()-4)), 1)[0]
	},
	"copies": func(s session, n uint32) uint32 {
		memory, got := must(s.USMDeviceAlloc(s.context, s.device, nil, 0, 8000)), make([]uint32, 2000)
		var copied ur.Event
		check(s.EnqueueUSMMemcpy(s.queue, false, memory, ur.PtrTo(slices.Repeat([]uint32{n}, 2000)), 8000, nil, nil))
		check(s.EnqueueUSMMemcpy(s.queue, false, ur.PtrTo(got), memory, 8000, nil, &copied))
		check(s.EventWait([]ur.Event{copied}))
		return got[0] + got[1999]
	},
	"buffers": func(s session, n uint32) uint32 {
		buffer, got := s.buffer(0, 0), make([]uint32, 1)
		check(s.EnqueueMemBufferWrite(s.queue, buffer, true, 4, ur.BytesOf(2*n), nil, nil))
		check(s.EnqueueMemBufferRead(s.queue, buffer, true, 4, ur.Bytes(got), nil, nil))
		return got[0]
	},
	"rectangles": func(s session, n uint32) uint32 {
		got := make([]uint32, 4)
		check(s.EnqueueMemBufferReadRect(s.queue, s.buffer(n, n), true, ur.RectOffset{}, ur.RectOffset{},
			ur.RectRegion{Width: 4, Height: 2, Depth: 1}, 4, 8, 8, 16, ur.PtrTo(got), nil, nil))
		return got[0] + got[1] + got[2]
	},
	"mappings": func(s session, n uint32) uint32 {
		buffer := s.buffer(0)
		mapped := must(s.EnqueueMemBufferMap(s.queue, buffer, true, ur.MapFlagWrite, 0, 4, nil, nil))
		ur.Slice[uint32](mapped, 1)[0] = 2 * n
		check(s.EnqueueMemUnmap(s.queue, buffer, mapped, nil, nil))
		return ur.Slice[uint32](must(s.EnqueueMemBufferMap(s.queue, buffer, true, ur.MapFlagRead, 0, 4, nil, nil)), 1)[0]
	},
	"host pointers": func(s session, n uint32) uint32 {
		host := []uint32{n, 0}
		buffer := must(s.MemBufferCreate(s.context, ur.MemFlagUseHostPointer, 8, &ur.BufferProperties{Host: ur.PtrTo(host)}))
		check(s.EnqueueMemBufferCopy(s.queue, buffer, buffer, 0, 4, 4, nil, nil))
		mapped := must(s.EnqueueMemBufferMap(s.queue, buffer, true, ur.MapFlagRead, 0, 8, nil, nil))
		check(s.EnqueueMemUnmap(s.queue, buffer, mapped, nil, nil))
		return host[0] + host[1]
	},
	"mapped host pointers": func(s session, n uint32) uint32 {
		host, got := []uint32{0, 0}, make([]uint32, 1)
		buffer := must(s.MemBufferCreate(s.context, ur.MemFlagUseHostPointer, 8, &ur.BufferProperties{Host: ur.PtrTo(host)}))
		mapped := must(s.EnqueueMemBufferMap(s.queue, buffer, true, ur.MapFlagWrite, 4, 4, nil, nil))
		ur.Slice[uint32](mapped, 1)[0] = n
		check(s.EnqueueMemUnmap(s.queue, buffer, mapped, nil, nil))
		check(s.EnqueueMemBufferRead(s.queue, buffer, true, 4, ur.Bytes(got), nil, nil))
		return host[1] + got[0]
	},
	"command buffers": func(s session, n uint32) uint32 {
		commands, got := must(s.CommandBufferCreateExp(s.context, s.device, &ur.CommandBufferDesc{})), make([]uint32, 1)
		check(s.CommandBufferAppendMemBufferReadExp(commands, s.buffer(2*n), 0, ur.Bytes(got), nil, nil, nil, nil, nil))
		check(s.CommandBufferFinalizeExp(commands))
		check(s.EnqueueCommandBufferExp(s.queue, commands, nil, nil))
		check(s.QueueFinish(s.queue))
		return got[0]
	},
}

func checkWay(t *testing.T, backend urmock.NewBackend, way func(session, uint32) uint32) {
	var results []uint32
	with := func(n uint32) func(*urmock.Mock) {
		return func(m *urmock.Mock) { results = append(results, way(open(m), n)) }
	}
	path := record(t, backend, with(21))
	assert.Empty(t, play(path, with(21)))
	assert.Regexp(t, `r.jsonl:\d+: the data in \S+ differs`, play(path, with(22)))
	assert.Equal(t, []uint32{42, 42}, results)
	assert.Equal(t, string(must(os.ReadFile(path))), string(must(os.ReadFile(record(t, backend, with(21))))), "recordings are the same")
}

func TestDataComesBackAndOtherDataIsNoticed(t *testing.T) {
	for name, way := range ways {
		t.Run(name, func(t *testing.T) { checkWay(t, simulator, way) })
	}
}

// seenAlike checks that a program's calls end in a replay as they did when recorded.
func seenAlike(t *testing.T, backend urmock.NewBackend, program func(*urmock.Mock)) {
	var seen []string
	traced := func(m *urmock.Mock) {
		var text strings.Builder
		trace.NewWriter(&text).Attach(m)
		program(m)
		seen = append(seen, text.String())
	}
	require.Empty(t, play(record(t, backend, traced), traced))
	assert.Equal(t, seen[0], seen[1])
}

// askAll makes every query on the session's objects, some new ones and the others.
func askAll(s session, others ...handles.Handle) {
	memory := must(s.USMHostAlloc(s.context, nil, 0, 8))
	var event ur.Event
	check(s.EnqueueEventsWait(s.queue, nil, &event))
	objects := slices.Concat(others, []handles.Handle{
		handles.Handle(s.device), handles.Handle(s.context), handles.Handle(s.queue), handles.Handle(event),
		handles.Handle(s.buffer(1)), handles.Handle(must(info.Get(s, s.device, info.DevicePlatform))),
	})
	for _, described := range info.All() {
		query := described.Query
		if query.Function == ur.FunctionUsmP2PPeerAccessGetInfoExp {
			continue // The real OpenCL adapter aborts on it.
		}
		for subject := range ur.Fields(query.Function.NewParams()) {
			if i := slices.IndexFunc(objects, func(h handles.Handle) bool { return h.Kind() == subject.Kind }); i >= 0 {
				query.Object, query.Device, query.Ptr = objects[i], s.device, memory.Add(4)
				_, _ = info.Fetch(s, query)
			}
			break
		}
	}
}

func TestEveryQueryIsAnsweredAgain(t *testing.T) {
	seenAlike(t, simulator, func(m *urmock.Mock) {
		s := open(m)
		chase := s.kernel()
		askAll(s, handles.Handle(chase), handles.Handle(must(info.Get(m, chase, info.KernelProgram))))
	})
}

func TestEveryEntryPointIsReplayed(t *testing.T) {
	backend := func(table *handles.Table, report func(finding.Finding)) ur.API { return dummy.New(table, report) }
	seenAlike(t, backend, func(m *urmock.Mock) {
		for _, f := range ur.AllFunctions() {
			p := f.NewParams()
			for _, value := range ur.Fields(p) {
				if value.Kind() == reflect.Pointer {
					value.Set(reflect.New(value.Type().Elem()))
				} else if value.Kind() == reflect.Int {
					value.SetInt(8)
				}
			}
			check(p.Call(m))
		}
	})
}

func TestCallbacksAreMadeAgainInOrder(t *testing.T) {
	var log []string
	program := func(m *urmock.Mock) {
		s := open(m)
		var event ur.Event
		check(m.ContextSetExtendedDeleter(s.context, func() { log = append(log, "deleted") }))
		check(m.EnqueueEventsWait(s.queue, nil, &event))
		check(m.EventSetCallback(event, ur.ExecutionInfoComplete, func(e ur.Event, status ur.ExecutionInfo) {
			log = append(log, fmt.Sprint(e == event, status, m.EventRelease(e)))
		}))
		check(m.QueueRelease(s.queue))
		log = append(log, "releasing")
		check(m.ContextRelease(s.context))
	}
	assert.Empty(t, play(record(t, simulator, program), program))
	assert.Equal(t, slices.Repeat([]string{"true UR_EXECUTION_INFO_COMPLETE <nil>", "releasing", "deleted"}, 2), log)
}

func allocate(sizes ...int) func(*urmock.Mock) {
	return func(m *urmock.Mock) {
		s := open(m)
		for _, size := range sizes {
			_, _ = m.USMHostAlloc(s.context, nil, 0, size)
		}
	}
}

func TestTheFirstDifferenceFailsWithADiff(t *testing.T) {
	path := record(t, simulator, allocate(8, 16))
	failures := play(path, allocate(8, 32, 64))
	assert.Contains(t, failures, `r.jsonl:8: the call differs from the recorded one in "Size"
- urUSMHostAlloc(Context: context#1, Pool: null, Size: 16) = Mem: usm#2
+ urUSMHostAlloc(Context: context#1, Pool: null, Size: 32)
the call was made at`)
	assert.Contains(t, failures, "replay_test.go")
	assert.NotContains(t, failures, "Size: 64")

	assert.Contains(t, play(path, allocate(8)), "r.jsonl:8: the program ended, but the recording goes on")
	assert.Contains(t, play(path, allocate(8, 16, 1)), "the recording ended, but the program goes on\n+ urUSMHostAlloc")
	assert.Contains(t, play(path, func(m *urmock.Mock) { check(m.QueueFlush(0)) }), "- urAdapterGet() = Adapters: [adapter#1]\n+ urQueueFlush(")
}

func TestHooksAndErrorsWorkOnBothSides(t *testing.T) {
	program := func(m *urmock.Mock) {
		s := open(m)
		m.On.USMHostAlloc.FailOnce(ur.ErrOutOfHostMemory)
		for _, want := range []error{ur.ErrOutOfHostMemory, ur.ErrInvalidUSMSize} {
			_, err := m.USMHostAlloc(s.context, nil, 0, 0)
			assert.ErrorIs(t, err, want)
		}
	}
	assert.Empty(t, play(record(t, simulator, program), program))
}

func edited(t testing.TB, text string) (path string) {
	path = filepath.Join(t.TempDir(), "r.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestABadRecordingIsExplained(t *testing.T) {
	program := func(m *urmock.Mock) { ways["buffers"](open(m), 21) }
	good := string(must(os.ReadFile(record(t, simulator, program))))
	lastPage := `{"memory":"Dst","offset":0,"data":"2a000000"}` + "\n"
	for _, test := range []struct{ old, edit, want string }{
		{`"version":1`, `"version":9`, "newer format"},
		{`{"end":true}`, ``, "truncated"},
		{`"Devices":["device#1"]}}`, `"Devices":7}}`, `r.jsonl:4: Devices: "7" is no []ur.Device`},
		{`"out":{"Queue":"queue#1"}`, `"out":{}`, "the output Queue is missing"},
		{`"offset":0`, `"offset":1`, "4 bytes at offset 1 are no part of the 4 of Dst"},
		{`"2a000000"`, `"2x"`, "invalid byte"},
		{`"2a000000"`, `["usm#9"]`, `"usm#9" is in no live allocation`},
		{lastPage, ``, "lacks the data of Dst"},
		{lastPage, lastPage + `{"callback":1}` + "\n", "the program has set 0"},
		{lastPage, `{"memory":"Mapped","within":"loan#1"}` + "\n", `the call maps nothing that fits "loan#1"`},
		{lastPage, `{"command":1}` + "\n", "make a recording with replay.Record"},
	} {
		require.Contains(t, good, test.old)
		assert.Contains(t, play(edited(t, strings.Replace(good, test.old, test.edit, 1)), program), test.want)
	}
	assert.Contains(t, play("missing.jsonl", program), "missing.jsonl")

	r := &run{}
	assert.Contains(t, r.do(replay.Record(r, filepath.Join(t.TempDir(), "missing", "r.jsonl"), simulator), program), "missing")
}

// FuzzFrom checks that no recording makes the back end panic or fail in silence.
func FuzzFrom(f *testing.F) {
	var diverged bool
	program := func(m *urmock.Mock) {
		_, _ = m.AdapterGet()
		_, _ = m.USMHostAlloc(0, nil, 0, 16)
		_, _ = m.DeviceGetInfo(0, ur.DeviceInfoMaxWorkItemSizes, make([]byte, 24))
		_ = m.ContextSetExtendedDeleter(0, func() {})
		diverged = errors.Is(m.EnqueueMemBufferRead(0, 0, true, 0, make([]byte, 8), nil, new(ur.Event)), replay.ErrDiverged)
	}
	f.Add(string(must(os.ReadFile(record(f, func(table *handles.Table, report func(finding.Finding)) ur.API {
		return dummy.New(table, report)
	}, program)))))
	f.Fuzz(func(t *testing.T, text string) {
		if failures := play(edited(t, text), program); diverged {
			assert.NotEmpty(t, failures)
		}
	})
}
