package spirv_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/compute/spirvtest"
)

func TestACallThroughAPointerReachesWhatOtherModulesOffer(t *testing.T) {
	t.Parallel()
	const target, codePointer, address, plain = 20, 21, 22, 23
	pointerToTarget := slices.Concat(
		op(spirv.OpTypePointer, codePointer, uint32(spirv.StorageClassCodeSectionINTEL), signature),
		op(spirv.OpConstantFunctionPointerINTEL, codePointer, address, target),
	)
	callThrough := op(spirv.OpFunctionPointerCallINTEL, void, 30, address)
	library := parse(t,
		linked(target, "target", spirv.LinkageTypeExport), linked(plain, "plain", spirv.LinkageTypeExport), pointerToTarget,
		function(target, op(spirv.OpLabel, 40), callThrough, op(spirv.OpReturn)),
		function(plain, op(spirv.OpLabel, 41), op(spirv.OpReturn)),
	)
	caller := parse(t, linked(target, "target", spirv.LinkageTypeImport), pointerToTarget, function(target), kernel(callThrough))
	module, err := spirv.Link(caller, library)
	require.NoError(t, err)

	call := module.Kernel("k").Function.Blocks[0].Instructions[0]
	require.Len(t, call.Callees(), 1, "no pointer leads to the other function")
	callee := call.Callees()[0]
	assert.Equal(t, "target", callee.Name)
	cycles := module.Kernel("k").Cycles()
	assert.Equal(t, map[*spirv.Function]int{callee: cycles[callee]}, cycles, "it may call itself")

	alone, ok := library.FunctionAddress("target")
	assert.True(t, ok)
	assert.Equal(t, alone, call.AddressOf(callee), "linking keeps the address")
	_, ok = library.FunctionAddress("plain")
	assert.False(t, ok)
	assert.Equal(t, 1, spirvtest.VerifyModule(t, module))
}
