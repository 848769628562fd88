package header_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/gen/header"
	"github.com/urmock/urmock/internal/gen/spec"
)

// Headers about lamps, in the forms of the real ones.
const (
	zeLamps = `#define ZE_MAX_LAMP_NAME  16
typedef struct _ze_lamp_desc_t ze_lamp_desc_t;

typedef enum _ze_structure_type_t
{
    ZE_STRUCTURE_TYPE_LAMP = 0x3,///< ::ze_lamp_desc_t
    ZE_STRUCTURE_TYPE_LAMP_2 = 0x4,   ///< ::ze_lamp_desc_t

} ze_structure_type_t;

typedef struct _ze_lamp_desc_t
{
    const void* pNext;            ///< [in][optional] The next,
                                  ///< [if any].
    char name[ZE_MAX_LAMP_NAME];  ///< [out] Its name.

} ze_lamp_desc_t;

ZE_APIEXPORT ze_result_t ZE_APICALL
zeLampGet(
    uint32_t* pCount,             ///< [in,out] How many.
    ze_lamp_desc_t* pLamps        ///< [out][range(0, *pCount)] The lamps.
    );
`
	zeLampTables = `typedef struct _ze_lamp_dditable_t
{
    ze_pfnLampGet_t   pfnGet;
} ze_lamp_dditable_t;

zeGetLampProcAddrTable(ze_api_version_t version, ze_lamp_dditable_t* pDdiTable);
`
	zeLampLoader = "if (version >= ZE_API_VERSION_1_12) {\npDdiTable->pfnGet = loader::zeLampGet;\n}"
	clLamps      = "typedef struct _cl_lamp *  cl_lamp;\n"
	clLampTables = `typedef cl_lamp(CL_API_CALL *cl_api_clCreateLamp)(
    const size_t extent[3], void(CL_CALLBACK * /* notify */)(cl_lamp, void *),
    cl_int * /* errcode_ret */);
typedef cl_int(CL_API_CALL *cl_api_clDarken)(void);

typedef struct _cl_icd_dispatch {
  /* The oldest; then the rest */
  cl_api_clDarken clDarken;
  cl_api_clCreateLamp clCreateLamp;
} cl_icd_dispatch;
`
)

func parseLevelZero(declarations, tables string) (*spec.API, error) {
	return header.LevelZero(files(
		"include/ze_api.h", declarations, "include/ze_ddi.h", tables, "source/loader/ze_ldrddi.cpp", zeLampLoader,
		"include/zes_api.h", "", "include/zes_ddi.h", "", "source/loader/zes_ldrddi.cpp", "",
		"include/zet_api.h", "", "include/zet_ddi.h", "", "source/loader/zet_ldrddi.cpp", ""))
}

func parseOpenCL(declarations, tables string) (*spec.API, error) {
	return header.OpenCL(files("CL/cl.h", declarations, "CL/cl_icd.h", tables))
}

func TestLevelZeroHasItsMarksBesideTheCode(t *testing.T) {
	t.Parallel()
	for _, newline := range []string{"\n", "\r\n"} {
		got, err := parseLevelZero(strings.ReplaceAll(zeLamps, "\n", newline), strings.ReplaceAll(zeLampTables, "\n", newline))
		require.NoError(t, err)
		assert.Equal(t, []spec.Struct{{Name: "ze_lamp_desc_t", SType: "ZE_STRUCTURE_TYPE_LAMP", Fields: []spec.Var{
			{Name: "pNext", Type: "const void *", Marks: []string{"in", "optional"}},
			{Name: "name", Type: "char", Len: 16, Marks: []string{"out"}},
		}}}, got.Structs)
		assert.Equal(t, []spec.Function{{Name: "zeLampGet", Since: 1<<16 | 12, Params: []spec.Var{
			{Name: "pCount", Type: "uint32_t *", Marks: []string{"in", "out"}},
			{Name: "pLamps", Type: "ze_lamp_desc_t *", Marks: []string{"out", "range(0,*pCount)"}},
		}}}, got.Functions)
		assert.Equal(t, []spec.Table{{Name: "zeGetLampProcAddrTable", Slots: []string{"zeLampGet"}}}, got.Tables)
	}
}

func TestOpenCLFollowsItsDispatchTable(t *testing.T) {
	t.Parallel()
	for _, newline := range []string{"\n", "\r\n"} {
		got, err := parseOpenCL(clLamps, strings.ReplaceAll(clLampTables, "\n", newline))
		require.NoError(t, err)
		assert.Equal(t, []string{"cl_lamp"}, got.Handles)
		assert.Equal(t, []spec.Function{{Name: "clDarken"}, {Name: "clCreateLamp", Returns: "cl_lamp", Params: []spec.Var{
			{Name: "extent", Type: "const size_t *"}, {Name: "notify", Type: "void *"}, {Name: "errcode_ret", Type: "cl_int *"},
		}}}, got.Functions)
	}
}

// A slot that was skipped would shift all those after it.
func TestASlotOfAnUnknownFunctionIsRefused(t *testing.T) {
	t.Parallel()
	for _, slot := range []string{"ze_pfnLampSmash_t pfnSmash;", "void* pfnReserved;"} {
		_, err := parseLevelZero(zeLamps, strings.Replace(zeLampTables, "{", "{\n"+slot, 1))
		require.ErrorContains(t, err, "include/ze_ddi.h: ze_lamp_dditable_t has a slot for")
	}
	_, err := parseOpenCL(clLamps, strings.Replace(clLampTables, "{", "{ void *clSmash;", 1))
	assert.EqualError(t, err, "CL/cl_icd.h: clSmash has no prototype")
}

func FuzzFronts(f *testing.F) {
	f.Add(zeLamps, zeLampTables)
	f.Add(clLamps, clLampTables)
	f.Fuzz(func(t *testing.T, declarations, tables string) {
		for _, parse := range []func(string, string) (*spec.API, error){parseLevelZero, parseOpenCL} {
			if api, err := parse(declarations, tables); err == nil {
				_, err = api.Encode()
				require.NoError(t, err)
			}
		}
	})
}
