package urmock_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// launcher makes launches with a value and some local memory, and keeps what the back end gets.
type launcher struct {
	*urmock.Mock
	reached []ur.EnqueueKernelLaunchWithArgsExpParams
}

func newLauncher(t *testing.T) *launcher {
	t.Helper()
	l := new(launcher)
	l.Mock = urmock.New(t, urmock.WithBackend(func(*handles.Table, func(finding.Finding)) ur.API {
		return ur.Handler(func(p ur.Params) error {
			l.reached = append(l.reached, *p.(*ur.EnqueueKernelLaunchWithArgsExpParams))
			return nil
		})
	}))
	return l
}

func (l *launcher) launch() error {
	return l.EnqueueKernelLaunchWithArgsExp(1, 2, nil, []int{8}, nil, []ur.KernelArgProperties{
		{Type: ur.KernelArgTypeValue, Index: 0, Size: 1, Value: ur.KernelArgValue{Value: []byte{7}}},
		{Type: ur.KernelArgTypeLocal, Index: 1, Size: 64},
	}, &ur.KernelLaunchExtProperties{Flags: ur.KernelLaunchFlagCooperative}, nil, nil)
}

func TestFaultsAndCountsOnAnOlderEntryPointApplyToEachSuccessor(t *testing.T) {
	t.Parallel()
	successors := 0
	for _, newer := range ur.Functions() {
		name := strings.NewReplacer("WithArgs", "", "WithFlags", "", "WithTypes", "").Replace(newer.String())
		if name == newer.String() {
			continue
		}
		successors++
		older, err := ur.ParseFunction(name)
		if err != nil {
			older, err = ur.ParseFunction(strings.TrimSuffix(name, "Exp"))
		}
		require.NoError(t, err)

		m := urmock.New(t, urmock.WithDummy())
		m.On.Function(older).FailNth(2, ur.ErrOutOfResources)
		var errs []error
		for range 3 {
			call := newer.NewParams()
			errs = append(errs, call.Call(m))
			for _, made := range ur.Handles(call) {
				require.NoError(t, ur.Release(m.Backend(), made))
			}
		}
		assert.Equal(t, []error{nil, ur.ErrOutOfResources, nil}, errs, newer)
		assert.Equal(t, []int{3, 3, 3}, []int{m.On.Function(older).Count(), m.On.Function(newer).Count(), m.On.All().Count()}, newer)

		// No parameter of the older one is lost on the way.
		for field, value := range ur.Fields(older.NewParams()) {
			same := reflect.ValueOf(newer.NewParams()).Elem().FieldByName(field.Name)
			assert.True(t, same.IsValid() && (same.Type() == value.Type() || field.Name == "Properties"), "%s of %v", field.Name, older)
		}
	}
	assert.Equal(t, 7, successors)
}

func TestHooksSeeALaunchWithArgumentsAsTheCallsThatItStandsFor(t *testing.T) {
	t.Parallel()
	l := newLauncher(t)
	seen := l.On.Any(ur.FunctionKernelSetArgValue, ur.FunctionKernelSetArgLocal, ur.FunctionEnqueueKernelLaunch).Record()
	everything := l.On.All().Record()
	require.NoError(t, l.launch())

	cooperative := ur.KernelLaunchProperty{ID: ur.KernelLaunchPropertyIDCooperative, Value: ur.KernelLaunchPropertyValue{Cooperative: 1}}
	assert.Equal(t, []ur.Params{
		&ur.KernelSetArgValueParams{Kernel: 2, ArgIndex: 0, ArgValue: []byte{7}},
		&ur.KernelSetArgLocalParams{Kernel: 2, ArgIndex: 1, ArgSize: 64},
		&ur.EnqueueKernelLaunchParams{Queue: 1, Kernel: 2, GlobalWorkSize: []int{8}, Properties: []ur.KernelLaunchProperty{cooperative}},
	}, seen.Calls())
	require.Len(t, l.reached, 1)
	assert.Equal(t, []ur.Params{&l.reached[0]}, everything.Calls(), "a hook on both sees the call once")
}

func TestWhatHooksChangeInAnImpliedCallReachesTheBackEnd(t *testing.T) {
	t.Parallel()
	l := newLauncher(t)
	l.On.KernelSetArgValue.Before(func(p *ur.KernelSetArgValueParams) error {
		p.ArgValue = []byte{1, 2}
		return nil
	})
	l.On.KernelSetArgLocal.Replace(func(*ur.KernelSetArgLocalParams) error { return nil })
	l.On.EnqueueKernelLaunch.Before(func(p *ur.EnqueueKernelLaunchParams) error {
		p.GlobalWorkSize = []int{16}
		p.Properties = []ur.KernelLaunchProperty{{ID: ur.KernelLaunchPropertyIDWorkGroupMemory, Value: ur.KernelLaunchPropertyValue{WorkgroupMemSize: 32}}}
		return nil
	})
	require.NoError(t, l.launch())
	assert.Equal(t, []ur.EnqueueKernelLaunchWithArgsExpParams{{
		Queue: 1, Kernel: 2, GlobalWorkSize: []int{16},
		Args:       []ur.KernelArgProperties{{Type: ur.KernelArgTypeValue, Size: 2, Value: ur.KernelArgValue{Value: []byte{1, 2}}}},
		Properties: &ur.KernelLaunchExtProperties{Next: []ur.Extension{&ur.KernelLaunchWorkgroupProperty{WorkgroupMemSize: 32}}},
	}}, l.reached)
}

func TestAnImpliedCallCanBeFailedAnsweredOrHeld(t *testing.T) {
	t.Parallel()
	l := newLauncher(t)
	l.On.KernelSetArgLocal.FailOnce(ur.ErrInvalidKernelArgumentSize)
	assert.Equal(t, ur.ErrInvalidKernelArgumentSize, l.launch())

	replaced := l.On.EnqueueKernelLaunch.Replace(func(*ur.EnqueueKernelLaunchParams) error { return nil })
	assert.NoError(t, l.launch())
	replaced.Remove()

	gate, done := l.On.EnqueueKernelLaunch.Gate(), make(chan error)
	go func() { done <- l.launch() }()
	require.NoError(t, gate.Wait())
	gate.Fail(ur.ErrDeviceLost)
	assert.Equal(t, ur.ErrDeviceLost, <-done)
	assert.Empty(t, l.reached)

	assert.NoError(t, l.launch())
	assert.Equal(t, 4, l.On.KernelSetArgValue.Count())
	l.On.KernelSetArgValue.ResetCount()
	assert.Zero(t, l.On.KernelSetArgValue.Count())
}

func TestTheOutputsOfAnImpliedCallAreTheCallers(t *testing.T) {
	t.Parallel()
	m := urmock.New(t)
	queue, kernel := handles.New[ur.Queue](m.Handles), handles.New[ur.Kernel](m.Handles)
	m.On.KernelGetSuggestedLocalWorkSize.After(func(p *ur.KernelGetSuggestedLocalWorkSizeParams) error {
		p.SuggestedLocalWorkSize = []int{p.SuggestedLocalWorkSize[0] / 2}
		return nil
	})
	local, err := m.KernelGetSuggestedLocalWorkSizeWithArgs(kernel, queue, []int{0}, []int{8}, nil)
	require.NoError(t, err)
	assert.Equal(t, []int{4}, local)

	m.On.EnqueueKernelLaunch.After(func(*ur.EnqueueKernelLaunchParams) error { return ur.ErrOutOfResources })
	var event ur.Event
	assert.Equal(t, ur.ErrOutOfResources, m.EnqueueKernelLaunchWithArgsExp(queue, kernel, nil, []int{8}, nil, nil, nil, nil, &event))
	assert.Zero(t, event, "and it does not leak")
	require.NoError(t, m.KernelRelease(kernel))
	require.NoError(t, m.QueueRelease(queue))
}
