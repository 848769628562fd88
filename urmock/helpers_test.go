package urmock_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// onEachBackend runs test on the simulator and on the dummy back end.
func onEachBackend(t *testing.T, test func(*testing.T, *urmock.Mock)) {
	t.Parallel()
	t.Run("sim", func(t *testing.T) { test(t, urmock.New(t)) })
	t.Run("dummy", func(t *testing.T) { test(t, urmock.New(t, urmock.WithDummy())) })
}

func devicesOf(t require.TestingT, api ur.API) []ur.Device {
	adapters, err := api.AdapterGet()
	require.NoError(t, err)
	platforms, err := api.PlatformGet(adapters[0])
	require.NoError(t, err)
	devices, err := api.DeviceGet(platforms[0], ur.DeviceTypeGPU)
	require.NoError(t, err)
	return devices
}

// newContext returns a context that is released when m closes. Its calls are not counted.
func newContext(t require.TestingT, m *urmock.Mock) (ur.Context, ur.Device) {
	devices := devicesOf(t, m.Backend())
	context, err := m.Backend().ContextCreate(devices[:1], nil)
	require.NoError(t, err)
	m.Cleanup(func() { require.NoError(t, m.Backend().ContextRelease(context)) })
	return context, devices[0]
}

// ping makes a call that changes nothing.
func ping(api ur.API, context ur.Context) error {
	_, err := api.ContextGetInfo(context, ur.ContextInfoNumDevices, nil)
	return err
}

// nextLine returns "file:line " for the line after its call.
func nextLine() string {
	_, file, line, _ := runtime.Caller(1)
	return fmt.Sprintf("%s:%d ", file, line+1)
}

// fakeTest is a test whose verdict another test can look at.
type fakeTest struct {
	cleanups     []func()
	errors, logs strings.Builder
	skipped      bool
}

func (t *fakeTest) Cleanup(f func())                  { t.cleanups = append(t.cleanups, f) }
func (t *fakeTest) Errorf(format string, args ...any) { fmt.Fprintf(&t.errors, format, args...) }
func (t *fakeTest) Logf(format string, args ...any)   { fmt.Fprintf(&t.logs, format, args...) }
func (t *fakeTest) Helper()                           {}
func (t *fakeTest) Skipped() bool                     { return t.skipped }
func (t *fakeTest) Failed() bool                      { return t.errors.Len() > 0 }

// end runs the cleanups and returns the test's errors.
func (t *fakeTest) end() string {
	for _, f := range slices.Backward(t.cleanups) {
		f()
	}
	return t.errors.String()
}
