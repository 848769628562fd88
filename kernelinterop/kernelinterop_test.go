package kernelinterop_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/kernelinterop"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// bench is a mock with two devices.
type bench struct {
	*urmock.Mock
	t       *testing.T
	devices []ur.Device
}

func newBench(t *testing.T, backend urmock.Option) bench {
	m := urmock.New(t, backend)
	b := bench{m, t, allDevices(m)}
	if len(b.devices) == 1 {
		b.devices = append(b.devices, own(b, handles.New[ur.Device](m.Handles), nil))
	}
	return b
}

func onBothBackends(t *testing.T, test func(*testing.T, bench)) {
	for name, backend := range map[string]urmock.Option{"dummy": urmock.WithDummy(), "sim": urmock.WithProfile(profile.Multi())} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, backend)
			kernelinterop.Install(b.Mock)
			test(t, b)
		})
	}
}

// own releases h when the test ends.
func own[H handles.Typed](b bench, h H, err error) H {
	require.NoError(b.t, err)
	b.t.Cleanup(func() { assert.NoError(b.t, ur.Release(b, handles.Handle(h))) })
	return h
}

func get[H handles.Typed, T any](b bench, h H, key info.Key[H, T]) T {
	value, err := info.Get(b, h, key)
	require.NoError(b.t, err)
	return value
}

func (b bench) context(devices ...ur.Device) ur.Context {
	context, err := b.ContextCreate(devices, nil)
	return own(b, context, err)
}

// wrapped returns a kernel made from the native handle of a dummy one.
func (b bench) wrapped(context ur.Context) ur.Kernel {
	native, err := b.KernelGetNativeHandle(own(b, handles.New[ur.Kernel](b.Handles), nil))
	require.NoError(b.t, err)
	kernel, err := b.KernelCreateWithNativeHandle(native, context, 0, nil)
	return own(b, kernel, err)
}

func TestEachKernelAgreesWithItsOwnContext(t *testing.T) {
	onBothBackends(t, func(t *testing.T, b bench) {
		lists := [][]ur.Device{b.devices[:1], b.devices[1:], b.devices}
		var contexts []ur.Context
		for _, devices := range lists {
			contexts = append(contexts, b.context(devices...))
		}
		for i, context := range contexts {
			kernel := b.wrapped(context)
			assert.NoError(t, kernelinterop.Check(b, kernel, context))
			assert.ErrorIs(t, kernelinterop.Check(b, kernel, contexts[(i+1)%3]), kernelinterop.WrongContext)
			program := get(b, kernel, info.KernelProgram)
			assert.Equal(t, lists[i], get(b, program, info.ProgramDevices))
			assert.EqualValues(t, len(lists[i]), get(b, program, info.ProgramNumDevices))
			assert.EqualValues(t, len(lists[i]), get(b, context, info.ContextNumDevices))
		}
	})
}

func TestHooksFollowTheSizeProtocol(t *testing.T) {
	onBothBackends(t, func(t *testing.T, b bench) {
		context := b.context(b.devices...)
		kernel := b.wrapped(context)
		program := get(b, kernel, info.KernelProgram)
		for want, ask := range map[int]func([]byte) (int, error){
			16: func(dst []byte) (int, error) { return b.ProgramGetInfo(program, ur.ProgramInfoDevices, dst) },
			8:  func(dst []byte) (int, error) { return b.KernelGetInfo(kernel, ur.KernelInfoProgram, dst) },
			4: func(dst []byte) (int, error) {
				return b.ProgramGetBuildInfo(program, b.devices[1], ur.ProgramBuildInfoBinaryType, dst)
			},
		} {
			size, err := ask(nil)
			require.NoError(t, err)
			assert.Equal(t, want, size)
			_, err = ask(make([]byte, want-1))
			assert.Equal(t, ur.ErrInvalidSize, ur.ResultOf(err))
		}
	})
}

func TestADummyKernelBelongsToItsParentOrTheNewestContext(t *testing.T) {
	onBothBackends(t, func(t *testing.T, b bench) {
		older, newer := b.context(b.devices[0]), b.context(b.devices[1])
		child := own(b, handles.New[ur.Kernel](b.Handles, handles.WithParent(older)), nil)
		orphan := own(b, handles.New[ur.Kernel](b.Handles), nil)
		assert.NoError(t, kernelinterop.Check(b, child, older))
		assert.NoError(t, kernelinterop.Check(b, orphan, newer))
		b.context(b.devices[0])
		assert.NoError(t, kernelinterop.Check(b, orphan, newer), "an answer does not change")
	})
}

func TestAKernelKeepsItsProgram(t *testing.T) {
	onBothBackends(t, func(t *testing.T, b bench) {
		context := b.context(b.devices[0])
		program := own(b, handles.New[ur.Program](b.Handles, handles.WithParent(context)), nil)
		b.context(b.devices[1])
		kernel, err := b.KernelCreate(program, "scale")
		assert.Equal(t, program, get(b, own(b, kernel, err), info.KernelProgram))
		assert.NoError(t, kernelinterop.Check(b, kernel, context))
	})
}

func TestMisuseOfTheFixturesProgramIsFound(t *testing.T) {
	for kind, misuse := range map[finding.Kind]func(ur.API, ur.Program) error{
		finding.Leak:       ur.API.ProgramRetain,
		finding.DoubleFree: ur.API.ProgramRelease,
	} {
		m := urmock.Open(urmock.WithDummy())
		kernelinterop.Install(m)
		b := bench{Mock: m, t: t}
		context, _ := m.ContextCreate(allDevices(m), nil)
		kernel, _ := m.KernelCreateWithNativeHandle(1, context, 0, nil)
		require.NoError(t, misuse(m, get(b, kernel, info.KernelProgram)))
		require.NoError(t, m.KernelRelease(kernel))
		require.NoError(t, m.ContextRelease(context))
		assert.ErrorContains(t, m.Close(), "program#1")
		assert.Len(t, m.Claim(kind), 1)
	}
}

func TestHooksServeSeveralGoroutines(t *testing.T) {
	onBothBackends(t, func(t *testing.T, b bench) {
		var running sync.WaitGroup
		for i := range 8 {
			running.Go(func() {
				for range 50 {
					context := b.context(b.devices[i%2])
					assert.NoError(t, kernelinterop.Check(b, b.wrapped(context), context))
				}
			})
		}
		running.Wait()
	})
}

func TestRemove(t *testing.T) {
	b := newBench(t, urmock.WithDummy())
	fixture := kernelinterop.Install(b.Mock)
	context := b.context(b.devices[0])
	kernel := b.wrapped(context)
	require.NoError(t, kernelinterop.Check(b, kernel, context))
	fixture.Remove()
	assert.ErrorIs(t, kernelinterop.Check(b, kernel, context), kernelinterop.WrongContext)
}

func TestAForeignKernelNeedsNoHooks(t *testing.T) {
	b := newBench(t, urmock.WithProfile(profile.Multi()))
	context := b.context(b.devices...)
	foreign, err := kernelinterop.Foreign(b.Mock, context, "scale")
	require.NoError(t, err)
	kernel, err := b.KernelCreateWithNativeHandle(foreign.Native, context, 0, nil)
	require.NoError(t, err)
	assert.NoError(t, kernelinterop.Check(b, kernel, context))
	assert.Equal(t, "scale", get(b, kernel, info.KernelFunctionName))

	require.NoError(t, b.KernelRelease(kernel))
	assert.Equal(t, 1, friend.Of(b.Sim).NativeRefCount(foreign.Native))
	require.NoError(t, foreign.Release())
	assert.Zero(t, friend.Of(b.Sim).NativeRefCount(foreign.Native))
}

func TestCheckFindsEachFlaw(t *testing.T) {
	for _, flaw := range []kernelinterop.Flaw{
		kernelinterop.WrongContext, kernelinterop.WrongProgramContext, kernelinterop.WrongDevices, kernelinterop.NotExecutable,
	} {
		t.Run(string(flaw), func(t *testing.T) {
			b := newBench(t, urmock.WithProfile(profile.Default()))
			context := b.context(b.devices[0])
			foreign, err := kernelinterop.Inconsistent(b.Mock, context, "scale", flaw)
			require.NoError(t, err)
			kernel, err := b.KernelCreateWithNativeHandle(foreign.Native, context, 0, &ur.KernelNativeProperties{IsNativeHandleOwned: true})
			assert.ErrorIs(t, kernelinterop.Check(b, own(b, kernel, err), context), flaw)
		})
	}
}

func TestCheckPassesOnAFailedQuery(t *testing.T) {
	onBothBackends(t, func(t *testing.T, b bench) {
		context := b.context(b.devices[0])
		kernel := b.wrapped(context)
		for _, f := range []ur.Function{ur.FunctionKernelGetInfo, ur.FunctionProgramGetInfo, ur.FunctionContextGetInfo, ur.FunctionProgramGetBuildInfo} {
			b.On.Function(f).FailOnce(ur.ErrOutOfResources)
			assert.ErrorIs(t, kernelinterop.Check(b, kernel, context), ur.ErrOutOfResources, f)
		}
	})
}

func TestWhatCannotBeMadeIsAnError(t *testing.T) {
	_, err := kernelinterop.Foreign(urmock.New(t, urmock.WithDummy()), 0, "scale")
	assert.ErrorIs(t, err, ur.ErrUnsupportedFeature)
	_, err = kernelinterop.Inconsistent(urmock.New(t), 0, "scale", "too slow")
	assert.ErrorContains(t, err, "unknown flaw")
	_, err = kernelinterop.Foreign(urmock.New(t), 0, "scale")
	assert.ErrorContains(t, err, "null")
}

func allDevices(api ur.API) []ur.Device {
	adapters, _ := api.AdapterGet()
	platforms, _ := api.PlatformGet(adapters[0])
	devices, _ := api.DeviceGet(platforms[0], ur.DeviceTypeAll)
	return devices
}
