package profile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

// rack has the GPUs a and b on one Level Zero platform, c on another, and under
// OpenCL the CPU p and the GPU d. Each has three tiles of one compute unit.
func rack() *profile.Profile {
	named := func(d *profile.Device, name string) *profile.Device {
		return d.With(profile.Set(info.DeviceName, name), profile.Set(info.DeviceMaxComputeUnits, 3), profile.Tiles(3))
	}
	gpu := profile.GPU()
	return profile.New(
		profile.NewPlatform(ur.BackendLevelZero, named(gpu, "a"), named(gpu, "b")),
		profile.NewPlatform(ur.BackendLevelZero, named(gpu, "c")),
		profile.NewPlatform(ur.BackendOpenCL, named(profile.CPU(), "p"), named(gpu, "d")),
	)
}

// shown lists the devices by name, with their number of tiles if some are hidden.
func shown(p *profile.Profile) string {
	var names []string
	for _, d := range p.Devices() {
		names = append(names, strings.TrimSuffix(fmt.Sprint(d, profile.Get(d, info.DeviceMaxComputeUnits)), " 3"))
	}
	return strings.Join(names, ",")
}

func TestSelect(t *testing.T) {
	machine := rack()
	for selector, want := range map[string]string{
		"":                             "a,b,c,p,d",
		"*:*":                          "a,b,c,p,d",
		"Level_Zero:GPU":               "a,b,c",
		"level_zero:2":                 "c",
		"*:0":                          "a,p",
		"level_zero:1,*":               "b,a,c",
		"opencl:cpu; level_zero:0;":    "a,p",
		"!opencl:gpu":                  "a,b,c,p",
		"!level_zero:0;level_zero:0,1": "b",
		"level_zero:0.1":               "a 1",
		"level_zero:0.*;!*:0.1":        "a 1,a 1",
		"level_zero:0.1;!level_zero:0": "a 1",
		"level_zero:0.0.0":             "",
		"cuda:*":                       "",
	} {
		selected, err := machine.Select(selector)
		require.NoError(t, err, selector)
		assert.Equal(t, want, shown(selected), selector)
	}
	for _, selector := range []string{
		"levelzero:*", "opencl:0;opencl:1", "opencl", "opencl:gpu:0", "opencl:", "opencl:0,",
		"*:0.0.0.0", "*:*.1", "opencl:typo", "*:0.gpu", "*:-1",
	} {
		_, err := machine.Select(selector)
		assert.ErrorIs(t, err, ur.ErrInvalidValue, selector)
	}
}

func TestAffinityMask(t *testing.T) {
	machine := rack()
	for mask, want := range map[string]string{
		"":        "a,b,c,p,d",
		"2, 0":    "a,c,p,d",
		"1.1,1.2": "b 2,p,d",
		"0.0":     "a 1,p,d",
		"0.0,0":   "a,p,d",
		"7,0.9":   "p,d",
	} {
		masked, err := machine.AffinityMask(mask)
		require.NoError(t, err, mask)
		assert.Equal(t, want, shown(masked), mask)
	}
	flat, err := machine.Flatten().AffinityMask("2,3")
	require.NoError(t, err)
	assert.Equal(t, "a 1,b 1,p,d", shown(flat))

	for _, mask := range []string{"x", "0,", "0.", "-1", "0.0.0"} {
		_, err := machine.AffinityMask(mask)
		assert.ErrorIs(t, err, ur.ErrInvalidValue, mask)
	}
}

func TestVisibleDevices(t *testing.T) {
	machine := rack()
	for list, want := range map[string]string{
		"":            "p",
		"1, 0":        "b,a,p",
		"0x3":         "p,d",
		"0,010,1":     "a,p",
		"0,0,1":       "a,p",
		"0,0b1":       "a,p",
		"gpu-02,0":    "b,a,p",
		"0,GPU-0,1":   "a,p",
		"GPU-XX,0":    "p",
		"2,nothing,0": "c,p",
	} {
		assert.Equal(t, want, shown(machine.VisibleDevices(list)), list)
	}
}

func TestForcedGPUKeepsItsIndex(t *testing.T) {
	forced := rack().ForceGPU(3)
	require.Equal(t, "p,d", shown(forced))
	_, isGPU := forced.Devices()[0].GPUIndex()
	assert.False(t, isGPU)
	index, _ := forced.Devices()[1].GPUIndex()
	assert.Equal(t, 3, index)
	assert.Equal(t, "p", shown(rack().ForceGPU(4)))
}

func FuzzSelectors(f *testing.F) {
	f.Add("level_zero:0.*,gpu;!*:1")
	f.Add("0.1,GPU-01")
	machine := rack()
	f.Fuzz(func(t *testing.T, text string) {
		assert.Contains(t, shown(machine.VisibleDevices(text)), "p")
		if masked, err := machine.AffinityMask(text); err == nil {
			assert.Contains(t, shown(masked), "p,d")
		}
		if selected, err := machine.Select(text); err == nil {
			assert.LessOrEqual(t, len(selected.Devices()), 5*4)
		}
	})
}
