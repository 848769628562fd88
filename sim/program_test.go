package sim_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/itt"
	"github.com/urmock/urmock/kernel"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
	"github.com/urmock/urmock/urmock"
)

func (r *rig) binaryType(p ur.Program) ur.ProgramBinaryType {
	return got(info.Get(r, p, info.ProgramBuildBinaryType.For(r.device)))
}

var storeConstant = kernel.New("constant", func(it *kernel.Item, args struct{ Out kernel.Global[byte] }) {
	args.Out.Store(0, kernel.SpecConstant[byte](it, 3, 1))
})

func TestAProgramFromSourceToBinaryAndBack(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithKernels(storeConstant, increment))
	source := r.programOf([]byte("source"))
	assert.Equal(t, ur.ProgramBinaryTypeNone, r.binaryType(source))
	_, err := r.ProgramLink(r.context, []ur.Program{source}, "")
	assert.Equal(t, ur.ErrInvalidOperation, err)

	r.ok(r.ProgramSetSpecializationConstants(source, []ur.SpecializationConstantInfo{{ID: 3, Value: []byte{42}}}))
	r.ok(r.ProgramCompile(r.context, source, "-O2"))
	r.ok(r.ProgramSetSpecializationConstants(source, []ur.SpecializationConstantInfo{{ID: 3, Value: []byte{43}}}))
	assert.Equal(t, ur.ProgramBinaryTypeCompiledObject, r.binaryType(source))
	assert.Equal(t, "-O2", got(info.Get(r, source, info.ProgramBuildOptions.For(r.device))))
	_, err = r.KernelCreate(source, "constant")
	assert.Equal(t, ur.ErrInvalidProgramExecutable, err)

	linked := own(r, r.ProgramRelease, got(r.ProgramLink(r.context, []ur.Program{source}, "")))
	assert.Equal(t, ur.ProgramBinaryTypeExecutable, r.binaryType(linked))
	assert.Equal(t, "constant;increment", got(info.Get(r, linked, info.ProgramKernelNames)))
	_, err = r.KernelCreate(linked, "missing")
	assert.Equal(t, ur.ErrInvalidKernelName, err)

	binary := got(info.Get(r, linked, info.ProgramBinaries))
	assert.Equal(t, []int{len(binary)}, got(info.Get(r, linked, info.ProgramBinarySizes)))
	cached := own(r, r.ProgramRelease, got(r.ProgramCreateWithBinary(r.context, []ur.Device{r.device}, [][]byte{binary}, nil)))
	r.ok(r.ProgramBuild(r.context, cached, ""))
	out := r.deviceMemory(1)
	r.launch(r.queue, r.kernelIn(cached, "constant", out), 1)
	assert.Equal(t, []byte{42}, r.download(out, 1))

	_, err = r.ProgramCreateWithBinary(r.context, []ur.Device{r.device}, [][]byte{binary[:len(binary)-1]}, nil)
	assert.Equal(t, ur.ErrInvalidNativeBinary, err)
}

func TestARebuildReachesTheKernelsMadeBefore(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	out := r.deviceMemory(1)
	k := r.kernelOf(storeConstant, out)
	p := got(info.Get(r, k, info.KernelProgram))
	for value := range byte(2) {
		r.ok(r.ProgramSetSpecializationConstants(p, []ur.SpecializationConstantInfo{{ID: 3, Value: []byte{value}}}))
		r.ok(r.ProgramBuild(r.context, p, ""))
		r.launch(r.queue, k, 1)
		assert.Equal(t, []byte{value}, r.download(out, 1))
	}
	library := own(r, r.ProgramRelease, got(r.ProgramLink(r.context, []ur.Program{p}, "-create-library")))
	assert.Equal(t, ur.ProgramBinaryTypeLibrary, r.binaryType(library))
}

func TestAFailedBuildKeepsItsLog(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p := r.programOf([]byte("bad source"))
	r.ok(r.ProgramCompile(r.context, p, ""))
	stop := r.Sim.CheckBuilds(func(b sim.Build) error { return errors.New(b.Step.String() + ": " + string(b.Sources[0])) })

	linked, err := r.ProgramLink(r.context, []ur.Program{p}, "")
	assert.Equal(t, ur.ErrProgramLinkFailure, err)
	assert.Equal(t, "urProgramLink: bad source", got(info.Get(r, linked, info.ProgramBuildLog.For(r.device))))
	r.ok(r.ProgramRelease(linked))
	assert.Equal(t, ur.ErrProgramBuildFailure, r.ProgramBuild(r.context, p, ""))
	assert.Equal(t, ur.ProgramBuildStatusError, got(info.Get(r, p, info.ProgramBuildStatus.For(r.device))))

	stop()
	r.ok(r.ProgramBuild(r.context, p, ""))
	assert.Empty(t, got(info.Get(r, p, info.ProgramBuildLog.For(r.device))))
}

func TestEachDeviceHasItsOwnBuildAndGlobals(t *testing.T) {
	t.Parallel()
	table := kernel.NewDeviceGlobal[byte]("table", 2)
	bump := kernel.New("bump", func(it *kernel.Item, _ struct{}) { table.In(it).Store(1, table.In(it).Load(0)+1) }, table)
	r := newRig(t, urmock.WithKernels(bump), urmock.WithProfile(profile.New(profile.NewPlatform(ur.BackendLevelZero, profile.GPU(), profile.GPU()))))
	devices := got(r.DeviceGet(got(r.PlatformGet(r.adapter))[0], ur.DeviceTypeGPU))
	r.context = own(r, r.ContextRelease, got(r.ContextCreate(devices, nil)))
	first := r.newQueue(0)
	r.device = devices[1]
	second := r.newQueue(0)

	p := r.programOf([]byte("source"))
	r.ok(r.ProgramBuildExp(p, devices[:1], ""))
	assert.Equal(t, []int{len("source"), 0}, got(info.Get(r, p, info.ProgramBinarySizes)))
	k := r.kernelIn(p, "bump")
	assert.Equal(t, ur.ErrInvalidProgramExecutable, r.EnqueueKernelLaunch(second, k, nil, []int{1}, nil, nil, nil, nil))
	r.ok(r.ProgramBuildExp(p, devices[1:], ""))

	r.ok(r.EnqueueDeviceGlobalVariableWrite(first, p, "table", false, 0, []byte{6}, nil, nil))
	for q, want := range map[ur.Queue][]byte{first: {6, 7}, second: {0, 1}} {
		r.launch(q, k, 1)
		data := make([]byte, 2)
		r.ok(r.EnqueueDeviceGlobalVariableRead(q, p, "table", true, 0, data, nil, nil))
		assert.Equal(t, want, data)
	}
	size, ptr, err := r.ProgramGetGlobalVariablePointer(devices[0], p, "table")
	require.NoError(t, err)
	assert.Equal(t, []byte{6, 7}, got(r.Sim.ReadUSM(ptr, size)))
	assert.Equal(t, ur.ErrInvalidValue, r.EnqueueDeviceGlobalVariableRead(first, p, "chair", true, 0, []byte{0}, nil, nil))
}

func TestALaunchCarriesItsArgumentsAndRange(t *testing.T) {
	t.Parallel()
	var output bytes.Buffer
	r := newRig(t, urmock.WithOutput(&output))
	k := r.kernelOf(kernel.New("show", func(it *kernel.Item, args struct{ Tag int32 }) {
		if it.GlobalLinearID() == 11 {
			it.Printf("%d: %d %d %d of %d\n", args.Tag, it.GlobalID(0), it.GlobalID(1), it.GlobalID(2), it.LocalSize(1))
		}
	}))
	for tag := range int32(2) {
		r.ok(r.KernelSetArgValue(k, 0, nil, ur.BytesOf(tag)))
		r.ok(r.EnqueueKernelLaunch(r.queue, k, []int{10, 20, 30}, []int{2, 3, 2}, nil, nil, nil, nil))
	}
	r.ok(r.EnqueueKernelLaunch(r.queue, k, nil, []int{4, 3}, []int{2, 1}, nil, nil, nil))
	r.ok(r.EnqueueKernelLaunch(r.queue, k, nil, []int{0}, nil, nil, nil, nil))
	r.ok(r.QueueFinish(r.queue))
	assert.Equal(t, "0: 11 22 31 of 3\n1: 11 22 31 of 3\n1: 3 2 0 of 1\n", output.String())
	assert.Equal(t, []int{250}, got(r.KernelGetSuggestedLocalWorkSize(k, r.queue, []int{0}, []int{1000})))
}

func TestBadLaunchesAreRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	k := r.kernelOf(kernel.New("tile", func(*kernel.Item, struct {
		N    int32
		Tile kernel.Local[byte]
	},
	) {
	}))
	launch := func(k ur.Kernel, global, local []int) error {
		return r.EnqueueKernelLaunch(r.queue, k, nil, global, local, nil, nil, nil)
	}
	assert.Equal(t, ur.ErrInvalidKernelArgumentIndex, r.KernelSetArgValue(k, 2, nil, make([]byte, 4)))
	assert.Equal(t, ur.ErrInvalidKernelArgumentSize, r.KernelSetArgValue(k, 0, nil, make([]byte, 8)))
	assert.Equal(t, ur.ErrInvalidKernelArgs, r.KernelSetArgLocal(k, 0, 4, nil))
	r.ok(r.KernelSetArgValue(k, 0, nil, make([]byte, 4)))
	assert.Equal(t, ur.ErrInvalidKernelArgs, launch(k, []int{8}, nil))
	r.ok(r.KernelSetArgLocal(k, 1, 1<<30, nil))
	assert.Equal(t, ur.ErrOutOfResources, launch(k, []int{8}, nil))
	r.ok(r.KernelSetArgLocal(k, 1, 64, nil))
	assert.Equal(t, 64, got(info.Get(r, k, info.KernelGroupLocalMemSize.For(r.device))))

	assert.Equal(t, ur.ErrInvalidWorkDimension, launch(k, []int{1, 1, 1, 1}, nil))
	assert.Equal(t, ur.ErrInvalidValue, launch(k, []int{-8}, nil))
	assert.Equal(t, ur.ErrInvalidWorkGroupSize, launch(k, []int{8}, []int{3}))
	assert.Equal(t, ur.ErrInvalidWorkGroupSize, launch(r.kernelOf(kernel.Declare("fixed", kernel.GroupSize(4, 1, 1))), []int{8}, []int{8}))
	r.ok(launch(k, []int{128}, []int{128}))
	urmock.Answer(r.Mock, info.DeviceMaxWorkGroupSize, 64)
	assert.Equal(t, ur.ErrInvalidWorkGroupSize, launch(k, []int{128}, []int{128}))
}

func TestAnnotationsNeedTheirConstant(t *testing.T) {
	t.Parallel()
	r := newRig(t, urmock.WithKernels(kernelThat(func() {})))
	var kinds []itt.Kind
	r.Sim.SubscribeITT(func(e itt.Event) { kinds = append(kinds, e.Kind) })
	for on := range byte(2) {
		p := r.programOf([]byte("source"))
		r.ok(r.ProgramSetSpecializationConstants(p, []ur.SpecializationConstantInfo{{ID: itt.SpecConstantID, Value: []byte{on}}}))
		r.ok(r.ProgramBuild(r.context, p, ""))
		r.ok(r.wait(r.launch(r.queue, r.kernelIn(p, "custom"), 1)))
	}
	assert.Equal(t, []itt.Kind{itt.Start, itt.Finish}, kinds)
}
