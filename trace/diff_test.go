package trace_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/trace"
)

func changes(t require.TestingT, before, after string) (all []trace.Change) {
	for change, err := range trace.Diff(read(before), read(after)) {
		require.NoError(t, err)
		all = append(all, change)
	}
	return all
}

func flush(queue int) string {
	return fmt.Sprintf(`{"call":"urQueueFlush","in":{"Queue":"queue#%d"}}`+"\n", queue)
}

func flushes(queues ...int) string {
	var text strings.Builder
	for _, queue := range queues {
		text.WriteString(flush(queue))
	}
	return header + text.String() + end
}

func TestTheChangesTurnOneTraceIntoTheOther(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		queues := rapid.SliceOfN(rapid.IntRange(1, 5), 0, 20)
		before, after := flushes(queues.Draw(t, "before")...), flushes(queues.Draw(t, "after")...)
		kept := [2][]string{slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))}
		all := changes(t, before, after)
		for _, change := range all {
			for side, records := range [][]*trace.Record{change.Removed, change.Added} {
				for _, r := range records {
					kept[side][r.Line-1] = ""
				}
			}
		}
		assert.Equal(t, strings.Join(kept[0], ""), strings.Join(kept[1], ""))
		assert.Equal(t, before == after, len(all) == 0)
	})
}

func TestAnInsertedRunIsOneChange(t *testing.T) {
	var long []int
	for i := range 3000 {
		long = append(long, i)
	}
	all := changes(t, flushes(slices.Concat(long[:10], long[2000:])...), flushes(long...))
	require.Len(t, all, 1)
	assert.Empty(t, all[0].Removed)
	assert.Len(t, all[0].Added, 1990)
}

func TestTheOrderOfKeysIsNoChange(t *testing.T) {
	assert.Empty(t, changes(t, flushes(1), header+`{"in":{"Queue":"queue\u00231"},"call":"urQueueFlush"}`+"\n"+end))
}

func TestAnyOtherSpellingIsAChange(t *testing.T) {
	values := []string{`1`, `"1"`, `[1]`, `[1,2]`, `[2,1]`, `[[1],2]`, `[1,[2]]`, `[]`, `{}`, `null`, `""`, `{"a":1,"b":2}`, `{"a":2,"b":1}`, `{"":1}`}
	with := func(value string) string {
		return header + `{"call":"urQueueFlush","in":{"Queue":` + value + "}}\n" + end
	}
	for i, a := range values {
		for _, b := range values[:i] {
			assert.Len(t, changes(t, with(a), with(b)), 1, "%s and %s", a, b)
		}
	}
}

func TestDiffEndsWithTheErrorOfEitherTrace(t *testing.T) {
	for after, want := range map[string][]string{
		header + flush(1):            {"1 removed", "truncated"},
		header + flush(1) + "oops\n": {"t.jsonl:3: want one JSON object"},
	} {
		var got []string
		for change, err := range trace.Diff(read(flushes(1, 2)), read(after)) {
			got = append(got, fmt.Sprint(len(change.Removed), " removed ", err))
		}
		require.Len(t, got, len(want))
		for i := range want {
			assert.Contains(t, got[i], want[i])
		}
	}
}
