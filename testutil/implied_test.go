package testutil_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// launchWithArgs launches a kernel with two values, as newer runtimes do.
func launchWithArgs(m *urmock.Mock) error {
	queue, kernel := handles.New[ur.Queue](m.Handles), handles.New[ur.Kernel](m.Handles)
	err := m.EnqueueKernelLaunchWithArgsExp(queue, kernel, nil, []int{8}, nil, []ur.KernelArgProperties{
		{Index: 0, Value: ur.KernelArgValue{Value: []byte{1}}},
		{Index: 1, Value: ur.KernelArgValue{Value: []byte{2}}},
	}, nil, nil, nil)
	return errors.Join(err, m.KernelRelease(kernel), m.QueueRelease(queue))
}

func TestASpySeesTheCallsThatALaunchWithArgumentsImplies(t *testing.T) {
	t.Parallel()
	spy := testutil.New(t)
	require.NoError(t, launchWithArgs(spy.Mock))
	check := spy.Assert(t)
	check.Times(1, ur.FunctionEnqueueKernelLaunch, testutil.Field("GlobalWorkSize", []int{8}))
	check.Times(2, ur.FunctionKernelSetArgValue)
	check.InOrder(ur.FunctionKernelSetArgValue, ur.FunctionKernelSetArgValue, ur.FunctionEnqueueKernelLaunch, ur.FunctionKernelRelease)
	assert.IsType(t, &ur.EnqueueKernelLaunchParams{}, spy.Calls(ur.FunctionEnqueueKernelLaunch)[0].Params)
	assert.Len(t, spy.Calls(), 3, "the log has the calls that were made")
}

func TestASweepOfAnOlderEntryPointFailsItsSuccessor(t *testing.T) {
	for name, test := range map[string]struct {
		options  []testutil.SweepOption
		failures int
	}{
		"all":           {nil, 1},
		"only launches": {[]testutil.SweepOption{testutil.Only(ur.FunctionEnqueueKernelLaunch)}, 1},
		"only values":   {[]testutil.SweepOption{testutil.Only(ur.FunctionKernelSetArgValue)}, 2},
		"both names":    {[]testutil.SweepOption{testutil.Only(ur.FunctionEnqueueKernelLaunch, ur.FunctionEnqueueKernelLaunchWithArgsExp)}, 1},
		"no launches":   {[]testutil.SweepOption{testutil.Except(ur.FunctionEnqueueKernelLaunch)}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			failures := make(chan error, 10)
			testutil.SweepFaults(t, func(m *urmock.Mock) error {
				context := handles.New[ur.Context](m.Handles)
				defer func() { assert.NoError(t, m.ContextRelease(context)) }()
				if _, err := m.ContextGetInfo(context, ur.ContextInfoNumDevices, nil); err != nil {
					return err
				}
				err := launchWithArgs(m)
				if err != nil {
					failures <- err
				}
				return err
			}, test.options...)
			assert.Len(t, failures, test.failures)
		})
	}
}
