package handles_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
)

func TestAllCallersAgreeOnWhatIsAttached(t *testing.T) {
	t.Parallel()
	const callers, keys = 4, 100
	table := handles.NewTable()
	o, other := table.Find(table.New(handles.Queue)), table.Find(table.New(handles.Queue))
	var got [callers][keys]any
	var wg sync.WaitGroup
	for caller := range callers {
		wg.Go(func() {
			for key := range keys {
				got[caller][key] = friend.Of(table).Attach(o, key, key*callers+caller)
			}
		})
	}
	wg.Wait()
	for key := range keys {
		kept := friend.Of(table).Attached(o, key)
		assert.Equal(t, key, kept.(int)/callers)
		for caller := range callers {
			assert.Equal(t, kept, got[caller][key])
		}
		assert.Nil(t, friend.Of(table).Attached(other, key))
	}
}
