package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// stage is a machine of some profile, with a context of its first platform's devices
// and an in-order queue on the first. A finding that no test takes fails it.
type stage struct {
	ur.API
	t        *testing.T
	machine  *sim.Machine
	findings []finding.Finding

	adapter  ur.Adapter
	platform ur.Platform
	devices  []ur.Device
	device   ur.Device
	context  ur.Context
	queue    ur.Queue
}

func newStage(t *testing.T, p *profile.Profile) *stage {
	s := &stage{t: t}
	s.machine = sim.New(sim.Config{Profile: p, Report: func(f finding.Finding) { s.findings = append(s.findings, f) }})
	s.API = ur.Validated(s.machine)
	s.adapter = got(s.AdapterGet())[0]
	s.platform = got(s.PlatformGet(s.adapter))[0]
	s.devices = got(s.DeviceGet(s.platform, ur.DeviceTypeAll))
	s.device = s.devices[0]
	s.context = got(s.ContextCreate(s.devices, nil))
	s.queue = s.newQueue(s.device, 0)
	t.Cleanup(func() {
		s.machine.Close()
		assert.Empty(t, s.findings)
	})
	return s
}

func errorOf[T any](_ T, err error) error { return err }

func answerOf[H handles.Typed, T any](s *stage, object H, key info.Key[H, T]) T {
	s.t.Helper()
	return got(info.Get(s, object, key))
}

func (s *stage) ok(err error) {
	s.t.Helper()
	require.NoError(s.t, err)
}

// found takes the findings so far, which must be one of that kind with text in it.
func (s *stage) found(kind finding.Kind, text string) {
	s.t.Helper()
	require.Len(s.t, s.findings, 1)
	assert.Equal(s.t, kind, s.findings[0].Kind)
	assert.Contains(s.t, s.findings[0].Message, text)
	s.findings = nil
}

func (s *stage) newQueue(d ur.Device, flags ur.QueueFlags) ur.Queue {
	return got(s.QueueCreate(s.context, d, &ur.QueueProperties{Flags: flags}))
}

func (s *stage) newKernel(body kernel.Kernel) ur.Kernel {
	s.machine.Register(body)
	program := got(s.ProgramCreateWithIL(s.context, []byte("go"), nil))
	s.ok(s.ProgramBuild(s.context, program, ""))
	return got(s.KernelCreate(program, body.Info().Name))
}

func (s *stage) launch(q ur.Queue, k ur.Kernel, global ...int) {
	s.t.Helper()
	s.ok(s.EnqueueKernelLaunch(q, k, make([]int, len(global)), global, nil, nil, nil, nil))
}

// deviceInts returns device memory that holds the values.
func (s *stage) deviceInts(d ur.Device, values ...int32) ur.Ptr {
	ptr := got(s.USMDeviceAlloc(s.context, d, nil, 0, 4*len(values)))
	s.ok(s.EnqueueUSMMemcpy(s.queue, true, ptr, ur.PtrTo(values), 4*len(values), nil, nil))
	return ptr
}

func (s *stage) readInts(ptr ur.Ptr, count int) []int32 {
	s.t.Helper()
	values := make([]int32, count)
	s.ok(s.EnqueueUSMMemcpy(s.queue, true, ur.PtrTo(values), ptr, 4*count, nil, nil))
	return values
}

// newAdder returns a kernel that adds its second argument to each element of its first.
func (s *stage) newAdder(ptr ur.Ptr, amount int32) ur.Kernel {
	k := s.newKernel(kernel.New("add", func(it *kernel.Item, args struct {
		X kernel.Global[int32]
		N int32
	},
	) {
		args.X.Store(it.GlobalID(0), args.X.Load(it.GlobalID(0))+args.N)
	}))
	s.ok(s.KernelSetArgPointer(k, 0, nil, ptr))
	s.ok(s.KernelSetArgValue(k, 1, nil, ur.BytesOf(amount)))
	return k
}
