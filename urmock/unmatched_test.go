package urmock_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// launchScale builds with urProgramBuildExp, and launches a kernel that reports show as main::Scale.
func launchScale(t *testing.T, m *urmock.Mock) {
	const symbol = "_ZTSZ4mainE5Scale"
	m.Sim.Register(kernel.Declare(symbol))
	context, device := newContext(t, m)
	queue, err := m.QueueCreate(context, device, nil)
	require.NoError(t, err)
	program, err := m.ProgramCreateWithIL(context, []byte("any"), nil)
	require.NoError(t, err)
	require.NoError(t, m.ProgramBuildExp(program, []ur.Device{device}, ""))
	k, err := m.KernelCreate(program, symbol)
	require.NoError(t, err)
	require.NoError(t, m.EnqueueKernelLaunch(queue, k, nil, []int{1}, nil, nil, nil, nil))
}

func TestWhatDidNothingIsLoggedWithWhatHappenedInstead(t *testing.T) {
	test := &fakeTest{}
	m := urmock.New(test, urmock.WithSkip(func(symbol string) bool { return symbol == "main::Scale" }))
	m.On.ProgramBuild.Fail(ur.ErrProgramBuildFailure)
	m.On.ProgramBuild.After(func(*ur.ProgramBuildParams) error { return nil })
	line := nextLine()
	m.Sim.Hold(func(c sim.Command) bool { return c.Kernel == "main::Scale" })
	m.Sim.LoseDeviceAt(func(c sim.Command) bool { return c.Launches("Scale") })
	launchScale(t, m)

	test.end()
	for _, want := range []string{
		"UR_RESULT_ERROR_PROGRAM_BUILD_FAILURE for urProgramBuild (urProgramBuildExp was called instead) was added at",
		"the hooks on urProgramBuild saw no call (urProgramBuildExp was called instead)",
		`WithSkip picked no kernel (the kernels were "main::Scale")`,
		`Hold matched no command (the kernels were "main::Scale")`, line,
		"LoseDeviceAt matched no command",
	} {
		assert.Contains(t, test.logs.String(), want)
	}
}

func TestWhatActedIsNotLogged(t *testing.T) {
	test := &fakeTest{}
	m := urmock.New(test, urmock.WithSkip(func(symbol string) bool { return sim.DisplayName(symbol) == "main::Scale" }))
	m.On.All().Before(func(ur.Params) error { return nil })
	m.On.QueueFlush.Before(func(*ur.QueueFlushParams) error { return nil })
	hold := m.Sim.Hold(func(c sim.Command) bool { return c.Launches("main::Scale") })
	launchScale(t, m)
	assert.Len(t, hold.Held(), 1)
	test.end()
	assert.NotContains(t, test.logs.String(), "did nothing")
}
