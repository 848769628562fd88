package spirv_test

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/compute/spirv"
)

const crossWorkgroup = uint32(spirv.StorageClassCrossWorkgroup)

func fixture(t testing.TB) []byte {
	data, err := os.ReadFile("testdata/shapes.spv")
	require.NoError(t, err)
	return data
}

func TestReadsWhatClangEmitsInEitherByteOrder(t *testing.T) {
	t.Parallel()
	swapped := fixture(t)
	for word := range slices.Chunk(swapped, 4) {
		slices.Reverse(word)
	}
	for _, data := range [][]byte{fixture(t), swapped} {
		m, err := spirv.Parse(data)
		require.NoError(t, err)
		k := m.Kernel("shapes")
		assert.Equal(t, [3]int{4, 2, 1}, k.LocalSize)
		assert.Equal(t, []string{"Padded*", "Packed*", "Node*", "long*"}, k.ArgTypes)
		assert.Equal(t, "packed", k.ParamName(1))

		params := k.Function.Params
		padded, packed, node := params[0].Type.Elem, params[1].Type.Elem, params[2].Type.Elem
		assert.Equal(t, []int{48, 16, 16, 32}, []int{padded.Size, padded.Align, padded.At(1).Offset, padded.At(2).Offset})
		assert.Equal(t, []int{9, 1, 1}, []int{packed.Size, packed.Align, packed.At(1).Offset})
		assert.Same(t, node, node.At(0).Type.Elem)

		choice := find(t, k, spirv.OpSwitch)
		assert.Equal(t, []uint64{1<<64 - 1, 1 << 40}, []uint64{choice.Case(0), choice.Case(1)})
		_, align := find(t, k, spirv.OpStore).Access(0)
		assert.Equal(t, 8, align)
		assert.Equal(t, []finding.Frame{
			{Function: "put", File: "shapes.cl", Line: 11}, {Function: "shapes", File: "shapes.cl", Line: 21},
		}, find(t, k, spirv.OpStore).Frames())

		require.Len(t, m.Globals, 2)
		assert.Equal(t, []string{"table", "scratch"}, []string{m.Globals[0].Name(), m.Globals[1].Name()})
		assert.EqualValues(t, 0xfffe, constant(t, m.Globals[0].Args[0].Args[1]))

		_, err = m.Kernel("unresolved").Reach(nil)
		assert.EqualError(t, err, "function missing is imported, but no module defines it")
		_, err = m.Kernel("unresolved").Reach(func(f *spirv.Function) bool { return f.Name == "missing" })
		assert.NoError(t, err)
	}
}

func TestNonSemanticSourceLines(t *testing.T) {
	t.Parallel()
	const set, path, name, seven, source, scope, site = 20, 21, 22, 23, 24, 25, 26
	debug := func(id, instruction uint32, operands ...uint32) words {
		return op(spirv.OpExtInst, append(words{void, id, set, instruction}, operands...)...)
	}
	for version, inlinedAt := range map[string]words{"100": {seven, scope}, "200": {seven, one, scope}} {
		m := parse(t,
			named(spirv.OpExtInstImport, set, "NonSemantic.Shader.DebugInfo."+version),
			named(spirv.OpString, path, "a.cpp"), named(spirv.OpString, name, "_ZN2ns1fEv"), op(spirv.OpConstant, u32, seven, 7),
			debug(source, 35, path), debug(scope, 20, name, void, source), debug(site, 25, inlinedAt...),
			kernel(debug(30, 23, scope, site), debug(31, 103, source, one, one, one, one), op(spirv.OpIAdd, u32, 32, one, one)),
		)
		assert.Equal(t, []finding.Frame{{Function: "ns::f", File: "a.cpp", Line: 1}, {Function: "ns::f", File: "a.cpp", Line: 7}},
			find(t, m.Kernel("k"), spirv.OpIAdd).Frames())
	}
}

func TestDemangle(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "main::Saxpy", spirv.Demangle("_ZTSZ4mainE5Saxpy"))
	assert.Equal(t, "_Z9", spirv.Demangle("_Z9"))
}

func TestBlocksAreOrderedAndPhisFollowThem(t *testing.T) {
	t.Parallel()
	const two, dead, left, right, join = 20, 21, 22, 23, 24
	m := parse(t, op(spirv.OpConstant, u32, two, 2), kernel(
		op(spirv.OpBranchConditional, yes, left, right),
		op(spirv.OpLabel, join), op(spirv.OpPhi, u32, 30, two, right, two, dead, one, left), op(spirv.OpReturn),
		op(spirv.OpLabel, dead), op(spirv.OpBranch, join),
		op(spirv.OpLabel, right), op(spirv.OpBranch, join),
		op(spirv.OpLabel, left), op(spirv.OpBranch, join),
		op(spirv.OpLabel, 31),
	))
	blocks, phi := m.Kernel("k").Function.Blocks, find(t, m.Kernel("k"), spirv.OpPhi)
	require.Len(t, blocks, 4)
	assert.Same(t, blocks[3], phi.Block)
	assert.True(t, slices.Equal(blocks[1:3], phi.Targets) && slices.Equal(blocks[0].Terminator().Targets, phi.Targets))
	assert.Equal(t, []uint64{1, 2}, []uint64{constant(t, phi.Args[0]), constant(t, phi.Args[1])})
}

func TestSpecialization(t *testing.T) {
	t.Parallel()
	const group, length, flag, array, sum = 20, 21, 22, 23, 24
	defaults := parse(t,
		op(spirv.OpDecorate, group, uint32(spirv.DecorationSpecId), 5), op(spirv.OpDecorationGroup, group),
		op(spirv.OpGroupDecorate, group, length), op(spirv.OpDecorate, flag, uint32(spirv.DecorationSpecId), 6),
		op(spirv.OpSpecConstant, u32, length, 2), op(spirv.OpSpecConstantTrue, boolean, flag), op(spirv.OpTypeArray, array, u32, length),
		op(spirv.OpSpecConstantOp, u32, sum, uint32(spirv.OpIAdd), length, one),
		kernel(op(spirv.OpUndef, array, 30), op(spirv.OpSelect, u32, 31, flag, sum, one)),
	)
	assert.Equal(t, map[uint32]int{5: 4, 6: 1}, defaults.SpecSizes)
	set, err := defaults.Specialize(map[uint32][]byte{5: {9, 0, 0, 0}, 99: {1}})
	require.NoError(t, err)
	set, err = set.Specialize(map[uint32][]byte{6: {0}})
	require.NoError(t, err)

	for m, want := range map[*spirv.Module][2]uint64{defaults: {2, 1}, set: {9, 0}} {
		assert.EqualValues(t, 4*want[0], find(t, m.Kernel("k"), spirv.OpUndef).Type.Size)
		args := find(t, m.Kernel("k"), spirv.OpSelect).Args
		assert.Equal(t, spirv.OpIAdd, args[1].Op)
		assert.Equal(t, want, [2]uint64{constant(t, args[1].Args[0]), constant(t, args[0])})
	}
	_, err = defaults.Specialize(map[uint32][]byte{5: {9}})
	assert.EqualError(t, err, "specialization constant 5 has 4 bytes, not 1")
}

func TestLongCompositesAreJoined(t *testing.T) {
	t.Parallel()
	m := parse(t,
		op(spirv.OpTypeStruct, 20, u32), op(spirv.OpTypeStructContinuedINTEL, boolean),
		op(spirv.OpConstantComposite, 20, 21, one), op(spirv.OpConstantCompositeContinuedINTEL, yes),
		kernel(op(spirv.OpCompositeExtract, boolean, 30, 21, 1)),
	)
	assert.Len(t, find(t, m.Kernel("k"), spirv.OpCompositeExtract).Args[0].Args, 2)
}

func TestLink(t *testing.T) {
	t.Parallel()
	user := parse(t,
		linked(20, "f", spirv.LinkageTypeImport), linked(21, "v", spirv.LinkageTypeImport),
		op(spirv.OpVariable, pointer, 21, crossWorkgroup), function(20),
		kernel(op(spirv.OpFunctionCall, void, 30, 20), op(spirv.OpLoad, u32, 31, 21)),
	)
	library := func(kind spirv.LinkageType, value uint32) *spirv.Module {
		return parse(t,
			linked(40, "f", kind), linked(41, "v", kind),
			op(spirv.OpConstant, u32, 42, value), op(spirv.OpVariable, pointer, 41, crossWorkgroup, 42),
			function(40, op(spirv.OpLabel, 43), op(spirv.OpStore, 41, 42), op(spirv.OpReturn)),
		)
	}
	once, exported := library(spirv.LinkageTypeLinkOnceODR, 7), library(spirv.LinkageTypeExport, 9)
	for want, modules := range map[uint64][]*spirv.Module{
		7: {user, once, library(spirv.LinkageTypeLinkOnceODR, 8)},
		9: {once, user, exported, user},
	} {
		m, err := spirv.Link(modules...)
		require.NoError(t, err)
		require.Len(t, m.Kernels, 1)
		require.Len(t, m.Globals, 1)
		store := find(t, m.Kernel("k"), spirv.OpStore)
		assert.Equal(t, want, constant(t, store.Args[1]))
		assert.Same(t, m.Globals[0], store.Args[0])
		assert.Same(t, m.Globals[0], find(t, m.Kernel("k"), spirv.OpLoad).Args[0])
	}

	_, err := user.Kernel("k").Reach(func(*spirv.Function) bool { return true })
	assert.ErrorContains(t, err, "variable v is imported, but no module defines it")
	_, err = spirv.Link(exported, exported)
	assert.EqualError(t, err, "cannot link: v is defined twice")
	_, err = spirv.Link(exported, parse(t, linked(20, "v", spirv.LinkageTypeImport), function(20)))
	assert.EqualError(t, err, "cannot link: v is both a function and a variable")
}

func TestDamagedFramesAreRefused(t *testing.T) {
	t.Parallel()
	patched := func(word int, b byte) []byte {
		data := assemble()
		data[4*word+2] = b
		return data
	}
	whole := assemble(kernel())
	for want, data := range map[string][]byte{
		"magic number is missing":     []byte("kernel void k() {}"),
		"bytes is cut short":          whole[:len(whole)-1],
		"the module is cut short":     whole[:len(whole)-4],
		"version 2.4":                 patched(1, 2),
		"id bound":                    patched(3, 0xff),
		"of 0 words does not fit":     patched(5, 0),
		"OpTypeInt: too few operands": assemble(op(spirv.OpTypeInt, 20)),
		"defined twice":               assemble(op(spirv.OpTypeBool, one)),
		"id 5000 is out of range":     assemble(op(spirv.OpTypeBool, 5000)),
		"compiled for spir64":         assemble(op(spirv.OpMemoryModel, uint32(spirv.AddressingModelPhysical32), 2)),
		"is not a function":           assemble(op(spirv.OpEntryPoint, uint32(spirv.ExecutionModelKernel), one, 'k')),
	} {
		_, err := spirv.Parse(data)
		assert.ErrorContains(t, err, want)
	}
}

func TestFaultsWaitUntilAKernelNeedsThem(t *testing.T) {
	t.Parallel()
	const vector, splat, wide, huge, loop, foreign, faulty = 20, 21, 22, 23, 24, 25, 26
	declarations := slices.Concat(
		op(spirv.OpTypeVector, vector, u32, 2), op(spirv.OpConstantComposite, vector, splat, one, one), op(spirv.OpTypeInt, wide, 128, 0),
		op(spirv.OpConstant, u32, 40, 1<<30), op(spirv.OpTypeArray, 41, u32, 40), op(spirv.OpTypeArray, huge, 41, 40),
		op(spirv.OpSpecConstantOp, u32, loop, uint32(spirv.OpIAdd), loop, one), named(spirv.OpExtInstImport, foreign, "GLSL.std.450"),
	)
	for want, fault := range map[string]words{
		"opcode 9999 is not supported":        op(9999),
		`set "GLSL.std.450" is not supported`: op(spirv.OpExtInst, u32, 30, foreign, 1, one),
		"integers of 128 bits":                op(spirv.OpUndef, wide, 30),
		"over the limit":                      op(spirv.OpUndef, huge, 30),
		"used before it is defined":           op(spirv.OpCopyObject, u32, 30, loop),
		"id 500 is not a value":               op(spirv.OpIAdd, u32, 30, one, 500),
		"OpIAdd has operands":                 op(spirv.OpIAdd, vector, 30, splat, one),
		"OpLoad has operands":                 op(spirv.OpLoad, u32, 30, one),
		"OpCompositeExtract has operands":     op(spirv.OpCompositeExtract, u32, 30, splat, 2),
		"OpVectorShuffle has operands":        op(spirv.OpVectorShuffle, vector, 30, splat, splat, 0, 4),
		"OpFunctionCall has operands":         op(spirv.OpFunctionCall, void, 30, entry, one),
		"lacks a predecessor":                 op(spirv.OpPhi, u32, 30),
		"which its function does not compute": op(spirv.OpCopyObject, u32, 30, 60),
		"a branch leaves its function":        slices.Concat(op(spirv.OpBranch, start), op(spirv.OpLabel, 30)),
		"OpReturn is out of place":            op(spirv.OpUnreachable),
	} {
		bad := function(faulty, op(spirv.OpLabel, 50), fault, op(spirv.OpReturn))
		local := op(spirv.OpCopyObject, u32, 60, one)
		_, err := parse(t, declarations, bad, kernel(local)).Kernel("k").Reach(nil)
		assert.NoError(t, err, want)
		_, err = parse(t, declarations, bad, kernel(local, op(spirv.OpFunctionCall, void, 61, faulty))).Kernel("k").Reach(nil)
		assert.ErrorContains(t, err, want)
	}
}

func TestRoundingModeIsNotIgnored(t *testing.T) {
	t.Parallel()
	_, err := parse(t, op(spirv.OpExecutionMode, entry, uint32(spirv.ExecutionModeRoundingModeRTZ), 32), kernel()).Kernel("k").Reach(nil)
	assert.ErrorContains(t, err, "RoundingModeRTZ is not supported")
}

func TestLanguageInEitherEncoding(t *testing.T) {
	t.Parallel()
	const openCLC, openCLCPP, sycl = 3, 4, 7
	for source, want := range map[[2]uint32]spirv.Language{
		{openCLC, 102000}: spirv.OpenCLC1, {openCLC, 0x10200}: spirv.OpenCLC1, {openCLCPP, 200000}: spirv.OtherLanguage,
		{openCLCPP, 100000}: spirv.SYCL, {sycl, 202001}: spirv.SYCL,
		{openCLC, 200000}: spirv.OpenCLC2, {openCLC, 0x20000}: spirv.OpenCLC2, {openCLC, 0x30000}: spirv.OpenCLC2,
	} {
		assert.Equal(t, want, parse(t, op(spirv.OpSource, source[:]...), kernel()).Kernel("k").Language, source)
	}
}
