package fronts_test

import (
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/gen/fronts"
)

// moduleWith returns the root of a module whose one front has those declarations.
func moduleWith(t *testing.T, front, declarations string) string {
	t.Helper()
	root := t.TempDir()
	source := &fstest.MapFile{Data: []byte("package " + front + "\n" + declarations)}
	require.NoError(t, os.CopyFS(root, fstest.MapFS{"fronts/" + front + "/api.go": source}))
	return root
}

func TestAMethodIsAllThatALevelZeroEntryPointNeeds(t *testing.T) {
	t.Parallel()
	// The Go struct's name says nothing about whether C's starts with stype and pNext.
	z, err := fronts.NewLevelZero(moduleWith(t, "ze", `
		type Policy struct{ FreePolicy uint32 }
		type API interface{ MemFreeExt(context Context, policy *Policy, ptr ur.Ptr) error }`))
	require.NoError(t, err)
	assert.Equal(t, "MemFreeExt", z.Stub("zeMemFreeExt"))
	assert.Empty(t, z.Stub("zeMemFree"))
	assert.True(t, z.Entries[0].Releases)
	var members []string
	for _, field := range z.ByCName["ze_memory_free_ext_desc_t"].Fields {
		members = append(members, field.Name+" "+field.Type)
	}
	assert.Equal(t, []string{"stype uint32", "pNext cabi.Ptr[cabi.Link]", "freePolicy uint32"}, members)
}

func TestLevelZeroRefusesWhatDoesNotMatchC(t *testing.T) {
	t.Parallel()
	const create = "type API interface{ FenceCreate(queue Queue, desc *Desc) (fence Fence, err error) }\n"
	for declarations, want := range map[string]string{
		"type API interface{ FenceMend(fence Fence) error }":               "zeFenceMend: the description has no such function",
		"type API interface{ FenceReset(fence Fence, flags int) error }":   "the header has 1 parameters besides the counts, and Go 2",
		"type API interface{ SysmanFrequencyOcSetIccMax(d D, a A) error }": "no stub can pass ocIccMax",
		create + "type Desc struct{ Count uint32 }":                        "Desc does not have the fields of its C struct",
		create + "type Desc struct{ Flags, Count uint32 }":                 "Desc does not have the fields of its C struct",
	} {
		_, err := fronts.NewLevelZero(moduleWith(t, "ze", declarations))
		assert.ErrorContains(t, err, want)
	}
}

// sharedBodies are those that several of OpenCL's entry points have.
const sharedBodies = `
	func retain[H any](d *Driver, h H) error
	func release[H any](d *Driver, h H) error
	func onDestroy[H any](d *Driver, h H, fn, data uintptr) error
	func (*Driver) getKernelSubGroupInfo(a, b, c, d, e uintptr) (answer, error)
	func (*Driver) svmAlloc(a, b, c, d uintptr) uintptr
	func (*Driver) createBufferWithProperties(a, b, c, d, e uintptr) (ur.Mem, error)
	func (*Driver) freeUSM(a, b uintptr) error
	func (*Driver) svmFree(a, b uintptr) error
`

func TestAMethodIsAllThatAnOpenCLEntryPointNeeds(t *testing.T) {
	t.Parallel()
	o, err := fronts.NewOpenCL(moduleWith(t, "opencl", sharedBodies+"func (*Driver) flush(q ur.Queue) error"))
	require.NoError(t, err)
	slot := func(name string) *fronts.Slot {
		return o.Slots[slices.IndexFunc(o.Slots, func(s *fronts.Slot) bool { return s.C.Name == name })]
	}
	assert.Contains(t, slot("clFlush").Body, "return call.flush(a0)")
	assert.Empty(t, slot("clFinish").Body)
}

func TestOpenCLRefusesWhatDoesNotMatchC(t *testing.T) {
	t.Parallel()
	for declarations, want := range map[string]string{
		sharedBodies + "func (*Driver) flush() error":                    "clFlush: the header has 1 parameters, and flush takes 0",
		sharedBodies + "func (*Driver) flush(q ur.Queue, all int) error": "clFlush: the header has 1 parameters, and flush takes 2",
		"": "package opencl has no retain",
	} {
		_, err := fronts.NewOpenCL(moduleWith(t, "opencl", declarations))
		assert.ErrorContains(t, err, want)
	}
}
