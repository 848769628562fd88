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
		table, addresses := handles.NewTable(), map[handles.Handle]uintptr{}
		for _, isDummy := range rapid.SliceOfN(rapid.Bool(), 0, 200).Draw(t, "dummies") {
			h := table.New(handles.Queue)
			if !isDummy {
				h = table.Add(new(handles.Object), handles.Queue, nil, nil, handles.Site{})
			}
			addresses[h] = cells.Address(h)
		}
		cells.SetDispatch(2)
		for h, address := range addresses {
			assert.Equal(t, address, cells.Address(h))
			assert.Equal(t, h, cells.Handle(address))
			assert.Equal(t, uintptr(2), *Ptr[uintptr](address).At())
			assert.True(t, cells.Handle(address+1).IsMadeUp())
			assert.True(t, cells.Handle(uintptr(h)).IsMadeUp())
		}
	})
}

func TestAMadeUpHandleIsTheSameOnBothSides(t *testing.T) {
	t.Parallel()
	var cells Cells
	for _, value := range []uintptr{1, 0xdeadbeef, 0x55d0_4000_1230, 0x7ffc_1234_5678, 0xdeadbeef_deadbeef} {
		assert.Equal(t, handles.Handle(value), cells.Handle(value))
		assert.Equal(t, value, cells.Address(handles.Handle(value)))
	}
}

func TestADummysCellPointsToItsPayload(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	cells := Cells{Payload: func(h handles.Handle) []byte { return table.Find(h).Payload() }}
	cell := Slice[uintptr](cells.Address(table.New(handles.Mem, handles.WithData([]byte("abc")))), 3)
	assert.Equal(t, []byte("abc"), Slice[byte](cell[1], int(cell[2])))
}
