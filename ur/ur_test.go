package ur_test

import (
	"errors"
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

func TestEveryEntryPointReachesItsOwnMethod(t *testing.T) {
	t.Parallel()
	require.Len(t, ur.Functions(), 251)
	require.Equal(t, 251, reflect.TypeFor[ur.API]().NumMethod())
	for _, f := range ur.Functions() {
		var reached ur.Function
		require.NoError(t, f.NewParams().Call(ur.Handler(func(p ur.Params) error {
			reached = p.Function()
			return nil
		})))
		assert.Equal(t, f, reached)
		assert.ErrorIs(t, f.NewParams().Call(ur.Unimplemented{}), ur.ErrUnsupportedFeature)
		assert.Contains(t, f.Errors(), ur.ErrDeviceLost)

		parsed, err := ur.ParseFunction(f.String())
		require.NoError(t, err)
		assert.Equal(t, f, parsed)
	}
	assert.Nil(t, ur.Function(9999).NewParams())
}

func TestValuesPrintByName(t *testing.T) {
	t.Parallel()
	for want, value := range map[string]any{
		"UR_DEVICE_TYPE_GPU":                   ur.DeviceTypeGPU,
		"99":                                   ur.DeviceType(99),
		"UR_MAP_FLAG_READ|UR_MAP_FLAG_WRITE":   ur.MapFlagRead | ur.MapFlagWrite,
		"UR_MAP_FLAG_READ|0x100":               ur.MapFlagRead | 0x100,
		"0":                                    ur.MapFlags(0),
		"UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY": ur.ErrOutOfDeviceMemory,
		"urContextGetInfo":                     ur.FunctionContextGetInfo,
		"context#1":                            handles.New[ur.Context](handles.NewTable()),
		"null":                                 ur.Queue(0),
		"0x1010":                               ur.PtrAt(0x1000).Add(16),
		"host[8]+4":                            ur.PtrTo([]int32{1, 2}).Add(4),
	} {
		assert.Equal(t, want, fmt.Sprint(value))
	}
}

func TestAChainThatLoopsIsFormatted(t *testing.T) {
	t.Parallel()
	shared, looped := &ur.QueueIndexProperties{ComputeIndex: 1}, &ur.QueueProperties{}
	looped.Next = []ur.Extension{shared, looped, shared}
	assert.Equal(t, "QueueProperties{Next: [QueueIndexProperties{ComputeIndex: 1} <loop> QueueIndexProperties{ComputeIndex: 1}]}",
		ur.FormatValue(looped))
}

func TestNamesParseAsPeopleTypeThem(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"OUT_OF_DEVICE_MEMORY", " error_out_of_device_memory", "UR_RESULT_ERROR_OUT_OF_DEVICE_MEMORY", "39"} {
		var result ur.Result
		require.NoError(t, result.UnmarshalText([]byte(text)))
		assert.Equal(t, ur.ErrOutOfDeviceMemory, result)
	}
	var flags ur.MemFlags
	assert.EqualError(t, flags.UnmarshalText([]byte("read_only | red_write")),
		`unknown MemFlags "RED_WRITE"; did you mean "READ_WRITE"?`)
}

func TestTextRoundTrips(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Uint32().Draw(t, "value")
		var flags ur.QueueFlags
		text, _ := ur.QueueFlags(n).MarshalText()
		require.NoError(t, flags.UnmarshalText(text))
		assert.EqualValues(t, n, flags)

		var result ur.Result
		text, _ = ur.Result(n).MarshalText()
		require.NoError(t, result.UnmarshalText(text))
		assert.EqualValues(t, n, result)
	})
}

func FuzzUnmarshalFlags(f *testing.F) {
	f.Add("READ_ONLY|0x100")
	f.Fuzz(func(t *testing.T, text string) {
		var flags, again ur.MemFlags
		if flags.UnmarshalText([]byte(text)) == nil {
			require.NoError(t, again.UnmarshalText([]byte(flags.String())))
			assert.Equal(t, flags, again)
		}
	})
}

func TestResultOf(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	assert.Equal(t, ur.Success, ur.ResultOf(nil))
	assert.Equal(t, ur.ErrDeviceLost, ur.ResultOf(fmt.Errorf("launch: %w", ur.ErrDeviceLost)))
	assert.Equal(t, ur.ErrUnknown, ur.ResultOf(errors.New("other")))
	assert.Equal(t, ur.ErrInvalidNullHandle, ur.ResultOf(handles.Retain(table, ur.Kernel(0))))
	assert.Equal(t, ur.ErrInvalidKernel, ur.ResultOf(handles.Retain(table, ur.Kernel(table.New(handles.Queue)))))
}

var succeed = ur.Validated(ur.Handler(func(ur.Params) error { return nil }))

func TestParameterChecks(t *testing.T) {
	t.Parallel()
	device := ur.PtrAt(4096)
	for _, c := range []struct {
		call ur.Params
		want ur.Result
	}{
		{&ur.ContextReleaseParams{}, ur.ErrInvalidNullHandle},
		{&ur.ContextCreateParams{}, ur.ErrInvalidNullPointer},
		{&ur.ContextGetInfoParams{Context: 1}, ur.Success},
		{&ur.ContextGetInfoParams{Context: 1, PropValue: []byte{}}, ur.ErrInvalidSize},
		{&ur.ContextGetInfoParams{Context: 1, PropName: 999}, ur.ErrInvalidEnumeration},
		{&ur.MemBufferCreateParams{Context: 1, Flags: 1 << 20, Size: 1}, ur.ErrInvalidEnumeration},
		{&ur.MemBufferCreateParams{Context: 1, Flags: ur.MemFlagUseHostPointer, Size: 1}, ur.ErrInvalidHostPtr},
		{&ur.USMHostAllocParams{Context: 1, Desc: &ur.USMDesc{Align: 24}, Size: 1}, ur.ErrInvalidValue},
		{&ur.EnqueueUSMFillParams{Queue: 1, Mem: device, Pattern: make([]byte, 4), Size: 6}, ur.ErrInvalidSize},
		{&ur.EnqueueEventsWaitParams{Queue: 1, WaitList: []ur.Event{}}, ur.Success},
		{&ur.EnqueueKernelLaunchParams{Queue: 1, Kernel: 1, GlobalWorkSize: []int{4, 4}, LocalWorkSize: []int{2}}, ur.ErrInvalidWorkDimension},
		{&ur.PlatformGetBackendOptionParams{Platform: 1}, ur.Success},
		{&ur.EnqueueMemBufferCopyRectParams{
			Queue: 1, BufferSrc: 1, BufferDst: 1, Region: ur.RectRegion{Width: 4, Height: 2, Depth: 1}, SrcSlicePitch: 9,
		}, ur.ErrInvalidSize},
	} {
		assert.Equal(t, c.want, ur.ResultOf(c.call.Call(succeed)), ur.Format(c.call, nil))
	}
}

// scramble fills v with small numbers, short slices and some nil pointers, which
// is where the checks' divisions and dereferences could go wrong.
func scramble(t *rapid.T, v reflect.Value) {
	n := rapid.IntRange(0, 3).Draw(t, "n")
	switch {
	case v.Type() == reflect.TypeFor[ur.Ptr]():
		v.Set(reflect.ValueOf(ur.PtrAt(uint64(n))))
	case v.CanInt():
		v.SetInt(int64(n))
	case v.CanUint():
		v.SetUint(uint64(n))
	case v.Kind() == reflect.Pointer && n > 0:
		v.Set(reflect.New(v.Type().Elem()))
		scramble(t, v.Elem())
	case v.Kind() == reflect.Slice && n > 0:
		v.Set(reflect.MakeSlice(v.Type(), n-1, n-1))
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			scramble(t, field)
		}
	}
}

func TestChecksGiveOnlyListedErrors(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		for _, f := range ur.Functions() {
			p := f.NewParams()
			scramble(t, reflect.ValueOf(p).Elem())
			err := p.Call(succeed)
			// Slices that share a count in C can disagree only in Go.
			allowed := append(f.Errors(), ur.Success, ur.ErrInvalidWorkDimension, ur.ErrInvalidSize)
			require.Contains(t, allowed, ur.ResultOf(err), ur.Format(p, err))
		}
	})
}

func TestSliceGuardsItsBounds(t *testing.T) {
	t.Parallel()
	p := ur.PtrTo([]uint16{1, 2, 3})
	assert.Equal(t, []uint16{2, 3}, ur.Slice[uint16](p.Add(2), 2))
	assert.Equal(t, p, p.Add(2).Add(-2))
	assert.True(t, ur.PtrTo[byte](nil).IsNil())
	assert.Panics(t, func() { ur.Slice[uint16](p.Add(2), 3) })
	assert.Panics(t, func() { ur.Slice[uint16](p.Add(-2), 1) })
	assert.Panics(t, func() { ur.Slice[byte](ur.PtrAt(4096), 1) })
}
