package sim_test

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// halfProduct returns a module whose kernel "k" multiplies m×k by k×n halves. It requires a size of
// sub-group unless that is 0.
func halfProduct(m, n, k, subGroup uint32) []byte { return withMatrices(m, n, k, subGroup, false) }

// withMatrices is halfProduct, but may have a checked fill of the accumulator in place of the product.
func withMatrices(m, n, k, subGroup uint32, fills bool) []byte {
	const (
		void, u32, half, float, signature, kernel, label = 1, 2, 3, 4, 5, 6, 7
		constants, types, values                         = 100, 200, 210 // The constant x has the id constants + x.
	)
	words := []uint32{0x07230203, 0x10400, 0, 300, 0}
	add := func(op spirv.Op, operands ...uint32) {
		words = append(append(words, uint32(len(operands)+1)<<16|uint32(op)), operands...)
	}
	add(spirv.OpMemoryModel, uint32(spirv.AddressingModelPhysical64), 2)
	add(spirv.OpEntryPoint, uint32(spirv.ExecutionModelKernel), kernel, 'k')
	if subGroup != 0 {
		add(spirv.OpExecutionMode, kernel, uint32(spirv.ExecutionModeSubgroupSize), subGroup)
	}
	add(spirv.OpTypeVoid, void)
	add(spirv.OpTypeInt, u32, 32, 0)
	add(spirv.OpTypeFloat, half, 16)
	add(spirv.OpTypeFloat, float, 32)
	add(spirv.OpTypeFunction, signature, void)
	for x := range uint32(65) {
		add(spirv.OpConstant, u32, constants+x, x)
	}
	for i, matrix := range [][3]uint32{{half, m, k}, {half, k, n}, {float, m, n}} {
		use := uint32(i)
		add(spirv.OpTypeCooperativeMatrixKHR, types+use, matrix[0], constants+uint32(spirv.ScopeSubgroup), constants+matrix[1], constants+matrix[2], constants+use)
		add(spirv.OpConstantNull, types+use, values+use)
	}
	add(spirv.OpFunction, void, kernel, 0, signature)
	add(spirv.OpLabel, label)
	if fills {
		add(spirv.OpUndef, float, values+4)
		add(spirv.OpCooperativeMatrixConstructCheckedINTEL, types+2, values+3, constants, constants, constants+1, constants+1, values+4)
	} else {
		add(spirv.OpCooperativeMatrixMulAddKHR, types+2, values+3, values, values+1, values+2)
	}
	add(spirv.OpReturn)
	add(spirv.OpFunctionEnd)
	return got(binary.Append(nil, binary.LittleEndian, words))
}

func TestADeviceBuildsOnlyTheMatricesThatItHas(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		machine *profile.Profile
		module  []byte
		log     string
	}{
		{profile.Integrated(), halfProduct(8, 16, 16, 0), "kernel k needs hardware for cooperative matrices, which urmock integrated GPU lacks"},
		{profile.Default(), halfProduct(8, 8, 16, 0), "needs a multiply-add of 8×16 half by 16×8 half from float to float"},
		{profile.Default(), halfProduct(32, 16, 16, 0), "needs a multiply-add of 32×16 half"},
		{profile.Default(), halfProduct(8, 16, 16, 8), "needs cooperative matrices in sub-groups of 8 instead of [16 32]"},
		{profile.ArcA770(), halfProduct(8, 16, 16, 0), "needs a multiply-add"},
		{profile.ArcA770(), halfProduct(8, 8, 16, 16), "sub-groups of 16 instead of [8]"},
		{profile.ArcA770(), withMatrices(8, 8, 16, 0, true), "needs the checked forms of a matrix's load, store and fill"},
	} {
		r := newRig(t, urmock.WithProfile(c.machine))
		p := r.programOf(c.module)
		require.ErrorIs(t, r.ProgramBuild(r.context, p, ""), ur.ErrProgramBuildFailure, c.log)
		assert.Contains(t, r.logOf(p), c.log)
	}
}

func TestAKernelWithMatricesGetsASubGroupSizeThatSuitsThem(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		machine *profile.Profile
		module  []byte
		want    uint32
	}{
		{profile.ArcA770(), halfProduct(3, 8, 16, 0), 8},
		{profile.Max1100(), withMatrices(8, 16, 16, 0, true), 16},
		{profile.Max1100(), halfProduct(32, 64, 32, 0), 16},
		{profile.Default(), halfProduct(1, 16, 16, 32), 32},
	} {
		r := newRig(t, urmock.WithProfile(c.machine))
		p := r.programOf(c.module)
		r.ok(r.ProgramBuild(r.context, p, ""))
		k := own(r, r.KernelRelease, got(r.KernelCreate(p, "k")))
		answer := make([]byte, 4)
		got(r.KernelGetSubGroupInfo(k, r.device, ur.KernelSubGroupInfoMaxSubGroupSize, answer))
		assert.Equal(t, c.want, binary.LittleEndian.Uint32(answer))
	}
}
