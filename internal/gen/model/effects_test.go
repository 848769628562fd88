package model

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/gen/spec"
)

func TestAPointerOfUnknownEffectIsRefused(t *testing.T) {
	description := &spec.API{}
	for want, param := range map[string]spec.Var{
		"urUSMNew: add pWhere to uses":                      {Name: "pWhere", Type: "void *", Marks: []string{"in"}},
		"urUSMNew returns a pointer: add it to allocations": {Name: "ppMem", Type: "void **", Marks: []string{"out"}},
	} {
		description.Functions = []spec.Function{{Name: "urUSMNew", Params: []spec.Var{param}}}
		api, err := newAPI(description)
		require.NoError(t, err)
		_, err = api.Effects(api.Functions[0])
		assert.ErrorContains(t, err, want)
	}
}
