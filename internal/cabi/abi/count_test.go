package abi

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/cabi"
	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

func TestHooksAndTracesTellACountFromAFetch(t *testing.T) {
	t.Parallel()
	x := &cabi.Codec{}
	some, total := word(cabi.Lend(x, make([]word, 16))), word(cabi.Lend(x, make([]word, 1)))
	for f, arguments := range map[ur.Function][]word{
		ur.FunctionAdapterGet:      {},
		ur.FunctionPlatformGet:     {some},
		ur.FunctionDeviceGet:       {some, word(ur.DeviceTypeAll)},
		ur.FunctionDevicePartition: {some, some},
	} {
		m := urmock.New(t)
		m.On.Function(f).Replace(func(ur.Params) error { return nil })
		calls, formatter := m.On.Function(f).Record(), trace.NewFormatter(m)
		l := newLoop(m)
		require.Equal(t, ur.Success, l.Invoke(Form(f), append(arguments, 0, 0, total)), f)
		require.Equal(t, ur.Success, l.Invoke(Form(f), append(arguments, 1, some, 0)), f)
		for i, isCount := range []bool{true, false} {
			for _, text := range []string{ur.Format(calls.Calls()[i], nil), formatter.Format(calls.Calls()[i], nil)} {
				assert.Equal(t, isCount, strings.Contains(text, "CountOnly"), text)
			}
		}
	}
	runtime.KeepAlive(x)
}
