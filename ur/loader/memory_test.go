package loader_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/call/effects"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/loader"
	"github.com/urmock/urmock/urmock"
)

func TestEveryKindOfAllocationLeaksAndIsFreedOnce(t *testing.T) {
	t.Parallel()
	var tried []ur.Function
	for _, f := range ur.Functions() {
		if effects.FreeCall(f.NewParams()) == nil {
			continue
		}
		tried = append(tried, f)
		t.Run(f.String(), func(t *testing.T) {
			driver := urmock.New(t, urmock.WithDummy())
			r := newRig(t, urmock.WithBackend(loader.OverRevision(newest, driver, driver.Report).Backend))
			external, err := r.BindlessImagesImportExternalMemoryExp(r.context, r.device, 64, 0, &ur.ExternalMemDesc{})
			r.ok(err)
			defer func() { r.ok(r.BindlessImagesReleaseExternalMemoryExp(r.context, r.device, external)) }()
			allocate := f.NewParams()
			for field, value := range ur.Fields(allocate) {
				for _, input := range []any{r.context, r.device, r.queue, external, 64, uint64(64), []byte("token")} {
					if field.Role == ur.RoleIn && value.Type() == reflect.TypeOf(input) {
						value.Set(reflect.ValueOf(input))
					}
				}
			}

			before := len(r.Handles.Live())
			r.ok(allocate.Call(r))
			assert.Len(t, r.Handles.Live(), before+1)
			r.ok(effects.FreeCall(allocate).Call(r))
			assert.Len(t, r.Handles.Live(), before)

			free := effects.FreeCall(allocate)
			require.Error(t, free.Call(r))
			assert.Len(t, r.Claim(finding.DoubleFree), 1)
			assert.Equal(t, 1, driver.On.Function(free.Function()).Count(), "the second free must not reach the driver")
		})
	}
	assert.Subset(t, tried, []ur.Function{
		ur.FunctionUSMDeviceAlloc, ur.FunctionVirtualMemReserve,
		ur.FunctionMemoryExportAllocExportableMemoryExp, ur.FunctionBindlessImagesMapExternalLinearMemoryExp,
	})
}
