package cabi

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"pgregory.net/rapid"

	"github.com/urmock/urmock/handles"
)

func TestCellsAreStableAndHoldTheDispatchWord(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var cells Cells
		cells.SetDispatch(1)
		addresses := map[handles.Handle]uintptr{}
		for _, h := range rapid.SliceOf(rapid.Uint64Min(1)).Draw(t, "handles") {
			addresses[handles.Handle(h)] = cells.Address(handles.Handle(h))
		}
		cells.SetDispatch(2)
		for h, address := range addresses {
			assert.Equal(t, address, cells.Address(h))
			assert.Equal(t, h, cells.Handle(address))
			assert.Equal(t, uintptr(2), *Ptr[uintptr](address).At())
			assert.Equal(t, Stray, cells.Handle(address+1))
		}
		assert.Equal(t, Stray, cells.Handle(0xdead00))
	})
}
