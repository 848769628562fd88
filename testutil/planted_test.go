package testutil_test

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/testutil"
	"github.com/urmock/urmock/urmock"
)

func TestPlantedBugsAreCaughtAtTheirLines(t *testing.T) {
	swept := func(t *testing.T, b bug) *fakeT { return sweep(t, withRuntime(b, pipeline(2, 1)), impatient) }
	explored := func(t *testing.T, b bug) *fakeT { return explore(t, withRuntime(b, pipeline(2, 1))) }
	switched := func(t *testing.T, b bug) *fakeT { return explore(t, withRuntime(b, twoPipelines)) }
	source, err := os.ReadFile("runtime_test.go")
	require.NoError(t, err)
	lines := strings.Split(string(source), "\n")

	for _, c := range []struct {
		bug  bug
		run  func(*testing.T, bug) *fakeT
		want string
	}{
		{leakOnError, swept, "urmock: leak: context#1 was never released"},
		{doubleRelease, swept, "urmock: double-free: urProgramRelease"},
		{ignoredError, swept, "urmock: swallowed-error: the body returned nil although urKernelSetArgValue failed"},
		{lockKeptOnError, swept, "urmock: deadlock:"},
		{uncheckedResult, swept, "urmock: panic: runtime error: index out of range"},
		{missingRetain, swept, "urmock: double-free: urEventRelease"},
		{wrongQuerySize, swept, "MAX_WORK_GROUP_SIZE"},
		{missingDependency, explored, "urmock: data-race:"},
		{unlockedArguments, switched, "switch to another goroutine just before"},
	} {
		t.Run(string(c.bug), func(t *testing.T) {
			t.Parallel()
			report := c.run(t, c.bug).report()
			var marked []string
			for i, line := range lines {
				if strings.Contains(line, "shows "+string(c.bug)) {
					marked = append(marked, strconv.Itoa(i+1))
				}
			}
			assert.Contains(t, report, c.want)
			assert.Regexp(t, `runtime_test.go:(`+strings.Join(marked, "|")+`) `, report)
		})
	}
}

func TestAReadBeforeItsWaitSeesStaleData(t *testing.T) {
	err := withRuntime(readBeforeWait, pipeline(2, 1))(urmock.New(t, kernels, urmock.WithLevel(urmock.Warn, finding.DataRace)))
	assert.EqualError(t, err, "read [0 0], want [3 4]")
}

func TestTheRuntimeWithNoBugPasses(t *testing.T) {
	for _, use := range []func(*runtime) error{pipeline(3, 1), twoPipelines} {
		testutil.SweepFaults(t, withRuntime(noBug, use), testutil.WithMock(kernels))
		testutil.SweepFaults(t, withRuntime(noBug, use), testutil.WithMock(kernels), testutil.IncludeReleases())
		testutil.ExploreSchedules(t, withRuntime(noBug, use), testutil.WithMock(kernels), testutil.Runs(50))
	}
}
