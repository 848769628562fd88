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

// scene is a test that is to fail, with the steps that it may take.
type scene struct {
	*urmock.Fixture
	t    *testing.T
	test *fakeTest
	data ur.Ptr
}

func (s scene) fail()   { s.test.Errorf("wrong") }
func (s scene) finish() { require.NoError(s.t, s.QueueFinish(s.Queue)) }
func (s scene) flush()  { require.NoError(s.t, s.QueueFlush(s.Queue)) }
func (s scene) free()   { require.NoError(s.t, s.USMFree(s.Context, s.data)) }
func (s scene) work()   { require.NoError(s.t, ping(s, s.Context)) }

func (s scene) download() {
	require.NoError(s.t, s.EnqueueUSMMemcpy(s.Queue, false, ur.PtrTo(make([]byte, 1)), s.data, 1, nil, nil))
}

func (s scene) probe() {
	_, err := s.DeviceGetInfo(s.Device, ur.DeviceInfoComponentDevices, nil)
	require.ErrorIs(s.t, err, ur.ErrUnsupportedEnumeration)
}

func (s scene) refusedCommand() {
	s.On.EnqueueEventsWait.FailOnce(ur.ErrUnsupportedFeature)
	require.Error(s.t, s.EnqueueEventsWait(s.Queue, nil, nil))
}

func (s scene) misuse() { require.Error(s.t, s.QueueFinish(0x1234)) }

func (s scene) refusedImage() {
	s.On.BindlessImagesImageAllocateExp.Fail(ur.ErrUnsupportedFeature)
	_, err := s.BindlessImagesImageAllocateExp(s.Context, s.Device, &ur.ImageFormat{}, &ur.ImageDesc{})
	require.Error(s.t, err)
}

func (s scene) race() {
	require.NoError(s.t, s.EnqueueUSMFill(s.NewQueue(0), s.data, []byte{1}, 1, nil, nil))
}

func TestAFailingTestIsToldOnlyWhatCanExplainIt(t *testing.T) {
	t.Parallel()
	const stale = "the host would have read the old bytes"
	type steps = []func(scene)
	for name, c := range map[string]struct {
		steps steps
		want  string
	}{
		"a copy that was awaited":          {steps{scene.download, scene.finish, scene.free, scene.fail}, ""},
		"one that ran before its wait":     {steps{scene.download, scene.flush, scene.finish, scene.fail}, ""},
		"one enqueued after the failure":   {steps{scene.fail, scene.download, scene.finish}, ""},
		"one that nothing waited for":      {steps{scene.download, scene.fail}, stale},
		"one that only a free waited for":  {steps{scene.download, scene.free, scene.finish, scene.fail}, stale},
		"one awaited after the failure":    {steps{scene.download, scene.fail, scene.finish}, stale},
		"one that is part of a race":       {steps{scene.download, scene.race, scene.fail}, ""},
		"one in a test with only findings": {steps{scene.download, scene.misuse}, ""},
		"a probe that the code got over":   {steps{scene.probe, scene.work, scene.fail}, ""},
		"a probe that it gave up after":    {steps{scene.probe, scene.finish, scene.free, scene.fail}, "urDeviceGetInfo failed"},
		"a command that was refused":       {steps{scene.refusedCommand, scene.probe, scene.probe, scene.work, scene.fail}, "urEnqueueEventsWait failed"},
		"an image that was refused":        {steps{scene.refusedImage, scene.work, scene.fail}, "urBindlessImagesImageAllocateExp failed"},
		"a call that has its own finding":  {steps{scene.misuse, scene.fail}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			test := &fakeTest{}
			f := urmock.NewFixture(test, urmock.WithLevel(urmock.Off, finding.Leak))
			data, err := f.USMDeviceAlloc(f.Context, f.Device, nil, 0, 1)
			require.NoError(t, err)
			for _, step := range c.steps {
				step(scene{f, t, test, data})
			}
			require.NotEmpty(t, test.end())
			log := test.logs.String()
			assert.Contains(t, log, c.want)
			assert.Equal(t, c.want != "", strings.Contains(log, "this may explain the failure"), log)
		})
	}
}
