package urmock_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func TestAFaultThatNeverFiresIsLoggedAndFailsNothing(t *testing.T) {
	test := &fakeTest{}
	m := urmock.New(test)
	context, _ := newContext(t, m)
	nth := nextLine()
	m.On.ContextGetInfo.FailNth(9, ur.ErrOutOfResources)
	when := nextLine()
	m.On.QueueFlush.FailWhen(func(*ur.QueueFlushParams) bool { return true }, ur.ErrDeviceLost)
	m.On.Any(ur.FunctionEventWait, ur.FunctionQueueFinish).FailOnce(ur.ErrInvalidValue)
	m.On.ContextGetInfo.FailOnce(ur.ErrUnknown)
	m.On.KernelCreate.Fail(ur.ErrUnknown).Remove()
	require.Error(t, ping(m, context))
	require.NoError(t, ping(m, context))

	assert.Empty(t, test.end())
	log := test.logs.String()
	assert.Contains(t, log, "UR_RESULT_ERROR_OUT_OF_RESOURCES for call 9 to urContextGetInfo, after only 2, was added at")
	assert.Contains(t, log, nth)
	assert.Contains(t, log, when)
	assert.Equal(t, 1, strings.Count(log, "INVALID_VALUE"))
	assert.NotContains(t, log, "UNKNOWN")
}

func TestOnlyAFailingTestIsToldOfTheLastFailedCalls(t *testing.T) {
	for _, fails := range []bool{false, true} {
		test := &fakeTest{}
		m := urmock.New(test)
		require.Error(t, m.KernelRetain(0))
		line := nextLine()
		require.Error(t, m.QueueFinish(0))
		require.Error(t, m.QueueFlush(0))
		for range 10 {
			require.Error(t, ping(m, 0))
		}
		if fails {
			test.Errorf("wrong")
		}
		test.end()
		log := test.logs.String()
		if !fails {
			assert.Empty(t, log)
			continue
		}
		assert.Contains(t, log, "urQueueFinish failed with UR_RESULT_ERROR_INVALID_NULL_HANDLE")
		assert.Contains(t, log, line)
		assert.Equal(t, 1, strings.Count(log, "urContextGetInfo"))
		assert.NotContains(t, log, "urKernelRetain")
	}
}

func TestRacesAreReportedBeforeWhatTheyCause(t *testing.T) {
	test := &fakeTest{}
	m := urmock.New(test)
	m.Report(finding.Finding{Kind: finding.Uninitialized})
	m.Report(finding.Finding{Kind: finding.DataRace})
	assert.Regexp(t, `(?s)data-race.*uninitialized`, m.Close().Error())
	assert.Regexp(t, `(?s)data-race.*uninitialized`, test.end())
}

func TestAFailingTestIsToldTheReasonsThatAreTheSimulators(t *testing.T) {
	test := &fakeTest{}
	m := urmock.New(test)
	context, _ := newContext(t, m)
	_, refused := m.USMHostAlloc(context, nil, 0, 1<<50)
	m.On.USMHostAlloc.FailOnce(refused)
	_, injected := m.USMHostAlloc(context, nil, 0, 8)
	assert.Equal(t, ur.ErrInvalidUSMSize, injected)
	test.Errorf("wrong")
	test.end()
	assert.Equal(t, 2, strings.Count(test.logs.String(), "INVALID_USM_SIZE"))
	assert.Equal(t, 1, strings.Count(test.logs.String(), "INVALID_USM_SIZE: device#1 allocates 1 to"))
}
