package bench

import (
	"encoding/binary"
	"testing"

	"github.com/golang/mock/gomock"
	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func answerOne(p *ur.ContextGetInfoParams) error {
	binary.LittleEndian.PutUint32(p.PropValue, 1)
	return nil
}

// contender makes a mock that answers all of contexts, and returns its devices.
type contender struct {
	name string
	make func(*testing.B) (contexts, []ur.Device)
}

func ours(name string, prepare func(*urmock.Mock), options ...urmock.Option) contender {
	return contender{name, func(b *testing.B) (contexts, []ur.Device) {
		m := urmock.New(b, options...)
		prepare(m)
		adapters, err := m.AdapterGet()
		require.NoError(b, err)
		platforms, err := m.PlatformGet(adapters[0])
		require.NoError(b, err)
		devices, err := m.DeviceGet(platforms[0], ur.DeviceTypeGPU)
		require.NoError(b, err)
		return m, devices
	}}
}

var contenders = []contender{
	ours("urmock", func(*urmock.Mock) {}),
	ours("urmock-dummy", func(*urmock.Mock) {}, urmock.WithDummy()),
	{"gomock", func(b *testing.B) (contexts, []ur.Device) {
		m := &gomockContexts{gomock.NewController(b)}
		m.expect("ContextCreate", create, 2).DoAndReturn(create).AnyTimes()
		m.expect("ContextRelease", release, 1).DoAndReturn(release).AnyTimes()
		m.expect("ContextGetInfo", getInfo, 3).DoAndReturn(getInfo).AnyTimes()
		return m, []ur.Device{1}
	}},
	{"testify", func(*testing.B) (contexts, []ur.Device) {
		m := &testifyContexts{}
		m.On("ContextCreate", mock.Anything, mock.Anything).Return(ur.Context(1), nil)
		m.On("ContextRelease", mock.Anything).Return(nil)
		m.expectGetInfo()
		return m, []ur.Device{1}
	}},
	{"moq", func(*testing.B) (contexts, []ur.Device) {
		return &moqContexts{create: create, release: release, getInfo: getInfo}, []ur.Device{1}
	}},
}

func BenchmarkContextGetInfo(b *testing.B) {
	hooked := ours("urmock-after-hook", func(m *urmock.Mock) { m.On.ContextGetInfo.After(answerOne) })
	for _, c := range append([]contender{hooked}, contenders...) {
		b.Run(c.name, func(b *testing.B) {
			api, devices := c.make(b)
			context, err := api.ContextCreate(devices, nil)
			require.NoError(b, err)
			value := make([]byte, 4)
			for b.Loop() {
				if _, err := api.ContextGetInfo(context, ur.ContextInfoNumDevices, value); err != nil {
					b.Fatal(err)
				}
			}
			require.NoError(b, api.ContextRelease(context))
		})
	}
}

func BenchmarkContextCreateRelease(b *testing.B) {
	for _, c := range contenders {
		b.Run(c.name, func(b *testing.B) {
			api, devices := c.make(b)
			for b.Loop() {
				context, err := api.ContextCreate(devices, nil)
				if err == nil {
					err = api.ContextRelease(context)
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// shortTest is a test that ends with each iteration of a benchmark.
type shortTest struct {
	*testing.B
	cleanup func()
}

func (t *shortTest) Cleanup(f func()) { t.cleanup = f }

// BenchmarkWholeTest makes a mock, adds one hook, makes one call and tears down.
// Only urmock needs an object to ask about, so it also makes and releases one.
func BenchmarkWholeTest(b *testing.B) {
	value := make([]byte, 4)
	ask := func(t *shortTest, api contexts, context ur.Context) {
		if _, err := api.ContextGetInfo(context, ur.ContextInfoNumDevices, value); err != nil {
			t.Fatal(err)
		}
	}
	run := func(name string, test func(*shortTest)) {
		b.Run(name, func(b *testing.B) {
			t := &shortTest{B: b, cleanup: func() {}}
			for b.Loop() {
				test(t)
				t.cleanup()
			}
		})
	}
	run("urmock", func(t *shortTest) {
		m := urmock.New(t)
		m.On.AdapterGet.After(func(*ur.AdapterGetParams) error { return nil })
		if _, err := m.AdapterGet(); err != nil {
			t.Fatal(err)
		}
	})
	run("urmock-with-object", func(t *shortTest) {
		m := urmock.New(t)
		m.On.ContextGetInfo.After(answerOne)
		context := handles.New[ur.Context](m.Handles)
		ask(t, m, context)
		if err := m.ContextRelease(context); err != nil {
			t.Fatal(err)
		}
	})
	run("gomock", func(t *shortTest) {
		m := &gomockContexts{gomock.NewController(t)}
		m.expect("ContextGetInfo", getInfo, 3).DoAndReturn(getInfo)
		ask(t, m, 1)
	})
	run("testify", func(t *shortTest) {
		m := &testifyContexts{}
		m.expectGetInfo()
		ask(t, m, 1)
		m.AssertExpectations(t)
	})
	run("moq", func(t *shortTest) { ask(t, &moqContexts{getInfo: getInfo}, 1) })
}
