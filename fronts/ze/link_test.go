package ze_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/fronts/ze"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// The kernel turns x into 2x + offset() + 100, and imports offset, which returns a constant.
func linkedParts() (kernel, library ze.ModulePart) {
	kernel.Input = must(os.ReadFile("../../sim/testdata/scale.spv"))
	library.Input = must(os.ReadFile("../../sim/testdata/offset.spv"))
	library.Constants = []ur.SpecializationConstantInfo{{ID: 7, Value: word(5)}}
	return kernel, library
}

func (r *rig) moduleOf(parts ...ze.ModulePart) ze.Module {
	module, _, err := r.ModuleCreate(r.context, r.device, &ze.ModuleDesc{Parts: parts}, false)
	r.ok(err)
	return own(r, r.ModuleDestroy, module)
}

func (r *rig) scaled(module ze.Module, x int32) int32 {
	k, cell := own(r, r.KernelDestroy, must(r.KernelCreate(module, &ze.KernelDesc{KernelName: "scale"}))), r.shared(x)
	list, one := r.immediate(ze.CommandQueueDesc{Mode: ze.CommandQueueModeSynchronous}), &ze.GroupCount{GroupCountX: 1, GroupCountY: 1, GroupCountZ: 1}
	r.ok(r.KernelSetArgumentValue(k, 0, 8, ze.PointerArgument(cell)), r.CommandListAppendLaunchKernel(list, k, one, 0, nil))
	return first(cell)
}

func TestAModulesPartsAreLinkedWithTheirOwnConstants(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	module := r.moduleOf(linkedParts())
	assert.Zero(t, must(r.ModuleGetProperties(module)).Flags)
	assert.EqualValues(t, 107, r.scaled(module, 1))
}

func TestImportsAreLeftToADynamicLink(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	kernel, library := linkedParts()
	module := r.moduleOf(kernel)
	assert.Equal(t, ze.ModulePropertyFlagImports, must(r.ModuleGetProperties(module)).Flags)
	assert.ErrorIs(t, errOf(r.KernelCreate(module, &ze.KernelDesc{KernelName: "scale"})), ze.ErrInvalidModuleUnlinked)

	log, err := r.ModuleDynamicLink([]ze.Module{module}, true)
	assert.ErrorIs(t, err, ze.ErrModuleLinkFailure)
	assert.Contains(t, must(r.ModuleBuildLogGetString(own(r, r.ModuleBuildLogDestroy, log))), "offset")

	r.ok(errOf(r.ModuleDynamicLink([]ze.Module{module, r.moduleOf(library)}, false)))
	assert.EqualValues(t, 107, r.scaled(module, 1))
}

func TestAFaultInABuildIsNotTakenForAnImport(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.ur.On.ProgramBuild.FailNth(1, ur.ErrProgramBuildFailure)
	r.ur.On.ProgramLink.FailNth(1, ur.ErrProgramLinkFailure)
	kernel, library := linkedParts()
	for _, parts := range [][]ze.ModulePart{{library}, {kernel, library}} {
		_, _, err := r.ModuleCreate(r.context, r.device, &ze.ModuleDesc{Parts: parts}, false)
		assert.ErrorIs(t, err, ze.ErrModuleBuildFailure)
	}
}

func TestAModuleThatNeedsDoubleFailsToBuildWithoutIt(t *testing.T) {
	r := newRig(t, urmock.WithProfile(profile.ArcA770()))
	_, log, err := r.ModuleCreate(r.context, r.device, &ze.ModuleDesc{Input: must(os.ReadFile("../../sim/testdata/features.spv"))}, true)
	require.ErrorIs(t, err, ze.ErrModuleBuildFailure)
	assert.Regexp(t, `kernel doubles needs double precision.*\n.*features.cl:6`, must(r.ModuleBuildLogGetString(log)))
	r.ok(r.ModuleBuildLogDestroy(log))
}
