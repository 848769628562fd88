package runtimes

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/itt"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// Process is what the hooks need to know of the native process that they are in.
type Process interface {
	// Stack returns the stack of the call in progress.
	Stack() Stack
	// Getenv returns a variable of the process's environment.
	Getenv(name string) string
	// Hint gives the user the reason for an error, in case the program fails of it.
	Hint(reason string)
	// OwnModules returns the paths of the program and its libraries, without the system's and the runtime's.
	OwnModules() []string
	// SetUnbuilt replaces the calls that are to be explained if the program fails.
	SetUnbuilt(calls []Unbuilt)
}

// Stack is a native call stack.
type Stack interface {
	// Frames returns the program's own frames, innermost first.
	Frames() []finding.Frame
	// All returns the frames of the runtimes and the system too.
	All() []finding.Frame
	// HasSYCL reports whether [IsSYCL] holds for any frame, the program's or not.
	HasSYCL() bool
	// Caller is the same for stacks that have the same frames of the program's own.
	Caller() string
}

// SYCL adapts a mock to the SYCL runtime of DPC++. It changes only the calls that the
// runtime makes, so a program may use UR, OpenCL or Level Zero beside it.
type SYCL struct {
	mock       *urmock.Mock
	process    Process
	subBuffers *subBuffers
	// refused has the handles that commands named when the runtime failed to enqueue them.
	refused sync.Map
	// submitters has the [Stack.Caller] of each call of the program's that led to a command.
	submitters sync.Map
	// hasListed is set once the runtime has asked for devices.
	hasListed atomic.Bool

	mu          sync.Mutex
	annotations map[string]int
}

// AdaptToSYCL adds the hooks that the SYCL runtime needs to a mock that has had no call yet.
// Each step serves one habit that DPC++ 2025.1 to 2025.3 share, so this is where releases may differ.
func AdaptToSYCL(mock *urmock.Mock, process Process) *SYCL {
	r := &SYCL{mock: mock, process: process}
	r.adjustAnswers()
	r.watchSubBuffers()
	r.watchRefusals()
	r.watchListings()
	r.pinUnreleased()
	r.watchCopies()
	r.watchFrees()
	r.admitEmptyNodes()
	// A SYCL kernel may follow any pointer, whatever an adapter declares to its driver.
	skipForRuntime(r, &mock.On.KernelSetIndirectAccessExt)
	r.hintAtTargets()
	r.watchUnbuilt()
	r.countAnnotations()
	return r
}

// IsCalling reports whether the SYCL runtime made the call in progress.
func (r *SYCL) IsCalling() bool { return r.process.Stack().HasSYCL() }

// MigratesBuffers is as in [client.Caller]. Of the known runtimes, only SYCL's does.
func (r *SYCL) MigratesBuffers() bool { return r.IsCalling() }

// BindsUSMToContext is as in [client.Caller]. SYCL says so of its copies and fills.
func (r *SYCL) BindsUSMToContext() bool { return r.IsCalling() }

// CommandTime is as in [client.Caller]. The SYCL runtime takes as long as crossing into the library does.
func (r *SYCL) CommandTime() time.Duration {
	const crossing = 2 * time.Microsecond
	if r.hasListed.Load() {
		return 2 * crossing
	}
	return crossing
}

// adjustAnswers gets any vendor's machine accepted by the SYCL runtime, which hides two
// OpenCL platforms by name and offers SPIR-V to two backends only. Other callers get
// the profile's answers as they are.
func (r *SYCL) adjustAnswers() {
	adjust(&r.mock.On.PlatformGetInfo, func(call *ur.PlatformGetInfoParams) error {
		switch call.PropName {
		case ur.PlatformInfoName:
			r.unban(call.PropValue)
		case ur.PlatformInfoBackend:
			r.claimSPIRV(call.PropValue)
		}
		return nil
	})
	// The runtime numbers devices within an adapter, so backends that look the same to it need one.
	share := sync.OnceFunc(func() { friend.Of(r.mock.Sim).ShareAdapters(withSPIRV) })
	r.mock.On.AdapterGet.Around(func(_ *ur.AdapterGetParams, next func() error) error {
		if r.IsCalling() {
			share()
		}
		return next()
	})
	adjust(&r.mock.On.AdapterGetInfo, func(call *ur.AdapterGetInfoParams) error {
		if call.PropName == ur.AdapterInfoBackend {
			r.claimSPIRV(call.PropValue)
		}
		return nil
	})
	// The runtime gives urEnqueueUSMFill2D its pitch and width in elements, where UR
	// counts bytes. Told that there is no such fill, as real adapters tell it, it uses a kernel.
	adjust(&r.mock.On.ContextGetInfo, func(call *ur.ContextGetInfoParams) error {
		if call.PropName == ur.ContextInfoUSMFill2DSupport && r.IsCalling() {
			return info.ContextUSMFill2DSupport.Reply(call, false)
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

// skipForRuntime keeps a call that only turns on a check from the machine, if the runtime made it.
func skipForRuntime[P any](r *SYCL, point callbacks.Hookable[P]) {
	point.Replace(func(P) error {
		if r.IsCalling() {
			return nil
		}
		return callbacks.ErrPass
	})
}

func (r *SYCL) unban(name []byte) {
	for _, banned := range []string{"NVIDIA CUDA", "AMD Accelerated Parallel Processing"} {
		if at := bytes.Index(name, []byte(banned)); at >= 0 && r.IsCalling() {
			name[at+bytes.IndexByte(name[at:], ' ')] = '-'
		}
	}
}

func (r *SYCL) claimSPIRV(backend []byte) {
	if len(backend) < 4 {
		return // The call asked for the size.
	}
	own := ur.Backend(binary.NativeEndian.Uint32(backend))
	if own != withSPIRV(own) && r.IsCalling() {
		binary.NativeEndian.PutUint32(backend, uint32(withSPIRV(own)))
	}
}

// withSPIRV returns the backend that the runtime is shown in the place of another.
func withSPIRV(own ur.Backend) ur.Backend {
	if own == ur.BackendLevelZero {
		return own
	}
	return ur.BackendOpenCL
}

// hintAtTargets passes on why a program's images were refused, which the SYCL
// runtime keeps to itself. It is no finding: the runtime may go on to offer others.
func (r *SYCL) hintAtTargets() {
	var once sync.Once
	callbacks.Trace(r.mock.On.Function(ur.FunctionDeviceSelectBinary), urmock.Tracer{Epilogue: func(call *urmock.Traced) {
		if reason := friend.Of(r.mock.Sim).TakeReason(ur.FunctionDeviceSelectBinary, call.Err); reason != "" && errors.Is(call.Err, ur.ErrInvalidBinary) {
			once.Do(func() { r.process.Hint(reason) })
		}
	}})
}

// countAnnotations subscribes to ITT under the variable that makes the SYCL runtime
// switch annotations on.
func (r *SYCL) countAnnotations() {
	if r.process.Getenv("INTEL_ENABLE_OFFLOAD_ANNOTATIONS") == "" {
		return
	}
	r.annotations = map[string]int{}
	r.mock.Sim.SubscribeITT(func(e itt.Event) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.annotations[string(e.Kind)]++
	})
}

// Annotations returns the number of ITT events of each kind so far, or nil if they are off.
func (r *SYCL) Annotations() map[string]int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return maps.Clone(r.annotations)
}
