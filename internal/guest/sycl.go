package guest

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/memory"
	"github.com/urmock/urmock/internal/wire"
	"github.com/urmock/urmock/itt"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// suitSYCL gets any vendor's machine accepted by the SYCL runtime, which hides two
// OpenCL platforms by name and offers SPIR-V to two backends only. Other callers get
// the profile's answers as they are.
func (p *Process) suitSYCL() {
	adjust(&p.Mock.On.PlatformGetInfo, func(call *ur.PlatformGetInfoParams) error {
		switch call.PropName {
		case ur.PlatformInfoName:
			p.unban(call.PropValue)
		case ur.PlatformInfoBackend:
			p.claimSPIRV(call.PropValue)
		}
		return nil
	})
	adjust(&p.Mock.On.AdapterGetInfo, func(call *ur.AdapterGetInfoParams) error {
		if call.PropName == ur.AdapterInfoBackend {
			p.claimSPIRV(call.PropValue)
		}
		return nil
	})
	// The runtime gives urEnqueueUSMFill2D its pitch and width in elements, where UR
	// counts bytes. Told that there is no such fill, as real adapters tell it, it uses a kernel.
	adjust(&p.Mock.On.ContextGetInfo, func(call *ur.ContextGetInfoParams) error {
		if call.PropName == ur.ContextInfoUSMFill2DSupport && p.calledBySYCL() {
			return info.ContextUSMFill2DSupport.Reply(call, false)
		}
		return nil
	})
	p.watchSubBuffers()
	p.watchRefusals()
	// The runtime keeps a reference to each sub-device that no program can release.
	p.Mock.On.DevicePartition.After(func(call *ur.DevicePartitionParams) error {
		if p.calledBySYCL() {
			for _, device := range call.SubDevices {
				p.Mock.Handles.Find(handles.Handle(device)).Pin()
			}
		}
		return nil
	})
	// Nor does it release the event of an async_malloc, which the program never sees.
	p.Mock.On.EnqueueUSMDeviceAllocExp.After(func(call *ur.EnqueueUSMDeviceAllocExpParams) error {
		if call.Event != nil && p.calledBySYCL() {
			if event := p.Mock.Handles.Find(handles.Handle(*call.Event)); event != nil {
				event.Pin()
			}
		}
		return nil
	})
}

// adjust changes what the machine has answered. Unlike an after hook, it lies between the
// machine and the hooks of a test or scenario, whose own answers therefore stand.
func adjust[P any](point callbacks.Hookable[P], change func(P) error) {
	point.Around(func(call P, next func() error) error {
		if err := next(); err != nil {
			return err
		}
		return change(call)
	})
}

func (p *Process) unban(name []byte) {
	for _, banned := range []string{"NVIDIA CUDA", "AMD Accelerated Parallel Processing"} {
		if at := bytes.Index(name, []byte(banned)); at >= 0 && p.calledBySYCL() {
			name[at+bytes.IndexByte(name[at:], ' ')] = '-'
		}
	}
}

func (p *Process) claimSPIRV(backend []byte) {
	if len(backend) < 4 {
		return // The call asked for the size.
	}
	own := ur.Backend(binary.NativeEndian.Uint32(backend))
	if own != ur.BackendLevelZero && own != ur.BackendOpenCL && p.calledBySYCL() {
		binary.NativeEndian.PutUint32(backend, uint32(ur.BackendOpenCL))
	}
}

func (p *Process) calledBySYCL() bool { return p.stackOf(p.host.Stack()).hasSYCL() }

// hintAtTargets passes on why a program's images were refused, which the SYCL
// runtime keeps to itself. It is no finding: the runtime may go on to offer others.
func (p *Process) hintAtTargets() {
	var once sync.Once
	callbacks.Trace(p.Mock.On.Function(ur.FunctionDeviceSelectBinary), urmock.Tracer{Epilogue: func(call *urmock.Traced) {
		if reason := p.Mock.Sim.TakeReason(ur.FunctionDeviceSelectBinary, call.Err); reason != "" && errors.Is(call.Err, ur.ErrInvalidBinary) {
			once.Do(func() { p.launcher.send(wire.Event{Hint: reason}) })
		}
	}})
}

// countAnnotations subscribes to ITT under the variable that makes the SYCL runtime
// switch annotations on.
func (p *Process) countAnnotations() {
	if p.host.Getenv("INTEL_ENABLE_OFFLOAD_ANNOTATIONS") == "" {
		return
	}
	p.annotations = map[string]int{}
	p.Mock.Sim.SubscribeITT(func(e itt.Event) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.annotations[string(e.Kind)]++
	})
}

// watchUSM keeps the stack of the first copy to each device allocation, and those of frees.
func (p *Process) watchUSM() {
	p.Mock.On.EnqueueUSMMemcpy.Before(func(call *ur.EnqueueUSMMemcpyParams) error {
		if memory.IsDeviceAddress(call.Dst.Addr()) {
			allocation := p.Mock.Sim.Allocation(call.Dst)
			if _, known := p.firstCopies.Load(allocation); !known {
				p.firstCopies.Store(allocation, p.stackOf(p.host.Stack()))
			}
		}
		return nil
	})
	p.Mock.On.USMFree.Before(func(call *ur.USMFreeParams) error {
		allocation := p.Mock.Sim.Allocation(call.Mem)
		p.firstCopies.Delete(allocation)
		p.noteFree(allocation)
		return nil
	})
}

// isSYCLsOwn reports whether an object is USM that the SYCL runtime allocated for
// itself, as it does behind a device_global. That lives as long as its context, and the
// program cannot free it. The sign is that one call of the program's made and filled it.
func (p *Process) isSYCLsOwn(o *handles.Object) bool {
	stored, _ := p.firstCopies.Load(o.Handle())
	copied, ok := stored.(*stack)
	made, _ := o.Sites()
	return ok && copied.hasSYCL() && slices.Equal(made.Frames(), copied.Frames())
}
