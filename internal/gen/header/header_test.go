package header_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/gen/header"
	"github.com/urmock/urmock/internal/gen/spec"
)

// A header about lamps, in the form of the real one.
const (
	lampFuncs  = "_UR_API(urLampDim)\n_UR_API(urLoaderInit)\n"
	lampHeader = `/* A banner
   over two lines. */
#include <stdint.h>
typedef struct ur_lamp_handle_t_ *ur_lamp_handle_t;

typedef enum ur_function_t {
  /// For ::urLampDim
  UR_FUNCTION_LAMP_DIM = 7,
  UR_FUNCTION_FORCE_UINT32 = 0x7fffffff

} ur_function_t;

typedef enum ur_lamp_info_t {
  /// [size_t[3]][optional-query] Its extent.
  UR_LAMP_INFO_EXTENT =
      0x10,

} ur_lamp_info_t;

/// @returns
///     - ::UR_RESULT_ERROR_INVALID_SIZE
///         + ` + "`count == 0 &&\n///         pSteps != NULL`" + `
///         + When the lamp is off.
UR_APIEXPORT ur_result_t UR_APICALL urLampDim(
    /// [in] How many.
    uint32_t count,
    /// [in,out][range(0,
    /// count)] The steps.
    const float *pSteps);
`
)

func files(namesAndTexts ...string) fstest.MapFS {
	all := fstest.MapFS{}
	for pair := range slices.Chunk(namesAndTexts, 2) {
		all[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
	}
	return all
}

func parseUR(source, funcs string) (*spec.API, error) {
	return header.UR(files("ur_api.h", source, "ur_api_funcs.def", funcs))
}

func TestParseKeepsFactsAndNoProse(t *testing.T) {
	t.Parallel()
	want := &spec.API{
		Handles: []string{"ur_lamp_handle_t"},
		Enums: []spec.Enum{{Name: "ur_lamp_info_t", Values: []spec.Value{
			{Name: "UR_LAMP_INFO_EXTENT", Value: 16, Type: "size_t[3]", Optional: true},
		}}},
		Tables: []spec.Table{{Name: "Lamp", Slots: []string{"urLampDim"}}},
		Functions: []spec.Function{{
			Name: "urLampDim", ID: 7,
			Params: []spec.Var{
				{Name: "count", Type: "uint32_t", Marks: []string{"in"}},
				{Name: "pSteps", Type: "const float *", Marks: []string{"in", "out", "range(0,count)"}},
			},
			Errors: []spec.Error{{Name: "UR_RESULT_ERROR_INVALID_SIZE", When: []string{"count == 0 && pSteps != NULL"}}},
		}},
	}
	for _, newline := range []string{"\n", "\r\n"} {
		got, err := parseUR(strings.ReplaceAll(lampHeader, "\n", newline), lampFuncs)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestParseRefusesWhatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	_, err := parseUR("\n\nstatic int lamps;\n", "")
	assert.EqualError(t, err, `ur_api.h:3: unknown declaration "static int lamps;"`)
	_, err = parseUR(lampHeader, "_UR_API(urLampSmash)")
	assert.ErrorContains(t, err, "urLampSmash has no declaration")
}

func FuzzParse(f *testing.F) {
	f.Add(lampHeader, lampFuncs)
	f.Fuzz(func(t *testing.T, source, funcs string) {
		if api, err := parseUR(source, funcs); err == nil {
			_, err = api.Encode()
			require.NoError(t, err)
		}
	})
}
