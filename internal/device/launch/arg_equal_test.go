package launch_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/device/launch"
	"github.com/urmock/urmock/internal/device/memory"
	"github.com/urmock/urmock/internal/device/texel"
)

func TestArgumentsThatDifferInAnyFieldAreNotEqual(t *testing.T) {
	full := launch.Arg{
		Kind: launch.Value, Bytes: []byte{1}, Address: 1, View: memory.View{Size: 1}, Owner: memory.Label("buffer"),
		ReadOnly: true, WriteOnly: true, Size: 1, Image: new(texel.Image), Sampler: texel.Sampler{Normalized: true},
	}
	same := full
	same.Bytes = []byte{1}
	assert.True(t, full.Equal(&same))
	for field := range reflect.TypeFor[launch.Arg]().Fields() {
		other := full
		reflect.ValueOf(&other).Elem().FieldByIndex(field.Index).SetZero()
		assert.False(t, full.Equal(&other), field.Name)
	}
}
