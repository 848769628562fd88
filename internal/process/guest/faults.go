package guest

import (
	"errors"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/internal/call/successor"
	"github.com/urmock/urmock/internal/call/sweep"
	"github.com/urmock/urmock/internal/process/wire"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// injectedError tells a fault's error from the same one of the simulator.
type injectedError struct{ ur.Result }

func (e *injectedError) Unwrap() error { return e.Result }

// watchVariants tells the launcher of the calls that may explain why a fault never fires.
func (p *Process) watchVariants(fault sweep.Fault) {
	for _, variant := range successor.Alternatives(fault.Function) {
		tell := sync.OnceFunc(func() {
			p.launcher.send(wire.Event{Variant: &wire.Variant{Fault: fault.String(), Called: variant.String()}})
		})
		callbacks.Trace(callbacks.Explicit(p.Mock.On.Function(variant)), urmock.Tracer{Prologue: func(*urmock.Traced) { tell() }})
	}
}

func (p *Process) inject(fault sweep.Fault) {
	p.watchVariants(fault)
	point := p.Mock.On.Function(fault.Function)
	injected := &injectedError{fault.Err}
	point.FailNth(fault.Occurrence, injected)
	callbacks.Trace(point, urmock.Tracer{Epilogue: func(call *urmock.Traced) {
		if !errors.Is(call.Err, injected) {
			return
		}
		note := finding.Note{Text: fault.String(), Stack: p.stackOf(p.host.Stack()).Frames()}
		p.launcher.send(wire.Event{Injected: &wire.Injected{Note: note, BySYCL: p.sycl.IsCalling()}})
		if fault.Err == ur.ErrDeviceLost {
			p.loseDevices(call.Params)
		} else {
			p.settle(call.Params)
		}
	}})
}

// loseDevices makes a call's DEVICE_LOST true, as the program may now free what pending
// commands would write to. If the call is about no one device, all that are in use are lost.
func (p *Process) loseDevices(call ur.Params) {
	var devices []ur.Device
	for _, queue := range p.queuesOf(call) {
		if device, err := info.Get(p.Mock.Sim, queue, info.QueueDevice); err == nil {
			devices = append(devices, device)
		}
	}
	for _, h := range ur.Handles(call) {
		if h.Kind() == handles.Device {
			devices = append(devices, ur.Device(h))
		}
	}
	if devices == nil {
		for _, o := range p.Mock.Handles.Live() {
			if o.Handle().Kind() == handles.Context {
				members, _ := info.Get(p.Mock.Sim, ur.Context(o.Handle()), info.ContextDevices) // Another thread may just have released it.
				devices = append(devices, members...)
			}
		}
	}
	for _, device := range devices {
		_ = p.Mock.Sim.LoseDevice(device) // A bad handle has no device to lose.
	}
}

// settle runs what is ready if a call that has failed was a wait. A real device would not
// have put that off, and the program has no other way to wait before it frees its memory.
func (p *Process) settle(call ur.Params) {
	if effects.Of(call.Function()).Waits {
		for _, queue := range p.queuesOf(call) {
			_ = p.Mock.Sim.QueueFlush(queue) // It fails only if there is nothing to run.
		}
	}
}

// queuesOn returns the live queues of a device.
func (p *Process) queuesOn(device ur.Device) (queues []ur.Queue) {
	for _, o := range p.Mock.Handles.Live() {
		if o.Handle().Kind() != handles.Queue || o.RefCount() == 0 {
			continue
		}
		if on, err := info.Get(p.Mock.Sim, ur.Queue(o.Handle()), info.QueueDevice); err == nil && on == device {
			queues = append(queues, ur.Queue(o.Handle()))
		}
	}
	return queues
}

// queuesOf returns the queues that a call names, those of its events, and those of a device that
// it waits for.
func (p *Process) queuesOf(call ur.Params) (queues []ur.Queue) {
	for _, h := range ur.Handles(call) {
		switch {
		case h.Kind() == handles.Device && effects.Of(call.Function()).Waits:
			queues = append(queues, p.queuesOn(ur.Device(h))...)
		case p.Mock.Handles.Peek(h, handles.Queue) != nil:
			queues = append(queues, ur.Queue(h))
		case p.Mock.Handles.Peek(h, handles.Event) != nil:
			if queue, err := info.Get(p.Mock.Sim, ur.Event(h), info.EventCommandQueue); err == nil && queue != 0 {
				queues = append(queues, queue)
			}
		}
	}
	return queues
}
