package trace_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/trace"
	"github.com/urmock/urmock/ur"
)

func TestTargetsOfBinariesAreNoCode(t *testing.T) {
	var text strings.Builder
	trace.NewWriter(&text).Call(&ur.DeviceSelectBinaryParams{Binaries: []ur.DeviceBinary{{DeviceTargetSpec: "spir64"}}}, nil)
	assert.Contains(t, text.String(), `"spir64"`)
}
