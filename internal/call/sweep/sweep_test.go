package sweep_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/internal/call/sweep"
	"github.com/urmock/urmock/ur"
)

func TestPlans(t *testing.T) {
	calls := []sweep.Call{
		{Function: ur.FunctionQueueFinish, Failed: true},
		{Function: ur.FunctionProgramBuild},
		{Function: ur.FunctionQueueFinish},
		{Function: ur.FunctionUSMFree},
	}
	const build, finish = "urProgramBuild:1:PROGRAM_BUILD_FAILURE", "urQueueFinish:2:OUT_OF_HOST_MEMORY"
	const free = "urUSMFree:1:OUT_OF_HOST_MEMORY"
	for _, c := range []struct {
		plan sweep.Plan
		want []string
	}{
		{sweep.Plan{}, []string{build, finish}},
		{sweep.Plan{Releases: true}, []string{build, finish, free}},
		{sweep.Plan{Only: []ur.Function{ur.FunctionUSMFree}}, []string{free}},
		{sweep.Plan{Except: []ur.Function{ur.FunctionProgramBuild}}, []string{finish}},
		{sweep.Plan{Errors: []ur.Result{ur.ErrOutOfHostMemory}}, []string{finish}},
	} {
		assert.Equal(t, fmt.Sprint(c.want), fmt.Sprint(c.plan.Faults(calls)))
	}
}

func TestEveryEntryPointGetsAnErrorThatItAllows(t *testing.T) {
	for _, f := range ur.Functions() {
		faults := sweep.Plan{Releases: true}.Faults([]sweep.Call{{Function: f}})
		require.Len(t, faults, 1, f)
		assert.Contains(t, f.Errors(), faults[0].Err)
		parsed, err := sweep.ParseFault(faults[0].String())
		require.NoError(t, err)
		assert.Equal(t, faults[0], parsed)
	}
}

func TestEachFaultIsInOneShard(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fault := sweep.Fault{
			Function:   rapid.SampledFrom(ur.AllFunctions()).Draw(t, "function"),
			Occurrence: rapid.IntRange(1, 1000).Draw(t, "occurrence"),
		}
		count, owners := rapid.IntRange(1, 9).Draw(t, "count"), 0
		for i := range count {
			shard, err := sweep.ParseShard(fmt.Sprintf("%d/%d", i+1, count))
			require.NoError(t, err)
			if shard.HasFault(fault) {
				owners++
			}
		}
		assert.Equal(t, 1, owners)
	})
}

func TestBadTextIsRefused(t *testing.T) {
	for _, text := range []string{"", "urQueueFinish:1", "urQueueFinnish:1:DEVICE_LOST", "urQueueFinish:0:DEVICE_LOST", "urQueueFinish:1:SUCCESS", "urQueueFinish:1:LOST"} {
		_, err := sweep.ParseFault(text)
		assert.Error(t, err, text)
	}
	for _, text := range []string{"", "2", "0/4", "5/4", "a/b", "1/2/3"} {
		_, err := sweep.ParseShard(text)
		assert.Error(t, err, text)
	}
}

func FuzzParseFault(f *testing.F) {
	f.Add("usmdevicealloc:2:out_of_device_memory")
	f.Fuzz(func(t *testing.T, text string) {
		if fault, err := sweep.ParseFault(text); err == nil {
			again, err := sweep.ParseFault(fault.String())
			require.NoError(t, err)
			assert.Equal(t, fault, again)
		}
	})
}

func FuzzParseShard(f *testing.F) {
	f.Add(" 2/4")
	f.Fuzz(func(t *testing.T, text string) {
		if shard, err := sweep.ParseShard(text); err == nil {
			assert.True(t, shard.Has(shard.Index-1))
			assert.Equal(t, shard.Count == 1, shard.Has(shard.Index))
		}
	})
}

func TestExtensionsThatOnlyKeepBooksAreNotSwept(t *testing.T) {
	faults := sweep.Plan{}.Faults([]sweep.Call{{Function: ur.FunctionEventPeekExt}, {Function: ur.FunctionEventCreateUserExt}})
	assert.Equal(t, []sweep.Fault{{Function: ur.FunctionEventCreateUserExt, Occurrence: 1, Err: ur.ErrOutOfResources}}, faults)
}
