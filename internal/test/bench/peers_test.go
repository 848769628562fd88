package bench

import (
	"encoding/binary"
	"sync"

	"github.com/stretchr/testify/mock"

	"github.com/urmock/urmock/ur"
)

// The callbacks that answer for the peers.

func create([]ur.Device, *ur.ContextProperties) (ur.Context, error) { return 1, nil }

func release(ur.Context) error { return nil }

func getInfo(_ ur.Context, _ ur.ContextInfo, value []byte) (int, error) {
	binary.LittleEndian.PutUint32(value, 1)
	return 4, nil
}

type testifyContexts struct{ mock.Mock }

func (m *testifyContexts) ContextCreate(devices []ur.Device, properties *ur.ContextProperties) (ur.Context, error) {
	results := m.Called(devices, properties)
	return results.Get(0).(ur.Context), results.Error(1)
}

func (m *testifyContexts) ContextRelease(context ur.Context) error { return m.Called(context).Error(0) }

func (m *testifyContexts) ContextGetInfo(context ur.Context, name ur.ContextInfo, value []byte) (int, error) {
	results := m.Called(context, name, value)
	return results.Int(0), results.Error(1)
}

func (m *testifyContexts) expectGetInfo() {
	m.On("ContextGetInfo", mock.Anything, mock.Anything, mock.Anything).Return(4, nil).Run(func(args mock.Arguments) {
		_, _ = getInfo(0, 0, args.Get(2).([]byte))
	})
}

// moqContexts logs each call under a lock and then calls a function, as moq's mocks do.
type moqContexts struct {
	create  func([]ur.Device, *ur.ContextProperties) (ur.Context, error)
	release func(ur.Context) error
	getInfo func(ur.Context, ur.ContextInfo, []byte) (int, error)

	creates  callLog[ur.ContextCreateParams]
	releases callLog[ur.ContextReleaseParams]
	queries  callLog[ur.ContextGetInfoParams]
}

type callLog[P any] struct {
	mu    sync.RWMutex
	calls []P
}

func (l *callLog[P]) add(call P) {
	l.mu.Lock()
	l.calls = append(l.calls, call)
	l.mu.Unlock()
}

func (m *moqContexts) ContextCreate(devices []ur.Device, properties *ur.ContextProperties) (ur.Context, error) {
	m.creates.add(ur.ContextCreateParams{Devices: devices, Properties: properties})
	return m.create(devices, properties)
}

func (m *moqContexts) ContextRelease(context ur.Context) error {
	m.releases.add(ur.ContextReleaseParams{Context: context})
	return m.release(context)
}

func (m *moqContexts) ContextGetInfo(context ur.Context, name ur.ContextInfo, value []byte) (int, error) {
	m.queries.add(ur.ContextGetInfoParams{Context: context, PropName: name, PropValue: value})
	return m.getInfo(context, name, value)
}
