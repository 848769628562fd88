package handles_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/support/friend"
)

// standIn returns a table like that of a native program which the owner of test has started.
func standIn(test *handles.Table) *handles.Table {
	program := handles.NewTable()
	friend.Of(program).Assume(friend.Of(test).StandIn())
	friend.Of(program).Borrow(lender{friend.Of(test)})
	return program
}

type dummies interface {
	Describe(handles.Handle) (handles.Handle, []byte)
	AddReferences(handles.Handle, int) (int, bool)
}

type lender struct{ dummies }

func (lender) Lends(h handles.Handle) bool { return h.IsDummy() }

func TestABorrowedDummyIsCountedByItsLender(t *testing.T) {
	t.Parallel()
	test := handles.NewTable()
	program := standIn(test)
	context := program.Add(new(handles.Object), handles.Context, nil, nil, handles.Site{})
	h := test.New(handles.Mem, handles.WithParent(context), handles.WithData([]byte("abc")))

	require.NoError(t, program.Retain(h, handles.Mem))
	o, err := program.Lookup(h, handles.Mem)
	require.NoError(t, err)
	assert.Equal(t, []int{2, 2}, []int{o.RefCount(), test.Find(h).RefCount()})
	assert.Equal(t, context, o.Parent().Handle())
	assert.Equal(t, []byte("abc"), o.Payload())
	assert.ErrorIs(t, program.Retain(h, handles.Queue), handles.ErrWrongKind)

	require.NoError(t, test.Release(h, handles.Mem))
	require.NoError(t, program.Release(h, handles.Mem))
	assert.False(t, o.Alive())
	assert.Empty(t, test.Live())
	assert.ErrorIs(t, program.Release(h, handles.Mem), handles.ErrReleased)
}

func TestAnAdoptedValueIsOfAnyKindAndNeverDies(t *testing.T) {
	t.Parallel()
	table := handles.NewTable()
	assert.ErrorIs(t, table.Retain(1, handles.Device), handles.ErrMadeUp)
	friend.Of(table).Adopt(1)
	for _, kind := range []handles.Kind{handles.Platform, handles.Device, handles.Device} {
		assert.NoError(t, table.Release(1, kind))
	}
	assert.Empty(t, table.Live())
	friend.Of(table).Forget(1)
	assert.ErrorIs(t, table.Retain(1, handles.Device), handles.ErrMadeUp)
}

func TestNoAddressPassesForAHandle(t *testing.T) {
	t.Parallel()
	for value, name := range map[handles.Handle]string{0x5640_4000_1230: "0x564040001230", 0xdeadbeefcafe: "0xdeadbeefcafe"} {
		assert.True(t, value.IsMadeUp())
		assert.Equal(t, name, value.String())
	}
}
