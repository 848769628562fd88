package info_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// answering returns an API that gives data as the answer to every query.
func answering(data []byte) ur.API {
	return ur.Handler(func(p ur.Params) error { return p.(ur.QueryParams).Answer(data) })
}

func TestEveryKeyHasTheWidthOfItsCType(t *testing.T) {
	t.Parallel()
	for _, d := range info.All() {
		value := reflect.New(d.Type).Elem()
		if d.Type.Kind() == reflect.Slice {
			value.Set(reflect.MakeSlice(d.Type, 1, 1))
		}
		data := info.Encode(value.Interface())
		width, isArray := d.Query.Property.Width()
		assert.Len(t, data, width, d.Query.Property)
		assert.Equal(t, d.Type.Kind() == reflect.Slice || d.Type.Kind() == reflect.String, isArray, d.Query.Property)

		fetched, err := info.Fetch(answering(data), d.Query)
		require.NoError(t, err)
		decoded := reflect.New(d.Type)
		require.NoError(t, info.Decode(fetched, decoded.Interface()))
		assert.Equal(t, value.Interface(), decoded.Elem().Interface())
	}
}

func TestAnswersAreLaidOutAsInC(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		value any
		hex   string
	}{
		{true, "01"},
		{258, "0201000000000000"},
		{"gpu", "67707500"},
		{[]uint32{8, 16}, "0800000010000000"},
		{[]ur.DevicePartitionProperty{{Type: ur.DevicePartitionEqually, Value: ur.DevicePartitionValue{Equally: 2}}}, "8610000002000000"},
		{ur.CommandBufferDesc{IsInOrder: true}, "0010000000000000" + "0000000000000000" + "0001000000000000"},
	} {
		data := info.Encode(c.value)
		assert.Equal(t, c.hex, fmt.Sprintf("%x", data))
		decoded := reflect.New(reflect.TypeOf(c.value))
		require.NoError(t, info.Decode(data, decoded.Interface()))
		assert.Equal(t, c.value, decoded.Elem().Interface())
	}
}

func TestGetRefusesAnAnswerOfTheWrongWidth(t *testing.T) {
	t.Parallel()
	_, err := info.Get(answering(make([]byte, 4)), ur.Device(1), info.DeviceMaxWorkGroupSize)
	assert.ErrorIs(t, err, ur.ErrInvalidSize)
	_, err = info.Get(answering(make([]byte, 12)), ur.Context(1), info.ContextDevices)
	assert.ErrorIs(t, err, ur.ErrInvalidSize)
}

func TestAnAnswerMayHaveOneGiB(t *testing.T) {
	t.Parallel()
	fetch := func(size int) ([]byte, error) {
		return info.Fetch(ur.Handler(func(p ur.Params) error {
			p.(*ur.ProgramGetInfoParams).PropSize = size
			return nil
		}), info.ProgramIL.Query())
	}
	answer, err := fetch(1 << 30)
	require.NoError(t, err)
	assert.Equal(t, 1<<30, cap(answer))

	_, err = fetch(1<<30 + 1)
	assert.ErrorIs(t, err, ur.ErrInvalidSize)
	assert.ErrorContains(t, err, "limit of 1 GiB")
}

func TestPutFollowsTheSizeProtocol(t *testing.T) {
	t.Parallel()
	size, err := info.ContextNumDevices.Put(nil, 7)
	require.NoError(t, err)
	assert.Equal(t, 4, size)

	buffer := []byte{9, 9, 9, 9, 9}
	_, err = info.ContextNumDevices.Put(buffer[:3], 7)
	assert.ErrorIs(t, err, ur.ErrInvalidSize)
	assert.Equal(t, []byte{9, 9, 9, 9, 9}, buffer)

	size, err = info.ContextNumDevices.Put(buffer, 7)
	require.NoError(t, err)
	assert.Equal(t, 4, size)
	assert.Equal(t, []byte{7, 0, 0, 0, 9}, buffer)
}

func ExampleGet() {
	const program, device = ur.Program(1), ur.Device(2)
	api := ur.Handler(func(p ur.Params) error {
		return info.ProgramBuildLog.For(device).Reply(p.(ur.QueryParams), "no errors")
	})
	fmt.Println(info.Get(api, program, info.ProgramBuildLog.For(device)))
	// Output: no errors <nil>
}
