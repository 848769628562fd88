package spec

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARevisionIsStoredAsItsDifference(t *testing.T) {
	t.Parallel()
	lamp := func(dim []Var, colours []Value, tables ...Table) *API {
		return &API{
			Handles:   []string{"ur_lamp_handle_t"},
			Enums:     []Enum{{Name: "ur_colour_t", Values: colours}},
			Functions: []Function{{Name: "urLampDim", Params: dim}},
			Tables:    tables,
		}
	}
	red, green, movedGreen := Value{Name: "RED"}, Value{Name: "GREEN", Value: 1}, Value{Name: "GREEN", Value: 2}
	first, second := Table{"Lamp", []string{"urLampDim"}}, Table{"LampExp", []string{""}}
	want := []*Revision{
		{lamp([]Var{{Name: "level", Type: "int"}}, []Value{red, green}, first), "old", "2025-01-01"},
		{lamp([]Var{{Name: "level", Type: "size_t"}}, []Value{red, movedGreen}, second, first), "new", "2025-02-01"},
		{lamp([]Var{{Name: "level", Type: "int"}}, []Value{green}, first), "like the old", "2025-03-01"},
	}
	var file []byte
	for i, r := range want {
		addition, err := r.Encode(want[:i])
		require.NoError(t, err)
		file = append(file, addition...)
	}
	got, err := ParseRevisions(file)
	require.NoError(t, err)
	assert.Equal(t, want, got)

	lines := slices.Collect(strings.Lines(string(file)))
	assert.JSONEq(t, `{"revision":{"name":"like the old","date":"2025-03-01","parent":"old","drops":["RED"]}}`, lines[len(lines)-1])
	_, err = want[0].Encode(want)
	assert.ErrorContains(t, err, "old is described already")
}
