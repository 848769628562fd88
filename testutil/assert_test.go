package testutil_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"github.com/stretchr/testify/suite"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

type check = func(testutil.Assertions) bool

// passes and fails try both forms of an assertion.
func passes(t *testing.T, spy *testutil.Spy, c check) {
	t.Helper()
	assert.True(t, c(spy.Assert(t)))
	assert.True(t, c(spy.Require(t)))
}

func fails(t *testing.T, spy *testutil.Spy, c check, texts ...string) {
	t.Helper()
	asserted, required := &fakeT{TB: t}, &fakeT{TB: t}
	assert.False(t, c(spy.Assert(asserted, "step %d", 3)))
	c(spy.Require(required))
	assert.False(t, asserted.ended)
	assert.True(t, required.ended)
	for _, text := range append(texts, "step 3") {
		assert.Contains(t, asserted.report(), text)
	}
}

func TestAssertionsOnCalls(t *testing.T) {
	const alloc, build, flush = ur.FunctionUSMDeviceAlloc, ur.FunctionProgramBuild, ur.FunctionQueueFlush
	spy, r := openSpy(t)
	r.mustBuffer(t, 1)
	mark := spy.Mark()
	r.mustBuffer(t, 1, 2)

	passes(t, spy, func(a testutil.Assertions) bool {
		return a.Called(build) && a.NotCalled(flush) && a.Times(2, alloc) && a.Times(1, alloc, testutil.Field("Size", 8)) &&
			a.InOrder(build, alloc, alloc) && a.Since(mark).Times(1, alloc) && a.Since(mark).NotCalled(build)
	})
	fails(t, spy, func(a testutil.Assertions) bool { return a.Called(flush) },
		"Calls to urQueueFlush: want at least 1, got 0", "OUT_OF_ORDER_EXEC_MODE_ENABLE")
	fails(t, spy, func(a testutil.Assertions) bool { return a.NotCalled(build) }, "program#1", "runtime_test.go:")
	fails(t, spy, func(a testutil.Assertions) bool { return a.Called(alloc, testutil.Field("Size", 9)) },
		"that has a field Size that is 9", "context#1")
	fails(t, spy, func(a testutil.Assertions) bool { return a.Since(mark).Times(2, alloc) }, "want 2, got 1")
	fails(t, spy, func(a testutil.Assertions) bool { return a.InOrder(alloc, build) }, "no urProgramBuild after [urUSMDeviceAlloc]")
	for _, misfit := range []testutil.Matcher{
		testutil.Field("Sise", 8), testutil.Field("Size", "8"), testutil.WaitList(), testutil.Like(&ur.QueueFlushParams{}),
	} {
		fails(t, spy, func(a testutil.Assertions) bool { return a.NotCalled(alloc, misfit) }, "no *ur.USMDeviceAllocParams ever")
	}
	fails(t, spy, func(a testutil.Assertions) bool { return a.Called(alloc, testutil.Field("size", 8)) }, `did you mean "Size"?`)
}

func TestTheLogOutlastsAReset(t *testing.T) {
	spy, r := openSpy(t)
	mark := spy.Mark()
	spy.Reset()
	spy.On.QueueFlush.Reset()
	require.NoError(t, spy.QueueFlush(r.queue))
	assert.Len(t, spy.Calls(), 1)
	assert.Len(t, spy.CallsSince(mark), 1)
}

func TestAssertionsOnObjects(t *testing.T) {
	spy, r := openSpy(t)
	mark := spy.Mark()
	require.NoError(t, spy.QueueRetain(r.queue))
	passes(t, spy, func(a testutil.Assertions) bool { return a.RefCount(r.queue, 2) })
	fails(t, spy, func(a testutil.Assertions) bool { return a.RefCount(r.queue, 1) }, "want 1, got 2", "urQueueRetain")
	fails(t, spy, func(a testutil.Assertions) bool { return a.RefCount(ur.Queue(0), 0) }, "null")
	fails(t, spy, func(a testutil.Assertions) bool { return a.Since(mark).NoLeaks() }, "queue#1 was never released")
	require.NoError(t, spy.QueueRelease(r.queue))
	passes(t, spy, func(a testutil.Assertions) bool { return a.Since(mark).NoLeaks() && a.NoFindings() })
	fails(t, spy, testutil.Assertions.NoLeaks, "context#1")

	first, second := handles.New[ur.Event](spy.Handles), handles.New[ur.Event](spy.Handles)
	for _, event := range []ur.Event{first, second} {
		require.NoError(t, spy.EventRelease(event))
		require.Error(t, spy.EventRelease(event))
	}
	passes(t, spy, func(a testutil.Assertions) bool { return a.RefCount(first, 0) })
	fails(t, spy, func(a testutil.Assertions) bool { return a.Finding(finding.DataRace) }, "urmock: double-free")
	spy.Assert(t).Finding(finding.DoubleFree, "event#1")
	fails(t, spy, testutil.Assertions.NoFindings, "event#2")
	spy.Assert(t).Finding(finding.DoubleFree)

	handles.New[ur.Sampler](spy.Handles)
	spy.Assert(t).Finding(finding.Leak, "sampler#1")
}

func TestAssertionsOnTheDevice(t *testing.T) {
	spy, r := openSpy(t)
	a, b, c, d := r.mustBuffer(t, 1, 2), r.mustBuffer(t, 0, 0), r.mustBuffer(t, 0, 0), r.mustBuffer(t, 0, 0)
	require.NoError(t, r.add(b, a, 1))
	first := b.lastUse
	require.NoError(t, r.add(c, b, 1))
	var alone ur.Event
	require.NoError(t, spy.EnqueueUSMFill(r.queue, d.memory, []byte{1}, 8, nil, &alone))
	d.lastUse = alone

	passes(t, spy, func(is testutil.Assertions) bool {
		return is.DependsOn(c.lastUse, first) && is.NotDependsOn(alone, first)
	})
	fails(t, spy, func(is testutil.Assertions) bool { return is.DependsOn(alone, first) }, "Nothing makes event#3 wait for event#1", "urEnqueueUSMFill")
	fails(t, spy, func(is testutil.Assertions) bool { return is.NotDependsOn(c.lastUse, first) }, "event#2 waits for event#1")

	holdsResult := func(is testutil.Assertions) bool { return is.MemoryEquals(c.memory, []int32{3, 4}) }
	fails(t, spy, holdsResult, "In usm#3, 2 of 2 elements differ, with 3 commands yet to run", "[1]: want 4, got 0")
	require.NoError(t, spy.QueueFinish(r.queue))
	passes(t, spy, holdsResult)
	fails(t, spy, func(is testutil.Assertions) bool { return is.MemoryEquals(c.memory, []string{"3"}) }, "slice of numbers")
	fails(t, spy, func(is testutil.Assertions) bool { return is.MemoryEquals(c.memory, []int32{3, 4, 5}) }, "do not fit")

	mem, err := spy.MemBufferCreate(r.context, ur.MemFlagAllocCopyHostPointer, 8, &ur.BufferProperties{Host: ur.PtrTo([]float32{1.5, 2})})
	require.NoError(t, err)
	passes(t, spy, func(is testutil.Assertions) bool { return is.BufferEquals(mem, []float32{1.5, 2}) })
	fails(t, spy, func(is testutil.Assertions) bool { return is.BufferEquals(mem, []float32{1.5}) }, "want 4 bytes, got 8")
	require.NoError(t, spy.MemRelease(mem))

	fails(t, testutil.New(t, urmock.WithDummy()), holdsResult, "another back end")
}

func TestTestifyAnswersChosenEntryPoints(t *testing.T) {
	spy, r := openSpy(t)
	var answers mock.Mock
	answers.Test(t)
	testutil.Delegate(spy.Mock, &answers, ur.FunctionQueueFlush, ur.FunctionDeviceGetGlobalTimestamps, ur.FunctionQueueFinish)
	answers.On("QueueFlush", mock.MatchedBy(testutil.OfKind(handles.Queue).Matches)).Return(ur.ErrDeviceLost).Once()
	answers.On("QueueFlush", r.queue).Return(callbacks.ErrPass).Once()
	answers.On("QueueFinish", mock.Anything)
	answers.On("DeviceGetGlobalTimestamps", r.device).Return(uint64(5), uint64(6), nil).Once()
	answers.On("DeviceGetGlobalTimestamps", r.device).Return(5, 6, nil).Once()

	assert.ErrorIs(t, spy.QueueFlush(r.queue), ur.ErrDeviceLost)
	assert.NoError(t, spy.QueueFlush(r.queue))
	assert.ErrorIs(t, spy.QueueFinish(0), ur.ErrInvalidNullHandle)
	device, host, err := spy.DeviceGetGlobalTimestamps(r.device)
	assert.Equal(t, []any{uint64(5), uint64(6), nil}, []any{device, host, err})
	assert.Panics(t, func() { _, _, _ = spy.DeviceGetGlobalTimestamps(r.device) })
	answers.AssertExpectations(t)
}

type queueSuite struct {
	testutil.Suite
	runtime *runtime
	mocks   map[*testutil.Spy]bool
}

func (s *queueSuite) SetupTest() {
	s.runtime, s.mocks[s.Mock()] = &runtime{api: s.Mock()}, true
	s.Require().NoError(s.runtime.open())
}

func (s *queueSuite) TearDownTest() { s.NoError(s.runtime.close()) }

func (s *queueSuite) TestSubtestsShareTheMock() {
	s.Run("flush", func() { s.NoError(s.Mock().QueueFlush(s.runtime.queue)) })
	s.RequireMock().Times(1, ur.FunctionQueueFlush)
}

func (s *queueSuite) TestTheMockIsFresh() { s.AssertMock().Times(1, ur.FunctionQueueCreate) }

func TestSuite(t *testing.T) {
	s := &queueSuite{Suite: testutil.Suite{Options: []urmock.Option{kernels}}, mocks: map[*testutil.Spy]bool{}}
	suite.Run(t, s)
	assert.Len(t, s.mocks, 2)
}
