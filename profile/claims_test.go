package profile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/profile"
)

func TestClaimsThatOnlyOpenCLMakesSurviveSaving(t *testing.T) {
	captured := read(t, `{"platforms":[{"CL_PLATFORM_NAME":"p"}],"devices":[{"online":[{"CL_DEVICE_PIPE_MAX_PACKET_SIZE":1024,
		"CL_DEVICE_SVM_CAPABILITIES":{"raw":2,"capabilities":["CL_DEVICE_SVM_FINE_GRAIN_BUFFER"]}}]}]}`)
	for machine, want := range map[*profile.Profile]bool{captured: true, load(t, clinfo): false} {
		var saved strings.Builder
		require.NoError(t, machine.Write(&saved))
		traits := read(t, saved.String()).Devices()[0].Traits()
		assert.Equal(t, want, traits.Pipes)
		assert.Equal(t, want, traits.FineGrainSVM)
	}
}
