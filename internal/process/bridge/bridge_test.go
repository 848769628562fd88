//go:build linux

package bridge_test

import (
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/process/bridge"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// unused has the methods of a native program that these tests never call.
type unused interface {
	urmock.Inspector
	RefCount(handles.Handle, handles.Kind) (int, error)
	IsMapped(addr uint64) bool
	Leaks() ([]finding.Finding, error)
}

// pair is both ends of a bridge in one process. Calls on guest stand for the program's.
type pair struct {
	unused
	test, guest *urmock.Mock
	end         *bridge.Test
	board       *bridge.Board
	stop        func()
	messages    atomic.Int64
	aborted     atomic.Bool

	gpu     ur.Device
	context ur.Context
	queue   ur.Queue
}

func (p *pair) Active(*bridge.Test)                    { p.messages.Add(1) }
func (p *pair) Abort()                                 { p.aborted.Store(true) }
func (p *pair) Stop()                                  { p.stop() }
func (p *pair) Orphans() []string                      { return nil }
func (p *pair) Backend() ur.API                        { return ur.Handler(p.end.Call) }
func (p *pair) Mirror(f ur.Function) *callbacks.Mirror { return p.board.Mirror(f) }
func (p *pair) Locate(at ur.Ptr) (sim.Location, bool) {
	place := p.end.Describe(at.Addr())
	return place.Location, place.InMachine
}
func (p *pair) Allocation(at ur.Ptr) handles.Handle { return p.end.Describe(at.Addr()).Allocation }
func (p *pair) RefCount(h handles.Handle, kind handles.Kind) (int, error) {
	return p.end.Machine.RefCount(h, kind)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func gpuOf(api ur.API) ur.Device {
	return must(api.DeviceGet(must(api.PlatformGet(must(api.AdapterGet())[0]))[0], ur.DeviceTypeGPU))[0]
}

func join(t *testing.T, test *urmock.Mock, options ...urmock.Option) *pair {
	t.Helper()
	p := &pair{test: test, guest: urmock.Open(options...), board: must(bridge.NewBoard())}
	program := bridge.NewProgram(p.guest, func(message []byte) error {
		p.messages.Add(1)
		p.end.Receive(message)
		return nil
	})
	p.end = bridge.NewTest(test, p, func(message []byte) error {
		program.Receive(message)
		return nil
	})
	detach := must(friend.Of(test).Attach(p))
	p.stop = sync.OnceFunc(func() {
		p.end.Close()
		program.Close()
		detach()
		assert.NoError(t, p.board.Close())
	})
	require.NoError(t, program.Join(p.board.Path))
	return p
}

// connect is join for a program that has a queue.
func connect(t *testing.T, test *urmock.Mock, options ...urmock.Option) *pair {
	t.Helper()
	p := join(t, test, options...)
	p.gpu = gpuOf(p.guest)
	p.context = must(p.guest.ContextCreate([]ur.Device{p.gpu}, nil))
	p.queue = must(p.guest.QueueCreate(p.context, p.gpu, nil))
	return p
}

func newPair(t *testing.T) *pair {
	t.Helper()
	t.Parallel()
	return connect(t, urmock.New(t))
}

// buffer returns a buffer of the program's that holds data.
func (p *pair) buffer(data ...byte) ur.Mem {
	buffer := must(p.guest.MemBufferCreate(p.context, ur.MemFlagReadWrite, len(data), nil))
	must(0, p.guest.EnqueueMemBufferWrite(p.queue, buffer, true, 0, data, nil, nil))
	return buffer
}

func TestCallsWithoutHooksAreCountedAndDoNotCross(t *testing.T) {
	p := newPair(t)
	before := p.messages.Load()
	for range 5 {
		require.NoError(t, p.guest.QueueFlush(p.queue))
	}
	assert.Equal(t, before, p.messages.Load())

	hook := p.test.On.QueueFlush.FailOnce(ur.ErrOutOfResources)
	assert.Equal(t, ur.ErrOutOfResources, p.guest.QueueFlush(p.queue))
	hook.Remove()
	before = p.messages.Load()
	require.NoError(t, p.guest.QueueFlush(p.queue))
	assert.Equal(t, before, p.messages.Load())
	assert.Equal(t, 7, p.test.On.QueueFlush.Count())

	p.test.Reset()
	require.NoError(t, p.guest.QueueFlush(p.queue))
	p.stop()
	assert.Equal(t, 1, p.test.On.QueueFlush.Count())
}

func TestEveryEntryPointCrossesWithItsParameters(t *testing.T) {
	p := newPair(t)
	var seen ur.Params
	p.test.On.All().Before(func(call ur.Params) error {
		seen = call
		return ur.ErrDeviceLost
	})
	for _, f := range ur.AllFunctions() {
		assert.Equal(t, ur.ErrDeviceLost, f.NewParams().Call(p.guest), f)
		assert.Equal(t, f.NewParams(), seen)
	}
	rapid.Check(t, func(t *rapid.T) {
		sent := &ur.ProgramCreateWithBinaryParams{
			Context:    rapid.Make[ur.Context]().Draw(t, "context"),
			Devices:    rapid.SampledFrom([][]ur.Device{nil, {}, {p.gpu}}).Draw(t, "devices"),
			Binaries:   rapid.Make[[][]byte]().Draw(t, "binaries"),
			Properties: &ur.ProgramProperties{Metadata: rapid.Make[[]ur.ProgramMetadata]().Draw(t, "metadata")},
		}
		sent.Properties.Next = []ur.Extension{nil, &ur.USMHostDesc{Flags: rapid.Make[ur.USMHostMemFlags]().Draw(t, "flags")}}
		require.Error(t, sent.Call(p.guest))
		assert.Equal(t, sent, seen)
	})
}

func TestHooksChangeInputsAndOutputs(t *testing.T) {
	p := newPair(t)
	p.test.On.EnqueueMemBufferWrite.Before(func(call *ur.EnqueueMemBufferWriteParams) error {
		call.Src[0] = 9
		return nil
	})
	p.test.On.EnqueueMemBufferRead.After(func(call *ur.EnqueueMemBufferReadParams) error {
		slices.Reverse(call.Dst)
		return nil
	})
	written, read := []byte{1, 2, 3}, make([]byte, 3)
	var event ur.Event
	require.NoError(t, p.guest.EnqueueMemBufferRead(p.queue, p.buffer(written...), true, 0, read, nil, &event))
	assert.Equal(t, []byte{3, 2, 9}, read)
	assert.Equal(t, []byte{1, 2, 3}, written, "a program's input may be read-only")
	assert.NoError(t, p.guest.EventRelease(event))
}

func TestAReadThatDoesNotBlockFillsTheProgramsOwnMemory(t *testing.T) {
	t.Parallel()
	for _, schedule := range []sim.Schedule{sim.Late(), sim.Eager()} {
		p := connect(t, urmock.New(t), urmock.WithSchedule(schedule))
		p.test.On.All().Record()
		read := []byte{7, 7}
		require.NoError(t, p.guest.EnqueueMemBufferRead(p.queue, p.buffer(1, 2), false, 0, read, nil, nil))
		require.NoError(t, p.guest.QueueFinish(p.queue))
		assert.Equal(t, []byte{1, 2}, read)
	}
}

func TestAHookRetriesAndCallsBack(t *testing.T) {
	p := newPair(t)
	p.test.On.USMDeviceAlloc.Around(func(call *ur.USMDeviceAllocParams, next func() error) error {
		assert.ErrorIs(t, next(), ur.ErrInvalidUSMSize)
		assert.Equal(t, []ur.Device{p.gpu}, must(info.Get(p.test, call.Context, info.ContextDevices)))
		call.Size = 48
		return next()
	})
	ptr := must(p.guest.USMDeviceAlloc(p.context, p.gpu, nil, 0, 0))
	assert.Len(t, must(p.guest.Sim.ReadUSM(ptr, 48)), 48)
}

func TestAnAddressIsKnownInAHookAndOutside(t *testing.T) {
	p := newPair(t)
	var inside sim.Location
	p.test.On.USMDeviceAlloc.After(func(call *ur.USMDeviceAllocParams) error {
		before := p.messages.Load()
		inside, _ = p.Locate(call.Mem.Add(4))
		assert.Equal(t, before, p.messages.Load(), "the question goes on the call's line")
		return nil
	})
	outside, found := p.Locate(must(p.guest.USMDeviceAlloc(p.context, p.gpu, nil, 0, 8)).Add(4))
	assert.True(t, found)
	assert.Equal(t, "usm#1+4", outside.String())
	assert.Equal(t, outside, inside)
}

func TestAFailingAfterHookGivesBackWhatWasMade(t *testing.T) {
	p := newPair(t)
	live := len(p.guest.Handles.Live())
	p.test.On.USMHostAlloc.After(func(*ur.USMHostAllocParams) error { return errors.New("no") })
	_, err := p.guest.USMHostAlloc(p.context, nil, 0, 8)
	assert.ErrorIs(t, err, ur.ErrUnknown)
	assert.Len(t, p.guest.Handles.Live(), live)
}

func TestAnswersAreEnforcedForAsLongAsTheyStand(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	answer := urmock.AnswerFor(m, gpuOf(m), info.DeviceMaxMemAllocSize, 64)
	p := connect(t, m)
	urmock.Answer(m, info.ContextNumDevices, 5)
	assert.EqualValues(t, 5, must(info.Get(p.guest, p.context, info.ContextNumDevices)))
	assert.EqualValues(t, 64, must(info.Get(p.guest, p.gpu, info.DeviceMaxMemAllocSize)))
	_, err := p.guest.USMDeviceAlloc(p.context, p.gpu, nil, 0, 65)
	assert.Error(t, err)
	answer.Remove()
	_, err = p.guest.USMDeviceAlloc(p.context, p.gpu, nil, 0, 65)
	assert.NoError(t, err)
}

func TestARestoredDeviceServesTheProgramsNewContexts(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	p := connect(t, m)
	require.NoError(t, m.Sim.LoseDevice(gpuOf(m)))
	require.NoError(t, m.Sim.RestoreDevice(gpuOf(m)))
	_, err := p.guest.QueueCreate(p.context, p.gpu, nil)
	assert.ErrorIs(t, err, ur.ErrDeviceLost)
	_, err = p.guest.QueueCreate(must(p.guest.ContextCreate([]ur.Device{p.gpu}, nil)), p.gpu, nil)
	assert.NoError(t, err)
}

func TestADeviceThatWasLostIsLostToTheProgram(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	require.NoError(t, m.Sim.LoseDevice(gpuOf(m)))
	p := join(t, m)
	gpu := gpuOf(p.guest)
	context, err := p.guest.ContextCreate([]ur.Device{gpu}, nil)
	if err == nil {
		_, err = p.guest.USMDeviceAlloc(context, gpu, nil, 0, 8)
	}
	assert.ErrorIs(t, err, ur.ErrDeviceLost)
}

func TestHoldsObserversAndWrappedCallbacks(t *testing.T) {
	p := newPair(t)
	var order []string
	p.test.Sim.Observe(func(sim.Completed) { order = append(order, "observer") })
	p.test.On.EventSetCallback.Before(func(call *ur.EventSetCallbackParams) error {
		notify := call.Notify
		call.Notify = func(event ur.Event, status ur.ExecutionInfo) {
			order = append(order, "hook")
			notify(event, status)
		}
		return nil
	})
	hold := p.test.Sim.Hold(nil)
	var event ur.Event
	require.NoError(t, p.guest.EnqueueEventsWait(p.queue, nil, &event))
	require.NoError(t, p.guest.EventSetCallback(event, ur.ExecutionInfoComplete, func(ur.Event, ur.ExecutionInfo) { order = append(order, "program") }))
	require.Len(t, hold.Held(), 1)
	assert.Empty(t, order)
	hold.Release()
	assert.ElementsMatch(t, []string{"observer", "hook", "program"}, order)
}

func TestMemoryDoesNotCross(t *testing.T) {
	p := newPair(t)
	p.test.On.USMHostAlloc.After(func(call *ur.USMHostAllocParams) error {
		assert.Panics(t, func() { ur.Slice[byte](call.Mem, 1) })
		return nil
	})
	ptr := must(p.guest.USMHostAlloc(p.context, nil, 0, 8))
	assert.Len(t, ur.Slice[byte](ptr, 8), 8)

	p.test.On.EnqueueUSMMemcpy.Before(func(call *ur.EnqueueUSMMemcpyParams) error {
		call.Src = ur.PtrTo(make([]byte, 8))
		return nil
	})
	assert.ErrorIs(t, p.guest.EnqueueUSMMemcpy(p.queue, true, ptr, ptr, 8, nil, nil), ur.ErrUnsupportedFeature)
	assert.ErrorIs(t, p.test.EnqueueMemBufferRead(p.queue, p.buffer(1), false, 0, []byte{0}, nil, nil), bridge.ErrLocalMemory)
	assert.Len(t, p.test.Claim(finding.Unsupported), 2)
}

func TestAHookThatDoesNotReturnAbortsTheProgram(t *testing.T) {
	t.Parallel()
	for panics, hook := range map[int]func(){0: runtime.Goexit, 1: func() { panic("oops") }} {
		p := connect(t, urmock.New(t))
		p.test.On.QueueFlush.Before(func(*ur.QueueFlushParams) error {
			hook()
			return nil
		})
		assert.Error(t, p.guest.QueueFlush(p.queue))
		assert.True(t, p.aborted.Load())
		assert.Len(t, p.test.Claim(finding.Panic), panics)
	}
}

func TestACallFailsWhenTheOtherEndGoes(t *testing.T) {
	p := newPair(t)
	gate := p.test.On.QueueFinish.Gate()
	finished := make(chan error)
	go func() { finished <- p.guest.QueueFinish(p.queue) }()
	require.NoError(t, gate.Wait())
	assert.NoError(t, p.test.Close())
	assert.ErrorIs(t, <-finished, bridge.ErrEnded)
}
