package trace_test

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func TestTheSameCallsGiveTheSameBytes(t *testing.T) {
	first := traceOf(t, urmock.New(t, kernels), workload)
	path := filepath.Join(t.TempDir(), "t.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(strings.Repeat("old", 1<<20)), 0o600))
	m := urmock.New(t, kernels)
	trace.ToFile(t, m, path)
	workload(m)
	require.NoError(t, m.Close())

	assert.Equal(t, first, string(must(os.ReadFile(path))))
}

func TestCallsAreStillWrittenAsVersion1(t *testing.T) {
	calls := trace.Filter{Kinds: []trace.Kind{trace.KindCall}}
	var stored, written strings.Builder
	require.NoError(t, trace.Copy(&stored, calls.Apply(trace.Open(fixture))))
	require.NoError(t, trace.Copy(&written, calls.Apply(read(traceOf(t, urmock.New(t, kernels), workload)))))
	assert.Equal(t, stored.String(), written.String())
}

func TestEverythingHasAName(t *testing.T) {
	text := must(printed(read(traceOf(t, urmock.New(t, kernels), workload))))
	for _, want := range []string{
		"urDeviceGet(Platform: platform#1, DeviceType: GPU) = Devices: [device#1]\n",
		"Properties: {Flags: OUT_OF_ORDER_EXEC_MODE_ENABLE|PROFILING_ENABLE, Next: [{QueueIndexProperties: {}}]}) = Queue: queue#2\n",
		"Size: 0) = INVALID_USM_SIZE\n",
		"Mem: usm#1+8, PropName: BASE_PTR, PropValue: host[8]) = PropValue: usm#1, PropSize: 8\n",
		"ArgValue: [0300000000000000, usm#1+16])\n",
		"= NativeKernel: native#1\n",
		"Dst: host[4], Src: usm#1+16, Size: 4, WaitList: [event#2])\n",
		"itt: atomic_op_start, kernel: count, group: [0, 0, 0], item: 1, object: usm#1, offset: 16, op: update, order: relaxed\n",
		"command: 2, kind: KERNEL_LAUNCH, kernel: count, device: device#1, queue: queue#2, event: event#2, after: [1], ",
	} {
		assert.Contains(t, text, want)
	}
}

func TestOddValuesHoldNoAddress(t *testing.T) {
	m := urmock.New(t, urmock.WithLevel(urmock.Off, finding.Leak))
	context, _ := newContext(m)
	early, freed := must(m.USMHostAlloc(context, nil, 0, 32)), must(m.USMHostAlloc(context, nil, 0, 32))
	require.NoError(t, m.USMFree(context, freed))
	host := ur.PtrTo(make([]byte, 100))
	formatter := trace.NewFormatter(m)
	for want, p := range map[string]ur.Params{
		"Mem: usm#1+40":               &ur.USMFreeParams{Mem: early.Add(40)},
		"Mem: usm#1-4":                &ur.USMFreeParams{Mem: early.Add(-4)},
		"Mem: usm#2)":                 &ur.USMFreeParams{Mem: freed},
		"Mem: host[100]+3":            &ur.USMFreeParams{Mem: host.Add(3)},
		"Mem: host)":                  &ur.USMFreeParams{Mem: ur.PtrFromC(host.Addr())},
		"Mem: unknown":                &ur.USMFreeParams{Mem: ur.PtrAt(host.Addr())},
		"Queue: made-up#1":            &ur.QueueFlushParams{Queue: 0x1234},
		"Dst: usm#1+8[4]":             &ur.EnqueueMemBufferReadParams{Dst: ur.Slice[byte](early.Add(8), 4)},
		"ArgValue: [usm#1, 07]":       &ur.KernelSetArgValueParams{ArgValue: append(ur.BytesOf(early.Addr()), 7)},
		`"a\n\x1b[2J\"b"`:             &ur.KernelCreateParams{KernelName: "a\n\x1b[2J\"b"},
		"MaxAnisotropy: +Inf":         &ur.SamplerCreateParams{Desc: &ur.SamplerDesc{Next: []ur.Extension{nil, &ur.SamplerMipProperties{MaxAnisotropy: float32(math.Inf(1))}}}},
		"FAILURE, Program: made-up#1": &ur.ProgramLinkParams{Program: 0x1234},
	} {
		assert.Contains(t, formatter.Format(p, ur.ErrProgramLinkFailure), want)
	}
	assert.Contains(t, formatter.Format(&ur.KernelSetArgValueParams{ArgValue: ur.BytesOf([2]int32{256, 192})}, nil), "ArgValue: 00010000c0000000")
	if isRaceHeap := host.Addr()>>32 == 192; runtime.GOOS == "linux" && !isRaceHeap {
		assert.Contains(t, formatter.Format(&ur.KernelSetArgValueParams{ArgValue: ur.BytesOf(host.Addr())}, nil), "ArgValue: [host]")
	}
}

func TestEveryEntryPointCanBeWrittenAndRead(t *testing.T) {
	var out strings.Builder
	w := trace.NewWriter(&out)
	for _, f := range ur.Functions() {
		w.Call(f.NewParams(), nil)
		w.Call(f.NewParams(), errors.New("not a result"))
	}
	require.NoError(t, w.Close())
	summary := must(trace.Summarize(read(out.String())))
	for _, f := range ur.Functions() {
		assert.Equal(t, trace.Total{Count: 2, Failed: 1}, summary.Calls[f], f)
	}
}

func TestAResetLeavesNoHole(t *testing.T) {
	m := urmock.New(t)
	text := traceOf(t, m, func(ur.API) {
		for _, reset := range []func(){m.Reset, m.On.AdapterGet.Reset, m.Reset} {
			reset()
			must(m.AdapterGet())
		}
	})
	assert.Equal(t, 3, must(trace.Summarize(read(text))).Calls[ur.FunctionAdapterGet].Count)
}

func TestAKilledProcessKeepsItsTrace(t *testing.T) {
	const calls, variable = 8000, "TRACE_TO_KILL"
	if path := os.Getenv(variable); path != "" {
		w := must(trace.Create(path))
		for range calls {
			w.Call(&ur.QueueFlushParams{}, nil)
		}
		check(must(os.FindProcess(os.Getpid())).Kill())
		select {}
	}
	path := filepath.Join(t.TempDir(), "t.jsonl")
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+path)
	require.Error(t, child.Run())

	summary, err := trace.Summarize(trace.Open(path))
	assert.ErrorIs(t, err, trace.ErrTruncated)
	assert.ErrorContains(t, err, fmt.Sprintf("t.jsonl:%d:", calls+1))
	assert.Equal(t, calls, summary.Calls[ur.FunctionQueueFlush].Count)
}

// failingWriter fails its nth Write only.
type failingWriter struct{ n, writes int }

func (w *failingWriter) Write(line []byte) (int, error) {
	w.writes++
	if w.writes == w.n {
		return 0, os.ErrPermission
	}
	return len(line), nil
}

func TestAnErrorInWritingIsKeptAndLeavesNoHole(t *testing.T) {
	out := &failingWriter{n: 2}
	w := trace.NewWriter(out)
	w.Call(&ur.QueueFlushParams{}, nil)
	w.Call(&ur.QueueFlushParams{}, nil)
	assert.ErrorIs(t, w.Close(), os.ErrPermission)
	assert.Equal(t, 2, out.writes)

	_, err := trace.Create(filepath.Join(t.TempDir(), "missing", "t.jsonl"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}
