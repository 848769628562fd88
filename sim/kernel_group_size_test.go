package sim_test

import (
	"encoding/binary"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// withMaxGroup returns a module of one kernel, with a limit that OpenCL C cannot spell.
func withMaxGroup(module []byte, x, y, z uint32) []byte {
	const header = 5 * 4
	word := func(at int) uint32 { return binary.LittleEndian.Uint32(module[at:]) }
	end := func(at int) int { return at + 4*int(word(at)>>16) }
	at := header
	for spirv.Op(word(at)&0xffff) != spirv.OpEntryPoint {
		at = end(at)
	}
	mode := []uint32{6<<16 | uint32(spirv.OpExecutionMode), word(at + 8), uint32(spirv.ExecutionModeMaxWorkgroupSizeINTEL), x, y, z}
	return slices.Insert(module, end(at), ur.Bytes(mode)...)
}

func TestAKernelMayLimitItsWorkGroups(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	parts := []ur.Program{r.programOf(withMaxGroup(got(os.ReadFile("testdata/scale.spv")), 4, 2, 1)), r.programOf(got(os.ReadFile("testdata/offset.spv")))}
	for _, part := range parts {
		r.ok(r.ProgramCompile(r.context, part, ""))
	}
	k := r.kernelIn(own(r, r.ProgramRelease, got(r.ProgramLink(r.context, parts, ""))), "scale", r.bufferOf(make([]byte, 64)))

	assert.Equal(t, [3]int{4, 2, 1}, got(info.Get(r, k, info.KernelGroupCompileMaxWorkGroupSize.For(r.device))))
	assert.Equal(t, 8, got(info.Get(r, k, info.KernelGroupCompileMaxLinearWorkGroupSize.For(r.device))))
	assert.Equal(t, 8, got(info.Get(r, k, info.KernelGroupWorkGroupSize.For(r.device))))
	assert.Equal(t, []int{4}, got(r.KernelGetSuggestedLocalWorkSize(k, r.queue, []int{0}, []int{16})))
	r.refused(r.EnqueueKernelLaunch(r.queue, k, nil, []int{16}, []int{8}, nil, nil, nil), ur.ErrInvalidWorkGroupSize, "the kernel allows up to 4")
}

func TestAQueueCanBeMadeWithEachPropertyThatTheDeviceLists(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	listed := got(info.Get(r, r.device, info.DeviceQueueOnHostProperties))
	assert.NotZero(t, listed&ur.QueueFlagPriorityHigh)
	for flag := ur.QueueFlags(1); flag <= listed; flag <<= 1 {
		assert.Equal(t, flag&listed, got(info.Get(r, r.newQueue(flag&listed), info.QueueFlags)))
	}
}
