package sim_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/itt"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func (r *rig) setConstant(p ur.Program, id uint32, value []byte) error {
	return r.ProgramSetSpecializationConstants(p, []ur.SpecializationConstantInfo{{ID: id, Value: value}})
}

// linkedScale returns a program whose kernel turns x into 3x + 10 + bias.
func (r *rig) linkedScale() ur.Program {
	parts := []ur.Program{r.programOf(got(os.ReadFile("testdata/scale.spv"))), r.programOf(got(os.ReadFile("testdata/offset.spv")))}
	for i, value := range []int32{3, 10} {
		r.ok(r.setConstant(parts[i], 7, ur.BytesOf(value)))
		r.ok(r.ProgramCompile(r.context, parts[i], ""))
	}
	return own(r, r.ProgramRelease, got(r.ProgramLink(r.context, parts, "")))
}

func TestLinkedSPIRVKeepsEachModulesConstants(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p := r.linkedScale()
	binary := got(info.Get(r, p, info.ProgramBinaries))
	cached := own(r, r.ProgramRelease, got(r.ProgramCreateWithBinary(r.context, []ur.Device{r.device}, [][]byte{binary}, nil)))
	r.ok(r.ProgramBuild(r.context, cached, ""))
	r.ok(r.EnqueueDeviceGlobalVariableWrite(r.queue, cached, "bias", true, 0, ur.BytesOf(int32(200)), nil, nil))

	for p, want := range map[ur.Program][]int32{p: {113, 116}, cached: {213, 216}} {
		data := r.bufferOf(ur.Bytes([]int32{1, 2}))
		r.launch(r.queue, r.kernelIn(p, "scale", data), 2)
		assert.Equal(t, ur.Bytes(want), r.contents(data))
	}
}

func TestAnyLinkedProgramMayAskForUniformGroups(t *testing.T) {
	t.Parallel()
	for options, want := range map[string]error{"": nil, "-cl-uniform-work-group-size": ur.ErrInvalidWorkGroupSize} {
		r := newRig(t)
		parts := []ur.Program{r.programOf(got(os.ReadFile("testdata/scale.spv"))), r.programOf(got(os.ReadFile("testdata/offset.spv")))}
		r.ok(r.ProgramCompile(r.context, parts[0], ""))
		r.ok(r.ProgramCompile(r.context, parts[1], options))
		k := r.kernelIn(own(r, r.ProgramRelease, got(r.ProgramLink(r.context, parts, ""))), "scale", r.bufferOf(make([]byte, 12)))
		assert.ErrorIs(t, r.EnqueueKernelLaunch(r.queue, k, nil, []int{3}, []int{2}, nil, nil, nil), want)
		r.ok(r.QueueFinish(r.queue))
	}
}

func TestSPIRVKernelsRaceWithOtherCommands(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	data, _ := r.zeroedWords(4)
	r.launch(r.queue, r.kernelIn(r.linkedScale(), "scale", data), 2)
	other := r.newQueue(0)
	r.fill(other, data.Add(8), 0, 8)
	r.fill(other, data.Add(7), 0, 1)
	r.ok(r.QueueFlush(other))
	r.claimOne(finding.DataRace, "urEnqueueUSMFill on queue#2 writes bytes 7 to 7 of usm#1, which kernel scale on queue#1 writes, and nothing orders the two")
}

func TestSPIRVThatCannotBeBuilt(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	source := got(os.ReadFile("testdata/scale.spv"))
	log := func(p ur.Program) string { return got(info.Get(r, p, info.ProgramBuildLog.For(r.device))) }

	alone := r.programOf(source)
	assert.Equal(t, ur.ErrInvalidSpecID, r.setConstant(alone, 8, make([]byte, 4)))
	assert.Equal(t, ur.ErrInvalidValue, r.setConstant(alone, 7, make([]byte, 8)))
	assert.NoError(t, r.setConstant(alone, itt.SpecConstantID, []byte{1}))
	assert.Equal(t, ur.ErrProgramBuildFailure, r.ProgramBuild(r.context, alone, ""))
	assert.Contains(t, log(alone), "offset")

	cut := r.programOf(source[:len(source)/2])
	assert.Equal(t, ur.ErrProgramBuildFailure, r.ProgramCompile(r.context, cut, ""))
	assert.NotEmpty(t, log(cut))
}

func TestAKernelsOwnConstantsReachOnlyItsLaterLaunches(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	set := func(k ur.Kernel, id uint32, value int32) error {
		return r.KernelSetSpecializationConstants(k, []ur.SpecializationConstantInfo{{ID: id, Value: ur.BytesOf(value)}})
	}
	p, data := r.linkedScale(), r.bufferOf(ur.BytesOf(int32(1)))
	changed, plain := r.kernelIn(p, "scale", data), r.kernelIn(p, "scale", data)
	r.ok(r.EnqueueDeviceGlobalVariableWrite(r.queue, p, "bias", true, 0, ur.BytesOf(int32(7)), nil, nil))
	r.launch(r.queue, changed, 1)
	r.ok(set(changed, 7, 5))
	r.launch(r.queue, changed, 1)
	r.launch(r.queue, plain, 1)
	assert.Equal(t, ur.BytesOf(int32(((1*3+10+7)*5+5+7)*3+10+7)), r.contents(data))
	assert.Equal(t, ur.ErrInvalidSpecID, set(changed, 8, 0))

	var seen []int32
	inGo := r.kernelOf(kernel.New("go", func(it *kernel.Item, _ struct{}) { seen = append(seen, kernel.SpecConstant[int32](it, 1, -1)) }))
	r.launch(r.queue, inGo, 1)
	r.ok(set(inGo, 1, 9))
	r.ok(r.wait(r.launch(r.queue, inGo, 1)))
	assert.Equal(t, []int32{-1, 9}, seen)
}

func TestProgramOfOnlyInlineAssemblyFailsToBuild(t *testing.T) {
	t.Parallel()
	source := got(os.ReadFile("testdata/assembly.spv"))
	r := newRig(t)
	p := r.programOf(source)
	assert.Equal(t, ur.ErrProgramBuildFailure, r.ProgramBuild(r.context, p, ""))
	const log = "kernel vendor cannot be run: function vendor: inline assembly is not supported"
	assert.Equal(t, log, got(info.Get(r, p, info.ProgramBuildLog.For(r.device))))
	r.claimOne(finding.Unsupported, log)

	beside := []ur.Program{r.programOf(source), r.programOf(got(os.ReadFile("testdata/scale.spv"))), r.programOf(got(os.ReadFile("testdata/offset.spv")))}
	for _, part := range beside {
		r.ok(r.ProgramCompile(r.context, part, ""))
	}
	r.ok(r.ProgramRelease(got(r.ProgramLink(r.context, beside, ""))))

	r = newRig(t, urmock.WithSkip(func(kernel string) bool { return kernel == "vendor" }))
	r.ok(r.ProgramBuild(r.context, r.programOf(source), ""))
}
