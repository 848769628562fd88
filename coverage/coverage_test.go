package coverage_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/coverage"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

//go:generate go run ../internal/compute/clc/spv -options=-cl-std=CL2.0 testdata/kernels.cl

// launch runs a kernel of testdata/kernels.cl, with zeroed memory for each argument.
func launch(m *urmock.Fixture, name string, args, items, groupSize int) error {
	module, err := os.ReadFile("testdata/kernels.spv")
	if err != nil {
		return err
	}
	pointers := make([]any, args)
	for i := range pointers {
		memory := m.SharedMemory(4 * items)
		clear(ur.Slice[int32](memory, items))
		pointers[i] = memory
	}
	k := m.LoadKernel(module, name, pointers...)
	if err := m.EnqueueKernelLaunch(m.Queue, k, nil, []int{items}, []int{groupSize}, nil, nil, nil); err != nil {
		return err
	}
	return m.QueueFinish(m.Queue)
}

func sums(t *testing.T, options ...urmock.Option) {
	t.Helper()
	require.NoError(t, launch(urmock.NewFixture(t, options...), "sums", 3, 16, 8))
}

func source(t *testing.T) string {
	t.Helper()
	path, err := filepath.Abs("testdata/kernels.cl")
	require.NoError(t, err)
	return path
}

func TestLinesAndBranchesAreExact(t *testing.T) {
	t.Parallel()
	var recorder coverage.Recorder
	sums(t, urmock.WithCoverage(&recorder))
	lines := recorder.Profile().Files[source(t)].Lines
	for number, want := range map[int]coverage.Line{
		2:  {Hits: 32, Branches: [][]uint64{{4, 28}}},
		3:  {Hits: 4},
		4:  {Hits: 28},
		10: {Hits: 16},
		13: {Hits: 64, Branches: [][]uint64{{48, 16}}},
		14: {Hits: 48},
		15: {Hits: 16, Branches: [][]uint64{{12, 4, 0}}},
		17: {Hits: 4},
		20: {},
		27: {},
		38: {},
	} {
		assert.Equal(t, &want, lines[number], "line %d", number)
	}
	assert.NotContains(t, lines, 26, "a comment")
}

func TestWorkIsCountedForEachKernelAndLine(t *testing.T) {
	t.Parallel()
	var recorder coverage.Recorder
	sums(t, urmock.WithCoverage(&recorder))
	k := recorder.Profile().Kernels["sums"]
	assert.Equal(t, [2]uint64{1, 16}, [2]uint64{k.Launches, k.WorkItems})
	assert.Equal(t, coverage.Counts{
		Instructions: k.Total.Instructions, Private: k.Total.Private,
		Global: coverage.Traffic{Read: 64, Written: 64}, Constant: coverage.Traffic{Read: 192}, Local: coverage.Traffic{Read: 192, Written: 64},
		// The switch splits both work-groups, and clamp_to the second.
		Atomics: 4, Barriers: 16, DivergentBranches: 3,
	}, k.Total)
	// "int sum = 0" is one store of four bytes.
	assert.Equal(t, coverage.Counts{Instructions: 16, Private: coverage.Traffic{Written: 64}}, k.Lines[coverage.Position{File: source(t), Line: 12}])
	assert.EqualValues(t, 1, k.Lines[coverage.Position{File: source(t), Line: 2}].DivergentBranches)
}

func TestAGenericPointerCountsForTheMemoryThatItPointsInto(t *testing.T) {
	t.Parallel()
	var recorder coverage.Recorder
	require.NoError(t, launch(urmock.NewFixture(t, urmock.WithCoverage(&recorder)), "generic_reads", 1, 4, 4))
	got := recorder.Profile().Kernels["generic_reads"].Lines[coverage.Position{File: source(t), Line: 27}]
	const parameter = 4 * 8
	assert.Equal(t, [3]uint64{4, 4, 8 + parameter}, [3]uint64{got.Global.Read, got.Local.Read, got.Private.Read})
}

func TestARecorderAddsUpMocksThatAreOpenAndClosed(t *testing.T) {
	t.Parallel()
	var recorder coverage.Recorder
	t.Run("closed", func(t *testing.T) { sums(t, urmock.WithCoverage(&recorder)) })
	once := recorder.Profile()
	sums(t, urmock.WithCoverage(&recorder))
	twice := recorder.Profile()
	assert.Equal(t, once.Kernels["sums"].Total.Times(2), twice.Kernels["sums"].Total)
	assert.EqualValues(t, 8, twice.Files[source(t)].Lines[3].Hits)
	assert.EqualValues(t, 4, once.Files[source(t)].Lines[3].Hits, "an earlier profile does not change")
}

func TestTheSummarySaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	var recorder coverage.Recorder
	sums(t, urmock.WithCoverage(&recorder))
	recorder.Add(&coverage.Profile{Kernels: map[string]*coverage.Kernel{"bare\x1b": {Launches: 1, NoDebugInfo: true}}})
	assert.Equal(t, `kernel coverage: lines 17 of 27 (62.9%), branches 6 of 7 (85.7%)
  FILE: lines 17 of 27 (62.9%), branches 6 of 7 (85.7%); not run: 20-21, 27-39
  never launched: generic_reads, unused
  no line information, so compile with -O0 -g: "bare\x1b"
`, strings.ReplaceAll(recorder.Profile().Summary(), source(t), "FILE"))
}

func TestTheEnvironmentAsksForCoverageOfEveryMock(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("URMOCK_COVERAGE", folder)
	hits := func() uint64 {
		t.Run("mock", func(t *testing.T) { sums(t) })
		names, err := filepath.Glob(filepath.Join(folder, "*.info"))
		require.NoError(t, err)
		require.Len(t, names, 1)
		p, err := coverage.ReadFile(names[0])
		require.NoError(t, err)
		return p.Files[source(t)].Lines[3].Hits
	}
	first := hits()
	assert.Equal(t, first+4, hits())
}
