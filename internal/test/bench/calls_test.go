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
		return m, devicesOf(b, m)
	}}
}

func devicesOf(b *testing.B, api ur.API) []ur.Device {
	adapters, err := api.AdapterGet()
	require.NoError(b, err)
	platforms, err := api.PlatformGet(adapters[0])
	require.NoError(b, err)
	devices, err := api.DeviceGet(platforms[0], ur.DeviceTypeGPU)
	require.NoError(b, err)
	return devices
}

var (
	plain         = ours("urmock", func(*urmock.Mock) {})
	withAfterHook = ours("urmock-after-hook", func(m *urmock.Mock) { m.On.ContextGetInfo.After(answerOne) })
	golangMock    = contender{"gomock", func(b *testing.B) (contexts, []ur.Device) {
		m := NewMockContexts(gomock.NewController(b))
		m.EXPECT().ContextCreate(gomock.Any(), gomock.Any()).DoAndReturn(create).AnyTimes()
		m.EXPECT().ContextRelease(gomock.Any()).DoAndReturn(release).AnyTimes()
		m.EXPECT().ContextGetInfo(gomock.Any(), gomock.Any(), gomock.Any()).DoAndReturn(getInfo).AnyTimes()
		return m, []ur.Device{1}
	}}
)

var contenders = []contender{
	plain,
	ours("urmock-dummy", func(*urmock.Mock) {}, urmock.WithDummy()),
	golangMock,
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

// withContext runs a benchmark for each of list, on a context of its own.
func withContext(b *testing.B, list []contender, run func(*testing.B, contexts, ur.Context)) {
	for _, c := range list {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			api, devices := c.make(b)
			context, err := api.ContextCreate(devices, nil)
			require.NoError(b, err)
			run(b, api, context)
			require.NoError(b, api.ContextRelease(context))
		})
	}
}

func askInALoop(b *testing.B, api contexts, context ur.Context) {
	value := make([]byte, 4)
	for b.Loop() {
		if _, err := api.ContextGetInfo(context, ur.ContextInfoNumDevices, value); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkContextGetInfo(b *testing.B) {
	withContext(b, append([]contender{withAfterHook}, contenders...), askInALoop)
}

func BenchmarkParallelContextGetInfo(b *testing.B) {
	withContext(b, []contender{withAfterHook, plain, golangMock}, func(b *testing.B, api contexts, context ur.Context) {
		b.RunParallel(func(pb *testing.PB) {
			// A cache line of its own keeps the callers' buffers from contending.
			value := make([]byte, 4, 128)
			for pb.Next() {
				if _, err := api.ContextGetInfo(context, ur.ContextInfoNumDevices, value); err != nil {
					b.Error(err)
				}
			}
		})
	})
}

func BenchmarkContextCreateRelease(b *testing.B) {
	for _, c := range contenders {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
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
			b.ReportAllocs()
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
		m := NewMockContexts(gomock.NewController(t))
		m.EXPECT().ContextGetInfo(gomock.Any(), gomock.Any(), gomock.Any()).DoAndReturn(getInfo)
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
