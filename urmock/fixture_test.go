package urmock_test

import (
	"os"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func TestAFixtureLeavesNothingBehindAndIsNotHooked(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		m.On.All().Fail(ur.ErrUnknown)
		f := urmock.FixtureOn(m)
		f.NewKernel(kernel.Declare("any"), f.DeviceMemory(8), f.SharedMemory(8))
		assert.NotEqual(t, f.Queue, f.NewQueue(ur.QueueFlagOutOfOrderExecModeEnable))
		require.NoError(t, m.Close())
		assert.Empty(t, m.Handles.Live())
		assert.Zero(t, m.On.All().Count())
	})
}

func TestAFixturePrefersAGPU(t *testing.T) {
	t.Parallel()
	for devices, want := range map[string]ur.DeviceType{"[{type: cpu}, {type: gpu}]": ur.DeviceTypeGPU, "[{type: cpu}]": ur.DeviceTypeCPU} {
		file := t.TempDir() + "/machine.yaml"
		require.NoError(t, os.WriteFile(file, []byte("version: 1\nplatforms: [{devices: "+devices+"}]"), 0o600))
		machine, err := profile.Load(file)
		require.NoError(t, err)
		f := urmock.NewFixture(t, urmock.WithProfile(machine))
		kind, err := info.Get(f, f.Device, info.DeviceType)
		require.NoError(t, err)
		assert.Equal(t, want, kind)
	}
}

func TestAFixtureSetsEachKindOfArgument(t *testing.T) {
	t.Parallel()
	type pair struct {
		Small int8
		Large int64
	}
	sum := kernel.New("sum", func(_ *kernel.Item, args struct {
		Out, In kernel.Global[int64]
		Tile    kernel.Local[int64]
		Scale   float32
		N       int
		Pair    pair
	},
	) {
		args.Tile.Store(1, args.In.Load(0)+int64(args.N)+int64(args.Pair.Small)+args.Pair.Large)
		args.Out.Store(0, int64(args.Scale)*args.Tile.Load(1))
	})
	f := urmock.NewFixture(t)
	in, err := f.MemBufferCreate(f.Context, ur.MemFlagAllocCopyHostPointer, 8, &ur.BufferProperties{Host: ur.PtrTo([]int64{1})})
	require.NoError(t, err)
	out := f.SharedMemory(8)

	k := f.NewKernel(sum, out, in, urmock.LocalMemory(16), float32(2), 20, ur.BytesOf(pair{3, 400}))
	require.NoError(t, f.EnqueueKernelLaunch(f.Queue, k, nil, []int{1}, nil, nil, nil, nil))
	require.NoError(t, f.QueueFinish(f.Queue))
	assert.Equal(t, []int64{848}, ur.Slice[int64](out, 1))
	require.NoError(t, f.MemRelease(in))
}

func TestAFixturesObjectsHaveTheTestsLine(t *testing.T) {
	t.Parallel()
	line := nextLine()
	f := urmock.NewFixture(t)
	require.NoError(t, f.QueueRetain(f.Queue))
	require.Error(t, f.Close())
	leaks := f.Claim(finding.Leak)
	require.Len(t, leaks, 1)
	assert.Contains(t, leaks[0].Error(), line)
}

func (t *fakeTest) Fatalf(format string, args ...any) {
	t.Errorf(format, args...)
	runtime.Goexit()
}

func TestAFixtureThatFailsEndsTheTestWithTheReason(t *testing.T) {
	t.Parallel()
	scale := kernel.New("scale", func(*kernel.Item, struct{ N int32 }) {})
	for want, misuse := range map[string]func(*urmock.Fixture){
		"takes 4 bytes, got 8":                  func(f *urmock.Fixture) { f.NewKernel(scale, 1) },
		"a string cannot be passed to a kernel": func(f *urmock.Fixture) { f.NewKernel(scale, "1") },
		"INVALID_USM_SIZE: urUSMDeviceAlloc":    func(f *urmock.Fixture) { f.DeviceMemory(1 << 50) },
		"making the kernel scale":               func(f *urmock.Fixture) { f.LoadKernel([]byte{3, 2, 0x23, 7}, "scale") },
	} {
		test := &fakeTest{}
		var body sync.WaitGroup
		body.Go(func() {
			misuse(urmock.NewFixture(test))
			t.Error("the test went on")
		})
		body.Wait()
		report := test.end()
		assert.Contains(t, report, want)
		assert.Contains(t, report, "fixture_test.go")
		assert.NotContains(t, report, "leak")
		assert.Panics(t, func() { misuse(urmock.FixtureOn(urmock.Open())) })
	}
}
