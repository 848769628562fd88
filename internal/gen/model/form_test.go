package model

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/gen/spec"
)

// Each case is a next revision that would be served wrongly if the generator let it pass.
func TestADifferenceThatNothingCoversIsRefused(t *testing.T) {
	api, err := Load()
	require.NoError(t, err)
	known := api.Revisions
	for want, change := range map[string]func(next *spec.API){
		"urQueueFlush is new or has changed in next": func(next *spec.API) {
			f := next.Function("urQueueFlush")
			f.Params = append(slices.Clone(f.Params), spec.Var{Name: "flags", Type: "uint32_t"})
		},
		"urQueueGetInfo is new or has changed in next": func(next *spec.API) {
			next.Enum("ur_queue_info_t").Values = []spec.Value{{Name: "UR_QUEUE_INFO_SIZE", Value: 5, Type: "size_t"}}
		},
		"UR_BACKEND_CUDA has changed in next": func(next *spec.API) {
			next.Enum("ur_backend_t").Values = []spec.Value{{Name: "UR_BACKEND_CUDA", Value: 99}}
		},
		"ur_queue_index_properties_t has changed in next": func(next *spec.API) {
			s := next.Struct("ur_queue_index_properties_t")
			s.Fields = s.Fields[:2]
		},
	} {
		newest := known[len(known)-1]
		next := &spec.API{Tables: newest.Tables}
		next.Absorb(newest.API)
		change(next)
		api.Revisions = append(slices.Clone(known), &spec.Revision{API: next, Name: "next"})
		_, err := api.Bind()
		assert.ErrorContains(t, err, want)
	}
}
