package capture_test

import (
	"bytes"
	"os"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/capture"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/support/friend"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

//go:generate go run ../clc/spv -options=-cl-std=CL2.0 testdata/kernels.cl

// rig is a program on the simulator, of which one launch is captured.
type rig struct {
	*urmock.Fixture
	t       require.TestingT
	program ur.Program

	mu      sync.Mutex
	file    bytes.Buffer
	failure string
	faulty  int
	// findings are those that the simulator reported.
	findings []finding.Finding
}

// got returns the result of a call that cannot fail.
func got[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t require.TestingT, choice string, options ...urmock.Option) *rig {
	r := &rig{t: t}
	m := urmock.Open(append(options, urmock.WithListener(func(f finding.Finding) { r.findings = append(r.findings, f) }))...)
	writer := capture.NewWriter(&r.file)
	friend.Of(m.Sim).TapLaunches(capture.NewPicker(got(capture.ParseChoice(choice)), func(news capture.News) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.failure, r.faulty = r.failure+news.Failure, r.faulty+news.Faulty
		if news.Record != nil {
			r.ok(writer.Write(news.Record))
		}
	}).Tap)
	r.Fixture = urmock.FixtureOn(m)
	r.program = r.programOf("testdata/kernels.spv")
	r.ok(r.ProgramBuild(r.Context, r.program, ""))
	return r
}

func (r *rig) ok(err error) { require.NoError(r.t, err) }

func (r *rig) programOf(path string) ur.Program {
	return got(r.ProgramCreateWithIL(r.Context, got(os.ReadFile(path)), nil))
}

// fresh returns device memory that is uninitialised.
func (r *rig) fresh(size int) ur.Ptr { return got(r.USMDeviceAlloc(r.Context, r.Device, nil, 0, size)) }

func (r *rig) shared(size int) ur.Ptr {
	return got(r.USMSharedAlloc(r.Context, r.Device, nil, 0, size))
}

func (r *rig) put(to ur.Ptr, data []byte) ur.Ptr {
	r.ok(r.EnqueueUSMMemcpy(r.Queue, true, to, ur.PtrTo(data), len(data), nil, nil))
	return to
}

func (r *rig) ints(values ...int32) ur.Ptr { return r.put(r.fresh(4*len(values)), ur.Bytes(values)) }

func (r *rig) kernel(name string, args ...any) ur.Kernel {
	k := got(r.KernelCreate(r.program, name))
	for i, arg := range args {
		switch arg := arg.(type) {
		case ur.Ptr:
			r.ok(r.KernelSetArgPointer(k, uint32(i), nil, arg))
		case ur.Mem:
			r.ok(r.KernelSetArgMemObj(k, uint32(i), nil, arg))
		case ur.Sampler:
			r.ok(r.KernelSetArgSampler(k, uint32(i), nil, arg))
		case urmock.LocalMemory:
			r.ok(r.KernelSetArgLocal(k, uint32(i), int(arg), nil))
		default:
			r.ok(r.KernelSetArgValue(k, uint32(i), nil, arg.([]byte)))
		}
	}
	return k
}

func (r *rig) runRange(k ur.Kernel, offset, global, local []int) {
	r.ok(r.EnqueueKernelLaunch(r.Queue, k, offset, global, local, nil, nil, nil))
	_ = r.QueueFinish(r.Queue) // It fails if the kernel hangs.
}

func (r *rig) run(name string, items int, args ...any) {
	r.runRange(r.kernel(name, args...), nil, []int{items}, nil)
}

// replayed is a replay that has run.
type replayed struct {
	*capture.Replay
	capture.Verdict
	printed string
}

func play(r *capture.Replay) replayed {
	var printed strings.Builder
	var outcome launch.Outcome
	r.Launch.Output = r.Output(&printed)
	r.Program.Kernels()[0].Run(&r.Launch, &outcome)
	return replayed{r, r.Judge(&outcome), printed.String()}
}

func playText(text string) replayed { return play(got(capture.Read("c.sim", strings.NewReader(text)))) }

// replay runs the captured launch, which must match.
func (r *rig) replay() replayed {
	require.Empty(r.t, r.failure)
	p := playText(r.file.String())
	require.True(r.t, p.Compared)
	require.Empty(r.t, p.Differences)
	return p
}

// bytes returns the contents of a named block.
func (p replayed) bytes(name string) []byte {
	for _, b := range p.Blocks() {
		if b.Owner().Name() == name {
			data := make([]byte, b.Size())
			return got(data, b.View().Read(data))
		}
	}
	return nil
}

func ints(values ...int32) []byte { return ur.Bytes(values) }

func reports(findings []finding.Finding) (texts []string) {
	for _, f := range findings {
		texts = append(texts, f.Error())
	}
	return texts
}
