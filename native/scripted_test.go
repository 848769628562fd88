//go:build native

package native_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/test/dpcpp"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/kernelinterop"
	"github.com/urmock/urmock/native"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func scripted(t *testing.T, m *urmock.Mock, what string, env ...string) string {
	t.Helper()
	cmd := native.Command(m, dpcpp.Compile(t, programs+"/scripted.cpp", "-O1"), what)
	cmd.Env = append(os.Environ(), env...)
	output, err := cmd.Output()
	require.NoError(t, err)
	return string(output)
}

// onBothBackEnds runs a test on the simulator, with a declared kernel "k", and on the dummy back end.
func onBothBackEnds(t *testing.T, test func(*testing.T, *urmock.Mock)) {
	t.Helper()
	for name, option := range map[string]urmock.Option{"sim": urmock.WithKernels(kernel.Declare("k")), "dummy": urmock.WithDummy()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, urmock.New(t, option))
		})
	}
}

func answerBackend(m *urmock.Mock, backend ur.Backend) {
	urmock.Answer(m, info.AdapterBackend, backend)
	urmock.Answer(m, info.PlatformBackend, backend)
}

func TestSYCLRunsOnTheDummyBackEnd(t *testing.T) {
	t.Parallel()
	m := urmock.New(t, urmock.WithDummy())
	launches := m.On.EnqueueKernelLaunch.Record()
	assert.Equal(t, "usm 1, buffer 0", scripted(t, m, "work"), "no kernel runs")
	assert.Len(t, launches.Calls(), 2)
	assert.Equal(t, "usm 7, buffer 7", scripted(t, urmock.New(t), "work", "URMOCK_BACKEND=dummy"), "the test's mock decides")
}

func TestAHookHandsAProgramDummyAndMadeUpHandles(t *testing.T) {
	t.Parallel()
	client := dpcpp.CompileClient(t, programs+"/ur/scripted.c")
	onBothBackEnds(t, func(t *testing.T, m *urmock.Mock) {
		t.Helper()
		m.On.DeviceGet.Replace(func(p *ur.DeviceGetParams) error {
			p.Devices = []ur.Device{0x1234}
			return nil
		})
		ended := make(chan struct{})
		m.On.KernelCreate.Replace(func(p *ur.KernelCreateParams) error {
			p.Kernel = handles.New[ur.Kernel](m.Handles, handles.WithParent(p.Program), handles.WithFinalizer(func(*handles.Object) { close(ended) }))
			return nil
		})
		contexts := m.On.ContextCreate.Record()

		output, err := native.Command(m, client, "other").Output()

		require.NoError(t, err)
		assert.Equal(t, "device 0x1234\nreferences 2\n", string(output))
		assert.Equal(t, []ur.Device{0x1234}, contexts.Calls()[0].Devices)
		<-ended
	})
}

func TestAProgramsMisuseOfTheTestsDummyIsFound(t *testing.T) {
	t.Parallel()
	client := dpcpp.CompileClient(t, programs+"/ur/scripted.c")
	onBothBackEnds(t, func(t *testing.T, m *urmock.Mock) {
		t.Helper()
		m.On.KernelCreate.Replace(func(p *ur.KernelCreateParams) error {
			p.Kernel = handles.New[ur.Kernel](m.Handles)
			return nil
		})
		m.On.KernelRetain.Replace(func(*ur.KernelRetainParams) error { return nil })
		require.Error(t, native.Command(m, client, "k").Run())
		assert.Len(t, m.Claim(finding.UseAfterFree), 1)
	})
}

func TestAPlaceholderImageHasTheDeclaredKernels(t *testing.T) {
	t.Parallel()
	client := dpcpp.CompileClient(t, programs+"/ur/scripted.c")
	m := urmock.New(t, urmock.WithKernels(kernel.Declare("early")))
	m.On.ProgramBuild.Before(func(*ur.ProgramBuildParams) error {
		m.Sim.Register(kernel.Declare("late"))
		return nil
	})
	assert.NoError(t, native.Command(m, client, "late").Run())
	assert.NoError(t, native.Command(m, client, "early").Run())
	assert.Error(t, native.Command(m, client, "undeclared").Run())
	assert.Equal(t, 2, m.On.EnqueueKernelLaunch.Count())
}

func TestSYCLMakesAKernelFromADummyHandle(t *testing.T) {
	t.Parallel()
	onBothBackEnds(t, func(t *testing.T, m *urmock.Mock) {
		t.Helper()
		answerBackend(m, ur.BackendOpenCL)
		kernelinterop.Install(m)
		arguments := m.On.KernelSetArgLocal.Record()
		assert.Equal(t, "in context 1", scripted(t, m, "make_kernel"))
		require.Len(t, arguments.Calls(), 1)
		assert.Equal(t, 512, arguments.Calls()[0].ArgSize)
	})
}

func TestSYCLSeesAnyBackend(t *testing.T) {
	t.Parallel()
	onBothBackEnds(t, func(t *testing.T, m *urmock.Mock) {
		t.Helper()
		for backend, name := range map[ur.Backend]string{ur.BackendCUDA: "cuda", ur.BackendHIP: "hip", ur.BackendNativeCPU: "native_cpu"} {
			answerBackend(m, backend)
			assert.Equal(t, "ext_oneapi_"+name, scripted(t, m, "backend"))
		}
	})
}

func TestSYCLUsesACompositeDevice(t *testing.T) {
	t.Parallel()
	const want = "2 roots, 1 composite of 2, agreeing 1, 7, 7, 7"
	assert.Equal(t, want, scripted(t, urmock.New(t, urmock.WithProfile(profile.Single(profile.Composite(true)))), "composite"))
	assert.Equal(t, want, scripted(t, urmock.New(t), "composite", "ZE_FLAT_DEVICE_HIERARCHY=COMBINED"))
	assert.Equal(t, "1 roots, 0 composite", scripted(t, urmock.New(t), "composite"))
}
