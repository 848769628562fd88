package sim_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/device/unmodelled"
	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
)

func TestUsingAClaimThatIsNotModelledIsAFinding(t *testing.T) {
	call := func(s *stage, fn ur.Function) error {
		method := reflect.ValueOf(s.machine).MethodByName(strings.TrimPrefix(fn.String(), "ur"))
		var args []reflect.Value
		for in := range method.Type().Ins() {
			args = append(args, reflect.Zero(in))
		}
		results := method.Call(args)
		err, _ := reflect.TypeAssert[error](results[len(results)-1])
		return err
	}
	for _, fn := range ur.Functions() {
		for _, claim := range unmodelled.Claims(fn) {
			modest, claiming := newStage(t, nil), newStage(t, profile.Single(profile.Set(claim, true)))
			assert.ErrorIs(t, call(modest, fn), ur.ErrUnsupportedFeature)
			assert.Empty(t, modest.findings, fn)
			assert.ErrorIs(t, call(claiming, fn), ur.ErrUnsupportedFeature)
			if assert.Len(t, claiming.findings, 1, fn) {
				assert.Equal(t, finding.Unsupported, claiming.findings[0].Kind)
				assert.Contains(t, claiming.findings[0].Message, fn.String())
			}
			claiming.findings = nil
		}
	}
}
