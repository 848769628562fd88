package sweep_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/call/sweep"
	"github.com/urmock/urmock/ur"
)

func TestCleaningUpIsFailedOnlyWithTheReleases(t *testing.T) {
	for _, f := range []ur.Function{
		ur.FunctionEnqueueMemUnmap, ur.FunctionVirtualMemUnmap, ur.FunctionEnqueueUSMUnmapExt,
		ur.FunctionUSMReleaseExp, ur.FunctionAdapterGetLastError,
	} {
		calls := []sweep.Call{{Function: f}}
		assert.Empty(t, sweep.Plan{}.Faults(calls), f)
		assert.Len(t, sweep.Plan{Releases: true}.Faults(calls), 1, f)
	}
}
