package sim_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/ur"
)

// unlinked returns a program that is built, and may lack symbols.
func (r *rig) unlinked(path string) ur.Program {
	p := got(r.ProgramCreateWithIL(r.context, got(os.ReadFile(path)), nil))
	r.ok(r.ProgramBuildWithFlagsExp(p, []ur.Device{r.device}, ur.ProgramFlagAllowUnresolvedSymbols, ""))
	return p
}

func TestProgramsThatAreLinkedDynamicallyShareALibrarysVariables(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	first, second := own(r, r.ProgramRelease, r.unlinked("testdata/scale.spv")), own(r, r.ProgramRelease, r.unlinked("testdata/scale.spv"))
	library := r.unlinked("testdata/counter.spv")
	set := func(p ur.Program, name string, value int32) {
		r.ok(r.EnqueueDeviceGlobalVariableWrite(r.queue, p, name, true, 0, ur.BytesOf(value), nil, nil))
	}
	// The kernel turns x into 2x + ++count + bias.
	scaled := func(p ur.Program) int32 {
		data := r.sharedMemory(4)
		ur.Slice[int32](data, 1)[0] = 0
		r.ok(r.wait(r.launch(r.queue, r.kernelIn(p, "scale", data), 1)))
		return ur.Slice[int32](data, 1)[0]
	}
	set(library, "count", 10)
	set(second, "bias", 200)
	r.ok(r.ProgramDynamicLinkExp(r.context, []ur.Program{library, first, first}))
	r.ok(r.ProgramDynamicLinkExp(r.context, []ur.Program{second, library}))
	assert.EqualValues(t, 111, scaled(first))
	assert.EqualValues(t, 212, scaled(second))

	set(library, "count", 20)
	r.ok(r.ProgramRelease(library))
	assert.EqualValues(t, 121, scaled(first), "its users keep the library alive")
}

func TestAProgramHasNoKernelsUntilItsSymbolsAreResolved(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	p := own(r, r.ProgramRelease, r.unlinked("testdata/scale.spv"))
	r.refused(r.ProgramDynamicLinkExp(r.context, []ur.Program{p}), ur.ErrProgramLinkFailure, "offset")
	r.refused(r.ProgramDynamicLinkExp(r.context, []ur.Program{p, r.programOf([]byte("go"))}), ur.ErrInvalidProgram, "not built")
	libraries := []ur.Program{own(r, r.ProgramRelease, r.unlinked("testdata/offset.spv")), own(r, r.ProgramRelease, r.unlinked("testdata/counter.spv"))}
	r.refused(r.ProgramDynamicLinkExp(r.context, append(libraries, p)), ur.ErrProgramLinkFailure, "defined twice")
	_, err := r.KernelCreate(p, "scale")
	r.refused(err, ur.ErrInvalidProgramExecutable, "has yet to be linked")

	linked := own(r, r.ProgramRelease, got(r.ProgramLinkWithFlagsExp(r.context, []ur.Device{r.device}, ur.ProgramFlagAllowUnresolvedSymbols, []ur.Program{p}, "")))
	r.ok(r.ProgramDynamicLinkExp(r.context, []ur.Program{linked, libraries[0]}))
	r.kernelIn(linked, "scale")

	assert.Equal(t, ur.ErrProgramBuildFailure, r.ProgramBuild(r.context, p, ""), "without the flag")
}
