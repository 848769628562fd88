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

func withDevices(devices string) string {
	return "version: 1\nplatforms:\n  - devices: [" + devices + "]\n"
}

func TestEachLimitFromBothSides(t *testing.T) {
	for _, test := range []struct {
		limit int
		text  func(n int) string
		want  string
	}{
		{4 << 20, func(n int) string { return withDevices("") + strings.Repeat("#", n-len(withDevices(""))) }, "up to 4 MiB"},
		{256, func(n int) string { return withDevices(fmt.Sprintf("{count: %d}", n)) }, "up to 256 devices"},
		{256, func(n int) string { return "version: 1\nplatforms: [" + strings.Repeat("{},", n) + "]" }, "as many platforms"},
		{64, func(n int) string { return withDevices(fmt.Sprintf("{tiles: %d}", n)) }, "want 1 to 64"},
		{1024, func(n int) string {
			return withDevices("{sub_group_sizes_intel: [" + strings.Repeat("8,", n) + "]}")
		}, "up to 1024 entries"},
		{1024, func(n int) string {
			return `{"platforms":[{"CL_PLATFORM_NAME":"p"}],"devices":[{"online":[{"CL_DEVICE_SUB_GROUP_SIZES_INTEL":[8` + strings.Repeat(",8", n-1) + "]}]}]}"
		}, "up to 1024 entries"},
		{1000, func(n int) string {
			const above = 5 // The root, two lists, a platform and a device.
			return withDevices(strings.Repeat("{<<: ", n-above) + "{}" + strings.Repeat("}", n-above))
		}, "nested more than 1000 deep"},
		{64, func(n int) string {
			return withDevices("&d {name: " + strings.Repeat("x", 65_000) + "}" + strings.Repeat(", *d", n-1))
		}, "with its aliases written out"},
	} {
		_, err := profile.Read("p.yaml", strings.NewReader(test.text(test.limit)))
		assert.NoError(t, err, test.want)
		_, err = profile.Read("p.yaml", strings.NewReader(test.text(test.limit+1)))
		assert.ErrorContains(t, err, test.want)
	}
}

func TestAliasesCannotMultiplyTheWork(t *testing.T) {
	bomb := "&a0 {tiles: 1}"
	for i := range 40 {
		bomb += fmt.Sprintf(", &a%d {<<: [*a%d, *a%[2]d, *a%[2]d]}", i+1, i)
	}
	for text, want := range map[string]string{
		withDevices(bomb):                       "with its aliases written out",
		withDevices("&a {<<: *a}"):              "p.yaml:3: this contains itself",
		withDevices(strings.Repeat("[", 1<<20)): "depth",
	} {
		_, err := profile.Read("p.yaml", strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestTheLimitOnASelector(t *testing.T) {
	selector := "*:1" + strings.Repeat(",1", 2046) + " "
	require.Len(t, selector, 4096)
	selected, err := profile.Multi().Select(selector)
	require.NoError(t, err)
	assert.Equal(t, "urmock GPU 1", profile.Get(selected.Devices()[0], info.DeviceName))

	_, err = profile.Multi().Select(selector + " ")
	assert.ErrorIs(t, err, ur.ErrInvalidValue)
	assert.ErrorContains(t, err, "up to 4096 bytes")
}

// BenchmarkRead times files that spell out every answer of so many devices.
func BenchmarkRead(b *testing.B) {
	for _, count := range []int{4, 40} {
		machine, err := profile.Read("p.yaml", strings.NewReader(withDevices(fmt.Sprintf("{count: %d}", count))))
		require.NoError(b, err)
		var text strings.Builder
		require.NoError(b, machine.Write(&text))
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := profile.Read("p.yaml", strings.NewReader(text.String()))
				require.NoError(b, err)
			}
		})
	}
}
