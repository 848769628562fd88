// Package urmock tests code that drives a GPU through Unified Runtime, without a GPU.
//
// A [Mock] is a [ur.API]. Every call passes the hooks in [Mock.On] and then reaches
// a back end, by default the simulated device of package sim:
//
//	m := urmock.New(t)
//	m.On.USMDeviceAlloc.FailNth(2, ur.ErrOutOfDeviceMemory)
//	urmock.Answer(m, info.DeviceMaxWorkGroupSize, 64)
//	launches := m.On.EnqueueKernelLaunch.Record()
//
//	require.NoError(t, saxpy(m))
//	assert.Len(t, launches.Calls(), 1)
//
// [NewFixture] adds a ready-made device, context and queue, for code that is given those.
//
// Misuse that real hardware hides, such as a leak, a released handle or a race, is
// a finding and fails the test. Package callbacks describes the hooks.
//
// Mocks share nothing and read nothing from the environment, so tests may run in
// parallel, and inside testing/synctest.
package urmock
