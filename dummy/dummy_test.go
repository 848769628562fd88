package dummy_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/dummy"
	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/ur"
)

func TestEveryCallSucceedsAndMakesItsHandles(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	backend := dummy.New(table, func(f finding.Finding) { t.Error(f) })
	for _, f := range ur.Functions() {
		p := f.NewParams()
		want := 0
		for field, value := range ur.Fields(p) {
			if field.Role.IsOutput() && value.Kind() == reflect.Pointer {
				value.Set(reflect.New(value.Type().Elem()))
			}
			if field.Role.IsOutput() && field.Kind != 0 {
				want++
			}
		}
		require.NoError(t, p.Call(backend), f)

		got := 0
		for field, h := range ur.Handles(p) {
			o, err := table.Lookup(h, field.Kind)
			require.NoError(t, err, f)
			assert.Equal(t, field.Role == ur.RoleNew, o.RefCount() > 0, f)
			got++
		}
		assert.Equal(t, want, got, f)
	}
}

func TestMadeUpHandlesPass(t *testing.T) {
	t.Parallel()
	backend := dummy.New(handles.NewTable(), func(f finding.Finding) { t.Error(f) })
	assert.NoError(t, backend.QueueRetain(1))
	assert.NoError(t, backend.QueueRelease(1))
	assert.NoError(t, backend.USMFree(1, ur.PtrAt(1)))
}

func Example() {
	api := dummy.New(handles.NewTable(), func(f finding.Finding) { fmt.Println(f.Kind, f.Message) })

	queue, _ := api.QueueCreate(0, 0, nil)
	fmt.Println(api.QueueRelease(queue))
	fmt.Println(api.QueueFinish(queue))
	// Output:
	// <nil>
	// use-after-free urQueueFinish: queue#1 was already released
	// UR_RESULT_ERROR_INVALID_QUEUE
}
