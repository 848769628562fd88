package capture_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/capture"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

// node and list are those of testdata/kernels.cl.
func node(value uint64, next ur.Ptr) []byte { return ur.Bytes([]uint64{value, next.Addr()}) }
func list(scale uint64, head ur.Ptr) []byte { return node(scale, head) }

func TestAReplayGivesTheLaunchsResult(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		choice  string
		program func(*rig)
		block   string
		want    []byte
	}{
		"the launch of that number": {"add:2", func(r *rig) {
			data := r.ints(1, 2)
			for amount := range int32(3) {
				r.run("add", 2, data, ints(10<<amount))
				r.run("copy", 1, data, data)
			}
		}, "usm#1", ints(31, 32)},
		"pointers in a struct and in device and shared memory": {"sum", func(r *rig) {
			out, last := r.fresh(4), r.put(r.fresh(64).Add(32), node(4, ur.Ptr{}))
			r.run("sum", 1, out, list(3, r.put(r.fresh(16), node(1, r.put(r.shared(16), node(2, last))))))
		}, "usm#1", ints(21)},
		"a pointer that no search can see": {"hidden", func(r *rig) {
			r.run("hidden", 1, ur.BytesOf(^r.ints(41).Addr()))
		}, "usm#1", ints(42)},
		"an offset and local memory": {"reverse", func(r *rig) {
			r.runRange(r.kernel("reverse", r.ints(0, 1, 2, 3, 4), urmock.LocalMemory(8)), []int{1}, []int{4}, []int{2})
		}, "usm#1", ints(0, 2, 1, 4, 3)},
		"a device global as earlier launches left it": {"count:3", func(r *rig) {
			out := r.fresh(4)
			for range 4 {
				r.run("count", 1, out)
			}
		}, "usm#1", ints(13)},
		"linked modules, each with its constants": {"scale", func(r *rig) {
			r.program = got(r.ProgramLink(r.Context, r.scaleAndOffset(func(p ur.Program) error { return r.ProgramCompile(r.Context, p, "") }), ""))
			r.ok(r.EnqueueDeviceGlobalVariableWrite(r.Queue, r.program, "bias", true, 0, ints(200), nil, nil))
			r.run("scale", 2, r.ints(1, 2))
		}, "usm#1", ints(213, 216)},
		"a dynamic link and a kernel's own constant": {"scale", func(r *rig) {
			parts := r.scaleAndOffset(func(p ur.Program) error {
				return r.ProgramBuildWithFlagsExp(p, []ur.Device{r.Device}, ur.ProgramFlagAllowUnresolvedSymbols, "")
			})
			r.ok(r.ProgramDynamicLinkExp(r.Context, parts))
			r.program = parts[0]
			k := r.kernel("scale", r.ints(1))
			r.ok(r.KernelSetSpecializationConstants(k, []ur.SpecializationConstantInfo{{ID: 7, Value: ints(5)}}))
			r.runRange(k, nil, []int{1}, nil)
		}, "usm#1", ints(110)},
		"an image and a sampler": {"sample", sampleAnImage, "usm#1", ur.Bytes([]float32{5, 5, 7, 5})},
		"two buffers over one array of the host": {"copy", func(r *rig) {
			array := []int32{1, 2, 3}
			over := func(part []int32) ur.Mem {
				return got(r.MemBufferCreate(r.Context, ur.MemFlagUseHostPointer, 4*len(part), &ur.BufferProperties{Host: ur.PtrTo(part)}))
			}
			whole := over(array)
			r.run("copy", 1, over(array[2:]), whole)
		}, "mem#1", ints(1, 2, 1)},
		"virtual memory": {"add", func(r *rig) {
			r.run("add", 2, r.virtual(2<<20), ints(1))
		}, "physical-mem#1", append(ints(7, 7), slices.Repeat(ints(6), 1<<19-2)...)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, c.choice)
			c.program(r)
			p := r.replay()
			assert.Empty(t, reports(p.Findings))
			assert.True(t, bytes.Equal(c.want, p.bytes(c.block)), "%.64x", p.bytes(c.block))
		})
	}
}

func sampleAnImage(r *rig) {
	image := got(r.MemImageCreate(r.Context, ur.MemFlagAllocCopyHostPointer,
		&ur.ImageFormat{ChannelOrder: ur.ImageChannelOrderR, ChannelType: ur.ImageChannelTypeFloat},
		&ur.ImageDesc{Type: ur.MemTypeImage2D, Width: 2, Height: 1}, ur.PtrTo([]float32{5, 7})))
	sampler := got(r.SamplerCreate(r.Context, &ur.SamplerDesc{NormalizedCoords: true, AddressingMode: ur.SamplerAddressingModeRepeat}))
	r.run("sample", 4, r.fresh(16), image, sampler)
}

// virtual returns mapped memory in the middle of a reserved range. Its ints are 6.
func (r *rig) virtual(size int) ur.Ptr {
	start := got(r.VirtualMemReserve(r.Context, ur.Ptr{}, 3*size)).Add(size)
	r.ok(r.VirtualMemMap(r.Context, start, size, got(r.PhysicalMemCreate(r.Context, r.Device, size, nil)), 0, ur.VirtualMemAccessFlagReadWrite))
	r.ok(r.EnqueueUSMFill(r.Queue, start, ints(6), size, nil, nil))
	return start
}

// scaleAndOffset returns programs that, once linked, have a kernel that turns x into 3x + 10 + bias.
func (r *rig) scaleAndOffset(build func(ur.Program) error) []ur.Program {
	parts := []ur.Program{r.programOf("../../../sim/testdata/scale.spv"), r.programOf("../../../sim/testdata/offset.spv")}
	for i, value := range []int32{3, 10} {
		r.ok(r.ProgramSetSpecializationConstants(parts[i], []ur.SpecializationConstantInfo{{ID: 7, Value: ints(value)}}))
		r.ok(build(parts[i]))
	}
	return parts
}

var ordinaryMemory = make([]int32, 1)

func TestAReplayHasTheLaunchsFindings(t *testing.T) {
	t.Parallel()
	for message, c := range map[string]struct {
		choice  string
		program func(*rig)
	}{
		"at offset 8 of mem#2, which has 8 bytes": {"add", func(r *rig) {
			whole := got(r.MemBufferCreate(r.Context, ur.MemFlagAllocCopyHostPointer, 1024, &ur.BufferProperties{Host: ur.PtrTo(make([]byte, 1024))}))
			r.run("add", 3, got(r.MemBufferPartition(whole, 0, ur.BufferCreateTypeRegion, &ur.BufferRegion{Origin: 512, Size: 8})), ints(1))
		}},
		"an uninitialised value from usm#1 decides a branch": {"branch", func(r *rig) {
			source, copied := r.fresh(4), r.ints(1, 2, 3)
			r.ok(r.EnqueueUSMMemcpy(r.Queue, true, copied.Add(4), source, 4, nil, nil))
			r.run("branch", 3, r.fresh(12), copied)
		}},
		"an uninitialised value from usm#2 decides a branch": {"branch", func(r *rig) {
			r.run("branch", 3, r.fresh(12), r.put(r.shared(12), ints(1, 2)))
		}},
		"of usm#1, which has been freed": {"sum", func(r *rig) {
			freed := r.put(r.fresh(16), node(1, ur.Ptr{}))
			r.ok(r.USMFree(r.Context, freed))
			r.run("sum", 1, r.fresh(4), list(1, r.put(r.fresh(16), node(1, freed))))
		}},
		"of usm#2, which has been freed": {"sum", func(r *rig) {
			out, freed := r.fresh(4), r.shared(16)
			r.ok(r.USMFree(r.Context, freed))
			r.run("sum", 1, out, list(1, freed))
		}},
		"in device memory that was freed long ago": {"sum", func(r *rig) {
			out, freed := r.fresh(4), r.fresh(16)
			r.ok(r.USMFree(r.Context, freed))
			for range 1024 {
				r.ok(r.USMFree(r.Context, r.fresh(1)))
			}
			r.run("sum", 1, out, list(1, freed))
		}},
		"in ordinary host memory": {"sum", func(r *rig) { r.run("sum", 1, r.fresh(4), list(1, ur.PtrTo(ordinaryMemory))) }},
		"of block 1 of usm#1, which has 8 bytes": {"add", func(r *rig) {
			slab := r.fresh(64)
			r.ok(r.USMMarkAllocatedExt(slab, 8))
			r.run("add", 3, r.put(slab, ints(1, 2)), ints(1))
		}},
		"the device has no atomic access": {"tickets", func(r *rig) {
			r.run("tickets", 1, r.put(got(r.USMHostAlloc(r.Context, nil, 0, 4)), ints(0)), r.fresh(4))
		}},
		"a division by zero": {"divide", func(r *rig) { r.run("divide", 1, r.ints(1), ints(0)) }},
		"steps":              {"spin", func(r *rig) { r.run("spin", 1, r.ints(0)) }},
	} {
		t.Run(message, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, c.choice, urmock.WithStepBudget(100_000), urmock.WithSetup(func(m *urmock.Mock) {
				urmock.Answer(m, info.DeviceUSMHostSupport, ur.DeviceUSMAccessCapabilityFlagAccess)
			}))
			c.program(r)
			p := r.replay()
			assert.Contains(t, strings.Join(reports(p.Findings), "\n"), message)
			assert.Equal(t, reports(r.findings), reports(p.Findings))
		})
	}
}

func TestAReplayHasTheDevicesChoices(t *testing.T) {
	t.Parallel()
	results := map[string]bool{}
	for seed := range uint64(4) {
		r := newRig(t, "tickets", urmock.WithSchedule(sim.Random(seed)), urmock.WithProfile(got(profile.Load("max-1100"))))
		next, out := r.ints(0), r.fresh(4*512)
		r.runRange(r.kernel("tickets", next, out), nil, []int{512}, []int{64})
		want := got(r.Sim.ReadUSM(out, 4*512))
		assert.Equal(t, want, r.replay().bytes("usm#2"))
		results[string(want)] = true
	}
	assert.Len(t, results, 4)
}

func TestFindingsThatInvolveOtherCommandsHoldWhileTheSameBytesAreTouched(t *testing.T) {
	t.Parallel()
	r := newRig(t, "add")
	data := r.ints(1, 2)
	other := got(r.QueueCreate(r.Context, r.Device, nil))
	r.ok(r.EnqueueUSMFill(other, data.Add(4), ints(0), 4, nil, nil))
	r.ok(r.QueueFlush(other))
	r.run("add", 2, data, ints(1))
	findings := r.replay().Findings
	require.Len(t, findings, 1)
	assert.Equal(t, finding.DataRace, findings[0].Kind)
	assert.Equal(t, r.findings[0].Message, findings[0].Message)

	fewer := playText(replace(t, r.file.String(), `"globalSize":[2,1,1],"localSize":[2,1,1]`, `"globalSize":[1,1,1],"localSize":[1,1,1]`))
	assert.Empty(t, fewer.Findings)
	assert.Contains(t, strings.Join(fewer.Differences, "\n"), "may no longer hold")
}

func replace(t *testing.T, text, old, replacement string) string {
	t.Helper()
	require.Contains(t, text, old)
	return strings.Replace(text, old, replacement, 1)
}

func TestAReplaySaysHowItDiffers(t *testing.T) {
	t.Parallel()
	r := newRig(t, "divide")
	r.run("divide", 1, r.ints(12), ints(3))
	assert.Equal(t, []string{`it wrote other bytes to "usm#1"`}, playText(replace(t, r.file.String(), "03000000", "04000000")).Differences)
	assert.Contains(t, strings.Join(playText(replace(t, r.file.String(), "03000000", "00000000")).Differences, "\n"), "this finding is new")

	r = newRig(t, "divide")
	r.run("divide", 1, r.ints(12), ints(0))
	assert.Contains(t, strings.Join(playText(replace(t, r.file.String(), `"00000000"`, `"01000000"`)).Differences, "\n"), "this finding is gone")

	r = newRig(t, "say")
	data := r.ints(5, 6)
	r.run("say", 1, data)
	assert.Equal(t, "it is 5\n", r.replay().printed)
	moved := replace(t, r.file.String(), fmt.Sprintf(`"pointer","address":"%#x"`, data.Addr()), fmt.Sprintf(`"pointer","address":"%#x"`, data.Addr()+4))
	assert.Equal(t, []string{"it printed other text"}, playText(moved).Differences)
}

// writerFunc runs in the middle of a kernel that prints.
type writerFunc func()

func (f writerFunc) Write(text []byte) (int, error) {
	f()
	return len(text), nil
}

func TestTheFileCanBeReplayedBeforeTheLaunchEnds(t *testing.T) {
	t.Parallel()
	var r *rig
	var soFar string
	r = newRig(t, "say", urmock.WithOutput(writerFunc(func() { soFar = r.file.String() })))
	r.run("say", 1, r.ints(5))
	p := playText(soFar)
	assert.False(t, p.Compared)
	assert.Equal(t, "it is 5\n", p.printed)
}

func TestWhatCannotBeCapturedSaysWhy(t *testing.T) {
	t.Parallel()
	r := newRig(t, "say", urmock.WithSkip(func(string) bool { return true }))
	r.run("say", 1, r.ints(5))
	assert.Contains(t, r.failure, "skipped")

	var shared ur.Ptr
	r = newRig(t, "say", urmock.WithOutput(writerFunc(func() {
		whole, offset, _ := shared.Host()
		whole[offset]++
	})))
	shared = r.put(r.shared(4), ints(5))
	r.run("say", 1, shared)
	assert.Contains(t, r.failure, "the host wrote to usm#1 while the kernel was using it")

	r = newRig(t, "say", urmock.WithSetup(func(m *urmock.Mock) {
		urmock.Answer(m, info.DeviceUSMSystemSharedSupport, ur.DeviceUSMAccessCapabilityFlagAccess)
	}))
	r.run("say", 1, ur.PtrTo([]int32{5}))
	assert.Contains(t, r.failure, "argument 0 points to ordinary host memory")
}

func TestAnotherLaunchWithAFindingIsNamed(t *testing.T) {
	t.Parallel()
	r := newRig(t, "add")
	for items := range 5 {
		r.run("add", 1+items, r.ints(1, 2), ints(1))
	}
	assert.Equal(t, 3, r.faulty)
}

func TestUnusedAndRepeatedMemoryTakesNoRoom(t *testing.T) {
	t.Parallel()
	r := newRig(t, "add")
	data := r.fresh(1 << 30)
	r.ints(1, 2, 3)
	r.ok(r.EnqueueUSMFill(r.Queue, data, ints(7), 1<<29, nil, nil))
	r.run("add", 1, data, ints(1))
	assert.Len(t, r.replay().Blocks(), 1)
	assert.Equal(t, 1, strings.Count(r.file.String(), `{"pages"`))
}

func TestAnyMixOfWrittenAndUnwrittenBytesIsRepeated(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		r := newRig(t, "branch")
		words := rapid.IntRange(1, memory.PageSize).Draw(t, "words")
		in := rapid.SampledFrom([]func(int) ur.Ptr{r.fresh, r.shared}).Draw(t, "kind")(4 * words)
		out, unset := r.fresh(4*words), r.fresh(4*words)
		r.ok(r.EnqueueUSMFill(r.Queue, out, ints(0), 4*words, nil, nil))
		for range rapid.IntRange(0, 5).Draw(t, "writes") {
			start := rapid.IntRange(0, 4*words-1).Draw(t, "start")
			size := rapid.IntRange(1, 4*words-start).Draw(t, "size")
			if value := rapid.IntRange(-1, 2).Draw(t, "value"); value < 0 {
				r.ok(r.EnqueueUSMMemcpy(r.Queue, true, in.Add(start), unset, size, nil, nil))
			} else {
				r.ok(r.EnqueueUSMFill(r.Queue, in.Add(start), []byte{byte(value)}, size, nil, nil))
			}
		}
		r.run("branch", words, out, in)
		p := r.replay()
		assert.Equal(t, got(r.Sim.ReadUSM(out, 4*words)), p.bytes("usm#2"))
		assert.Equal(t, reports(r.findings), reports(p.Findings))
	})
}

func TestChoicesAreReadAsTyped(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]capture.Choice{
		"scale":                   {Kernel: "scale", Number: 1},
		" scale : 12 ":            {Kernel: "scale", Number: 12}, //nolint:gocritic // The spaces are what is tested.
		"main::lambda(id<1>)#2":   {Kernel: "main::lambda(id<1>)#2", Number: 1},
		"main::lambda(id<1>)#2:3": {Kernel: "main::lambda(id<1>)#2", Number: 3},
	} {
		assert.Equal(t, want, got(capture.ParseChoice(text)))
	}
	for _, text := range []string{"", ":2", "scale:", "scale:0", "scale:-1", "scale:99999999999999999999"} {
		_, err := capture.ParseChoice(text)
		assert.Error(t, err, text)
	}
}
