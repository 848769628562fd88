package urmock_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func get[H handles.Typed, T any](t *testing.T, api ur.API, object H, key info.Key[H, T]) T {
	t.Helper()
	value, err := info.Get(api, object, key)
	require.NoError(t, err)
	return value
}

func TestAnswerFollowsTheSizeProtocol(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		device := devicesOf(t, m)[0]
		urmock.Answer(m, info.DeviceName, "Imaginary")

		size, err := m.DeviceGetInfo(device, ur.DeviceInfoName, nil)
		require.NoError(t, err)
		assert.Equal(t, len("Imaginary\x00"), size)

		short := make([]byte, 3)
		_, err = m.DeviceGetInfo(device, ur.DeviceInfoName, short)
		assert.ErrorIs(t, err, ur.ErrInvalidSize)
		assert.Equal(t, make([]byte, 3), short)

		assert.Equal(t, "Imaginary", get(t, m, device, info.DeviceName))
	})
}

func TestAnswersStackAndNarrow(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		device, other := devicesOf(t, m)[0], handles.New[ur.Device](m.Handles)
		one, two := handles.New[ur.Program](m.Handles), handles.New[ur.Program](m.Handles)
		urmock.Answer(m, info.ProgramBuildLog, "any")
		urmock.Answer(m, info.ProgramBuildLog.For(other), "other device")
		narrowest := urmock.AnswerFor(m, two, info.ProgramBuildLog, "second program")

		assert.Equal(t, "any", get(t, m, one, info.ProgramBuildLog.For(device)))
		assert.Equal(t, "other device", get(t, m, one, info.ProgramBuildLog.For(other)))
		assert.Equal(t, "second program", get(t, m, two, info.ProgramBuildLog.For(device)))
		assert.Empty(t, get(t, m, two, info.ProgramBuildOptions.For(device)))
		narrowest.Remove()
		assert.Equal(t, "any", get(t, m, two, info.ProgramBuildLog.For(device)))

		require.NoError(t, m.ProgramRelease(one))
		require.NoError(t, m.ProgramRelease(two))
		require.NoError(t, m.DeviceRelease(other))
	})
}

func TestAnAnswerHidesNoReleasedHandle(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		urmock.Answer(m, info.ContextNumDevices, 3)
		context := handles.New[ur.Context](m.Handles)
		require.NoError(t, m.ContextRelease(context))
		assert.ErrorIs(t, ping(m, context), ur.ErrInvalidContext)
		assert.Len(t, m.Claim(finding.UseAfterFree), 1)
	})
}

func TestAnAnsweredLimitIsEnforcedUntilReset(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	context, device := newContext(t, m)
	urmock.Answer(m, info.DeviceMaxMemAllocSize, 100)
	_, err := m.USMDeviceAlloc(context, device, nil, 0, 101)
	assert.ErrorIs(t, err, ur.ErrInvalidUSMSize)

	m.Reset()
	memory, err := m.USMDeviceAlloc(context, device, nil, 0, 101)
	require.NoError(t, err)
	require.NoError(t, m.USMFree(context, memory))
}

func TestAHooksAnswerOfTheWrongWidthIsRefused(t *testing.T) {
	onEachBackend(t, func(t *testing.T, m *urmock.Mock) {
		context, _ := newContext(t, m)
		m.On.ContextGetInfo.Replace(func(p *ur.ContextGetInfoParams) error { return p.Answer(make([]byte, 12)) })
		for _, name := range []ur.ContextInfo{ur.ContextInfoNumDevices, ur.ContextInfoDevices} {
			_, err := m.ContextGetInfo(context, name, nil)
			assert.ErrorIs(t, err, ur.ErrInvalidSize)
			assert.ErrorContains(t, err, name.String()+" was answered with 12 bytes")
		}
	})
}

func TestAnAfterHookMayShortenAnAnswer(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	_, device := newContext(t, m)
	runs := 0
	m.On.DeviceGetInfo.After(func(*ur.DeviceGetInfoParams) error { runs++; return nil })
	shorten := m.On.DeviceGetInfo.After(func(p *ur.DeviceGetInfoParams) error { return info.DeviceName.Reply(p, "X") })

	name, err := info.Get(m, device, info.DeviceName)
	require.NoError(t, err)
	assert.Equal(t, "X", name)

	_, err = m.DeviceGetInfo(device, ur.DeviceInfoName, make([]byte, 1))
	require.ErrorIs(t, err, ur.ErrInvalidSize)
	assert.Equal(t, 2, runs, "a buffer shorter than was promised reaches no after hook")

	shorten.Remove()
	_, err = m.DeviceGetInfo(device, ur.DeviceInfoName, make([]byte, 2))
	assert.ErrorIs(t, err, ur.ErrInvalidSize)
}

func TestARecordingHasTheErrorOfAnAnswerOfTheWrongWidth(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	context, _ := newContext(t, m)
	m.On.ContextGetInfo.After(func(p *ur.ContextGetInfoParams) error { return p.Answer(make([]byte, 8)) })
	calls := m.On.ContextGetInfo.Record()

	err := ping(m, context)
	require.ErrorIs(t, err, ur.ErrInvalidSize)
	assert.Equal(t, []error{err}, calls.Errors())
}
