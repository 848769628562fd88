package spirv_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/compute/spirv"
	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
)

func mode(id uint32, which spirv.ExecutionMode, operands ...uint32) words {
	return op(spirv.OpExecutionMode, append(words{id, uint32(which)}, operands...)...)
}

func decorated(id uint32, kind spirv.Decoration, operands ...uint32) words {
	return op(spirv.OpDecorate, append(words{id, uint32(kind)}, operands...)...)
}

// calling returns a module whose kernel calls an import.
func calling(symbol string) words {
	return slices.Concat(linked(20, symbol, spirv.LinkageTypeImport), function(20), kernel(op(spirv.OpFunctionCall, void, 21, 20)))
}

func TestWhatIsNotModelledIsNamedInAFinding(t *testing.T) {
	t.Parallel()
	inOpenCLC := op(spirv.OpSource, 3, 102000)
	for want, module := range map[string][]words{
		"ESIMD":                     {decorated(entry, spirv.DecorationVectorComputeFunctionINTEL), mode(entry, spirv.ExecutionModeSubgroupSize, 1), kernel()},
		"FunctionRoundingModeINTEL": {decorated(entry, spirv.DecorationFunctionRoundingModeINTEL, 32, 1), kernel()},
		"FloatingPointModeALTINTEL": {mode(entry, spirv.ExecutionModeFloatingPointModeALTINTEL, 32), kernel()},
		"SPV_VENDOR_novelty":        {op(spirv.OpExtension, text("SPV_VENDOR_novelty")...), kernel(op(9999))},
		"opcode 218":                {kernel(op(218))},
		"llvm.genx.barrier":         {calling("llvm.genx.barrier")},
		"__builtin_IB_eu_id":        {calling("__builtin_IB_eu_id")},
		"__imf_novelty":             {calling("_Z13__imf_noveltyv")},
		"intel_get_eu_id":           {calling("intel_get_eu_id")},
		"amd_bfe":                   {inOpenCLC, calling("_Z7amd_bfejjj")},
		"__spirv_BuiltInNovelty": {
			linked(20, "__spirv_BuiltInNovelty", spirv.LinkageTypeImport),
			op(spirv.OpVariable, pointer, 20, uint32(spirv.StorageClassCrossWorkgroup)), kernel(op(spirv.OpLoad, u32, 21, 20)),
		},
		"integers of 128 bits": {
			op(spirv.OpEntryPoint, uint32(spirv.ExecutionModelKernel), entry, 'k'), op(spirv.OpTypeInt, 20, 128, 0),
			function(entry, op(spirv.OpFunctionParameter, 20, 21), op(spirv.OpLabel, start), op(spirv.OpReturn)),
		},
	} {
		var space memory.Space
		program, err := exec.Build(&space, client.KernelRules, nil, parse(t, module...))
		require.NoError(t, err, want)
		k, size := program.Kernel("k"), [3]uint64{1, 1, 1}
		assert.Zero(t, k.Info().SubGroupSize, "a device would refuse the launch for %s", want)
		assert.Equal(t, len(k.Info().Params) > 0, k.Info().AnyArgs, "a device would refuse the argument for %s", want)

		var out launch.Outcome
		k.Run(&launch.Launch{Dims: 1, GlobalSize: size, LocalSize: size, SubGroupSize: 8, Space: &space}, &out)
		assert.True(t, out.Failed, want)
		require.Len(t, out.Findings, 1, want)
		assert.Equal(t, finding.Unsupported, out.Findings[0].Kind)
		assert.Regexp(t, want, out.Findings[0].Message)
	}
}

func TestTheProgramsOwnMissingFunctionFailsTheBuild(t *testing.T) {
	t.Parallel()
	for language, source := range map[string]words{"no language": nil, "SYCL": op(spirv.OpSource, 4, 100000)} {
		for _, symbol := range []string{"helper", "_Z6helperi", "_ZN2ns6helperEi"} {
			_, err := exec.Build(new(memory.Space), client.KernelRules, nil, parse(t, source, calling(symbol)))
			assert.ErrorIs(t, err, spirv.ErrUnresolved, "%s in %s", symbol, language)
		}
	}
}

// withInitializer returns a kernel that stores a variable, which starts as 1 and to which an
// initializer adds 1.
func withInitializer() *builder {
	var b builder
	global := b.variable(spirv.StorageClassCrossWorkgroup, u32, one)
	b.do(spirv.OpStore, global, b.emit(spirv.OpIAdd, u32, b.emit(spirv.OpLoad, u32, global), one))
	constructor := b.id()
	b.code, b.body = slices.Concat(
		op(spirv.OpEntryPoint, uint32(spirv.ExecutionModelKernel), constructor, 'c'), mode(constructor, spirv.ExecutionModeInitializer),
		function(constructor, op(spirv.OpLabel, b.id()), b.body, op(spirv.OpReturn)),
	), nil
	b.do(spirv.OpStore, data, b.emit(spirv.OpLoad, u32, global))
	return &b
}

func TestAnInitializerRunsFirst(t *testing.T) {
	t.Parallel()
	b := withInitializer()
	result, err := b.run()
	require.NoError(t, err)
	assert.Equal(t, uint64(2), result[0])
}

func TestDenormFlushToZeroAppliesToEachWidthThatItNames(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		flushed []uint32
		want    [3]uint64 // twice the least denormal of a half, a float and a double
	}{
		{nil, [3]uint64{2, 2, 2}},
		{[]uint32{32}, [3]uint64{2, 0, 2}},
		{[]uint32{16, 64}, [3]uint64{0, 2, 0}},
	} {
		var b builder
		for _, bits := range c.flushed {
			b.declarations = append(b.declarations, mode(entry, spirv.ExecutionModeDenormFlushToZero, bits)...)
		}
		for i, bits := range []uint32{16, 32, 64} {
			float := b.typ(spirv.OpTypeFloat, bits)
			least := b.global(spirv.OpConstant, float, words{1, 0}[:(bits+31)/32]...)
			word := b.emit(spirv.OpPtrAccessChain, pointer, data, b.global(spirv.OpConstant, u32, uint32(2*i)))
			b.do(spirv.OpStore, b.emit(spirv.OpBitcast, b.pointerTo(spirv.StorageClassCrossWorkgroup, float), word), b.emit(spirv.OpFAdd, float, least, least))
		}
		result, err := b.run()
		require.NoError(t, err)
		assert.Equal(t, c.want[:], result[:3], c.flushed)
	}
}
