package runtimes

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"sync"

	"github.com/urmock/urmock/callbacks"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client/cxxname"
	"github.com/urmock/urmock/internal/compute/feature"
	"github.com/urmock/urmock/internal/compute/kernelname"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// The SYCL runtime refuses a kernel that needs an aspect which the device lacks, and names neither
// the kernel nor its line. The adapter never sees that kernel. It sees only that the runtime has it
// select a binary, and then makes neither a program nor a kernel.

// Unbuilt is a call of the program's for which the runtime chose device code and has built none.
type Unbuilt struct {
	Stack []finding.Frame
	// Device is the name of the device, and Lacks is what it does not have.
	Device string
	Lacks  []feature.Feature
	// Modules are the files that the kernel may be in.
	Modules []string
}

// keptUnbuilt is how many of the latest such calls are kept.
const keptUnbuilt = 3

// unbuiltCalls tells the process of each change at once, as the runtime's exception may end the
// program before it makes another call.
type unbuiltCalls struct {
	process Process
	// listers has the innermost frame of each call of the program's that listed devices.
	listers sync.Map

	mu    sync.Mutex
	calls []Unbuilt
}

func (r *SYCL) watchUnbuilt() {
	u := &unbuiltCalls{process: r.process}
	callbacks.Trace(r.mock.On.Function(ur.FunctionDeviceGet), urmock.Tracer{Epilogue: func(*urmock.Traced) {
		if r.IsCalling() {
			u.listers.Store(r.process.Stack().Frames()[0], true)
		}
	}})
	callbacks.Trace(r.mock.On.Function(ur.FunctionDeviceSelectBinary), urmock.Tracer{Epilogue: func(call *urmock.Traced) {
		params, ok := call.Params.(*ur.DeviceSelectBinaryParams)
		if !ok || call.Err != nil || r.mock.Sim == nil || !r.IsCalling() {
			return
		}
		if device, err := r.mock.Sim.Describe(params.Device); err == nil {
			u.begin(device.String(), feature.LackedBy(device))
		}
	}})
	for _, fn := range []ur.Function{ur.FunctionProgramCreateWithIL, ur.FunctionProgramCreateWithBinary, ur.FunctionKernelCreate} {
		callbacks.Trace(r.mock.On.Function(fn), urmock.Tracer{Epilogue: func(*urmock.Traced) { u.end() }})
	}
}

func (u *unbuiltCalls) begin(device string, lacks []feature.Feature) {
	if len(lacks) == 0 {
		return
	}
	// A device selector also has a binary selected, to see whether a device can run any kernel.
	stack := u.process.Stack().Frames()
	if slices.ContainsFunc(stack, u.isLister) {
		return
	}
	call := Unbuilt{Stack: stack, Device: device, Lacks: lacks, Modules: u.process.OwnModules()}
	u.mu.Lock()
	defer u.mu.Unlock()
	calls := append(u.without(call.Stack), call)
	u.calls = calls[max(0, len(calls)-keptUnbuilt):]
	u.process.SetUnbuilt(u.calls)
}

func (u *unbuiltCalls) isLister(f finding.Frame) bool {
	_, is := u.listers.Load(f)
	return is
}

func (u *unbuiltCalls) end() {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.calls) > 0 {
		u.calls = u.without(u.process.Stack().Frames())
		u.process.SetUnbuilt(u.calls)
	}
}

// without returns a new list, which is never nil, so that an empty one can be sent.
func (u *unbuiltCalls) without(stack []finding.Frame) []Unbuilt {
	return slices.DeleteFunc(append([]Unbuilt{}, u.calls...), func(call Unbuilt) bool { return slices.Equal(call.Stack, stack) })
}

// Explain returns the kernels that the runtime may have refused, and where they need what the
// device lacks. It returns nothing if the program has none. The stack is u's, with its source lines.
func (u Unbuilt) Explain(stack []finding.Frame) []finding.Note {
	const shown = 3
	var notes []finding.Note
	for _, file := range u.Modules {
		for _, module := range ImagesIn(file) {
			for _, use := range feature.Uses(module, u.Lacks) {
				note := finding.Note{Text: use.Describe(kernelname.Short(use.Kernel), u.Device), Stack: cxxname.KernelFrames(use.Stack, use.Kernel)}
				// DPC++ makes a second kernel of the same code for a range that it rounds up.
				if !slices.ContainsFunc(notes, func(old finding.Note) bool { return old.String() == note.String() }) {
					notes = append(notes, note)
				}
			}
		}
	}
	if len(notes) == 0 {
		return nil
	}
	slices.SortStableFunc(notes, func(a, b finding.Note) int { return cmp.Compare(distance(stack, a.Stack), distance(stack, b.Stack)) })
	lead := finding.Note{Text: "the SYCL runtime built no kernel for this call, as happens if the device lacks what the kernel needs", Stack: stack}
	if len(notes) > 1 {
		lead.Text += fmt.Sprintf("; of %d candidates, the nearest come first", len(notes))
	}
	return append([]finding.Note{lead}, notes[:min(len(notes), shown)]...)
}

// distance says how far a kernel's code is from the call that may have submitted it. Nothing tells
// which kernel a call was for, but most are written inside that call, and so just below its line.
func distance(call, kernel []finding.Frame) int {
	if len(call) == 0 || len(kernel) == 0 {
		return math.MaxInt
	}
	const above = math.MaxInt / 2
	switch from, to := call[0], kernel[len(kernel)-1]; {
	case from.File == "" || path.Base(from.File) != path.Base(to.File):
		return math.MaxInt
	case to.Line < from.Line:
		return above + from.Line - to.Line
	default:
		return to.Line - from.Line
	}
}
