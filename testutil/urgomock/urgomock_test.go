package urgomock_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/golang/mock/gomock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	uber "go.uber.org/mock/gomock"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/testutil/urgomock"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// fakeT keeps what it is told, and panics in place of ending the test.
type fakeT struct {
	testing.TB
	said strings.Builder
}

func (f *fakeT) Cleanup(func())                    {}
func (f *fakeT) Helper()                           {}
func (f *fakeT) Logf(format string, args ...any)   { fmt.Fprintf(&f.said, format, args...) }
func (f *fakeT) Errorf(format string, args ...any) { f.Logf(format, args...) }
func (f *fakeT) Fatalf(format string, args ...any) {
	f.Logf(format, args...)
	panic("fatal")
}

func newContext(m *urmock.Mock) (ur.Context, ur.Device) {
	f := urmock.FixtureOn(m)
	return f.Context, f.Device
}

func TestTheDeviceAnswersWhatGomockDoesNot(t *testing.T) {
	m := urgomock.New(t, gomock.NewController(t), urmock.New(t))
	context, device := newContext(m.Mock)
	anything := gomock.Any()
	var sizes []int
	gomock.InOrder(
		m.EXPECT().USMDeviceAlloc(context, device, nil, anything, 64).Return(ur.Ptr{}, ur.ErrOutOfDeviceMemory),
		m.EXPECT().USMDeviceAlloc(context, device, nil, anything, anything).Times(2).DoAndReturn(
			func(c ur.Context, d ur.Device, desc *ur.USMDesc, pool ur.USMPool, size int) (ur.Ptr, error) {
				sizes = append(sizes, size)
				if size == 64 {
					return ur.Ptr{}, callbacks.ErrPass
				}
				return m.Backend().USMDeviceAlloc(c, d, desc, pool, 2*size)
			}),
	)
	m.EXPECT().Like(&ur.USMFreeParams{Context: context}).Times(2)

	_, err := m.USMDeviceAlloc(context, device, nil, 0, 64)
	require.ErrorIs(t, err, ur.ErrOutOfDeviceMemory)
	for _, size := range []int{64, 32} {
		ptr, err := m.USMDeviceAlloc(context, device, nil, 0, size)
		require.NoError(t, err)
		assert.Equal(t, 64, m.Sim.Snapshot().Objects[2].Size)
		require.NoError(t, m.USMFree(context, ptr))
	}
	assert.Equal(t, []int{64, 32}, sizes)
}

func TestMatchersWorkUnderBothGomocks(t *testing.T) {
	t.Run("golang", func(t *testing.T) {
		fake := &fakeT{TB: t}
		controller := gomock.NewController(fake)
		testMatchers(t, fake, urgomock.New(fake, controller, urmock.New(t)), controller.Finish)
	})
	t.Run("uber", func(t *testing.T) {
		fake := &fakeT{TB: t}
		controller := uber.NewController(fake)
		testMatchers(t, fake, urgomock.New(fake, controller, urmock.New(t)), controller.Finish)
	})
}

func testMatchers[C urgomock.Call[C]](t *testing.T, fake *fakeT, m *urgomock.Mock[C], finish func()) {
	t.Helper()
	context, device := newContext(m.Mock)
	profiling := &ur.QueueProperties{Flags: ur.QueueFlagProfilingEnable}
	m.EXPECT().QueueCreate(testutil.OfKind(handles.Context), device, testutil.Field("Flags", testutil.HasFlags(profiling.Flags)))
	queue, err := m.QueueCreate(context, device, profiling)
	require.NoError(t, err)
	var event ur.Event
	m.EXPECT().EnqueueEventsWait(testutil.Like(queue), testutil.WaitList(), uber.Not(nil))
	require.NoError(t, m.EnqueueEventsWait(queue, nil, &event))
	m.EXPECT().EventWait(testutil.WaitsFor(event))
	assert.Empty(t, fake.said.String())

	assert.Panics(t, func() { _ = m.EventWait(nil) })
	assert.Regexp(t, `(?s)expected call at \S+urgomock_test.go.*Want: waits for \[event#1\].*urEventWait was called at\s+\S+urgomock_test.go`, fake.said.String())
	assert.Panics(t, finish)
	assert.Contains(t, fake.said.String(), "missing call(s) to *urmock.Mock.EventWait")
	require.NoError(t, m.EventRelease(event))
	require.NoError(t, m.QueueRelease(queue))
}

func TestEveryEntryPointCanBeExpected(t *testing.T) {
	m := urgomock.New(t, gomock.NewController(t), urmock.New(t))
	for _, f := range ur.Functions() {
		expect := reflect.ValueOf(m.EXPECT()).MethodByName(strings.TrimPrefix(f.String(), "ur"))
		args := make([]reflect.Value, expect.Type().NumIn())
		for i := range args {
			args[i] = reflect.ValueOf(gomock.Any())
		}
		expect.Call(args)
		assert.Equal(t, f.NewParams().Call(urmock.New(t)), f.NewParams().Call(m), f)
	}
}

func TestACallMeetsOneExpectationUnderItsOwnNameOrAnOlderOne(t *testing.T) {
	t.Parallel()
	m := urgomock.New(t, gomock.NewController(t), urmock.New(t, urmock.WithDummy()))
	anything := gomock.Any()
	m.EXPECT().ProgramBuildExp(anything, anything, "-O1").Return(ur.ErrProgramBuildFailure)
	require.ErrorIs(t, m.ProgramBuildWithFlagsExp(0, nil, 0, "-O1"), ur.ErrProgramBuildFailure)

	m.EXPECT().ProgramBuildExp(anything, anything, "-O2").Return(ur.ErrOutOfResources)
	m.EXPECT().ProgramBuildWithFlagsExp(anything, anything, anything, "-O2")
	require.NotErrorIs(t, m.ProgramBuildWithFlagsExp(0, nil, 0, "-O2"), ur.ErrOutOfResources)
	require.ErrorIs(t, m.ProgramBuildExp(0, nil, "-O2"), ur.ErrOutOfResources)
}

func TestAPlainIntMatchesAnyIntegerType(t *testing.T) {
	t.Parallel()
	m := urgomock.New(t, gomock.NewController(t), urmock.New(t, urmock.WithDummy()))
	m.EXPECT().KernelSetArgLocal(0, 2, 64, nil).Return(ur.ErrOutOfResources)
	assert.ErrorIs(t, m.KernelSetArgLocal(0, 2, 64, nil), ur.ErrOutOfResources)
}
