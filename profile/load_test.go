package profile_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/urmock/urmock/profile"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/ur/info"
)

const (
	version1 = "testdata/version1.yaml"
	clinfo   = "testdata/h100.clinfo.json"
)

func load(t *testing.T, name string) *profile.Profile {
	p, err := profile.Load(name)
	require.NoError(t, err)
	return p
}

func read(t *testing.T, text string) *profile.Profile {
	p, err := profile.Read("p.yaml", strings.NewReader(text))
	require.NoError(t, err)
	return p
}

func written(t *testing.T, p *profile.Profile) string {
	var text strings.Builder
	require.NoError(t, p.Write(&text))
	return text.String()
}

func limits(d *profile.Device) []any {
	return []any{
		d.Type(), profile.Get(d, info.DeviceMaxComputeUnits), profile.Get(d, info.DeviceMaxWorkItemSizes),
		profile.Get(d, info.DeviceGlobalMemSize), profile.Get(d, info.DeviceMaxMemAllocSize), profile.Get(d, info.DeviceLocalMemSize),
		profile.Get(d, info.DeviceSubGroupSizesIntel), profile.Get(d, info.DeviceQueueProperties), profile.Get(d, info.DeviceImage3DMaxDepth),
	}
}

func contents(tb testing.TB, path string) string {
	data, err := os.ReadFile(path)
	require.NoError(tb, err)
	return string(data)
}

func TestVersion1(t *testing.T) {
	card := profile.GPU(
		profile.Set(info.DeviceName, "Card"),
		profile.Set(info.DeviceGlobalMemSize, 12<<30),
		profile.Set(info.DeviceMaxWorkGroupSize, 256),
		profile.Set(info.DeviceSubGroupSizesIntel, []uint32{16, 32}),
		profile.Set(info.DeviceDoubleFPConfig, 0),
		profile.Set(info.DeviceSingleFPConfig, ur.DeviceFPCapabilityFlagRoundToNearest|ur.DeviceFPCapabilityFlagInfNaN),
		profile.Set(info.DeviceQueueProperties, ur.QueueFlagProfilingEnable),
		profile.Set(info.DeviceImageSupport, false),
		profile.Refuse(info.DeviceFanSpeed),
		profile.Bandwidth(16e9), profile.Latency(8*time.Microsecond), profile.Tiles(4), profile.Peers(profile.PeerAccess),
		profile.Temperature(71.5), profile.MemoryHealth(profile.HealthDegraded),
	)
	spare := card.With(profile.Set(info.DeviceName, "Spare"), profile.Set(info.DeviceUUID, []byte{0x01, 0x23, 0xab, 0xcd, 15: 0}))
	want := profile.New(
		profile.NewPlatform(ur.BackendLevelZero, card, card, spare).With(profile.Set(info.PlatformName, "Workstation")),
		profile.NewPlatform(ur.BackendOpenCL, profile.CPU(profile.Set(info.DeviceMaxComputeUnits, 4))),
	)
	assert.Equal(t, written(t, want), written(t, load(t, version1)))
}

// The stored file spells out every key of version 1.
func TestEveryKeyOfVersion1KeepsItsValue(t *testing.T) {
	const path = "testdata/version1-written.yaml"
	again := slices.Collect(strings.Lines(written(t, load(t, path))))
	for line := range strings.Lines(contents(t, path)) {
		// A later version may have more queries to refuse.
		if !strings.Contains(line, "unsupported:") {
			assert.Contains(t, again, line)
		}
	}
}

func TestWrittenProfilesReadBack(t *testing.T) {
	for _, name := range append(profile.Names(), version1, clinfo) {
		original := load(t, name)
		again := read(t, written(t, original))
		assert.Equal(t, written(t, original), written(t, again), name)
		assert.Equal(t, limits(original.Devices()[0]), limits(again.Devices()[0]), name)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, path := range []string{version1, clinfo} {
		clean := contents(t, path)
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		require.NoError(t, err)
		for _, saved := range []string{
			"\uFEFF" + clean, wide, "\n\n" + strings.ReplaceAll(clean, "\n", "\r\n"),
			strings.NewReplacer("backend: opencl", "Backend: OpenCL", "peers: access", "PEERS: Access").Replace(clean),
		} {
			assert.Equal(t, written(t, load(t, path)), written(t, read(t, saved)), path)
		}
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	const head = "version: 1\nplatforms:\n  - devices:\n      - name: a\n        "
	for text, want := range map[string]string{
		"":                                     "p.yaml: the file is empty",
		`{"icd_loader": {}}`:                   "p.yaml: clinfo found no OpenCL platform",
		"platforms: []":                        `p.yaml:1: a profile needs the line "version: 1"`,
		"version: 1":                           `p.yaml:1: a profile needs a list of "platforms"`,
		"novelty: 1\nversion: 2":               `p.yaml:2: version: this urmock reads version 1, not "2"`,
		"version: 1\nplatformz:\n - {}":        `p.yaml:2: unknown key "platformz"; did you mean "platforms"?`,
		"version: 1\nplatforms:\n - namme: x":  `p.yaml:3: unknown platform key "namme"; did you mean "name"?`,
		"version: 1\nplatforms: []\n---\na: 1": "p.yaml:3: a file holds one profile",
		head + "global_mem_sise: 1":            `p.yaml:5: unknown device key "global_mem_sise"; did you mean "global_mem_size"?`,
		head + "global_mem_size: 1,5 GiB":      `p.yaml:5: global_mem_size: want a whole number such as 1024 or 16 GiB, not "1,5 GiB"`,
		head + "global_mem_size: 1.024":        "p.yaml:5: global_mem_size: want a whole number",
		head + "global_mem_size: -1":           "p.yaml:5: global_mem_size: want a whole number",
		head + "global_mem_size:":              "p.yaml:5: global_mem_size: the value is missing",
		head + "vendor_id: 8 GiB":              "p.yaml:5: vendor_id: 8 GiB is too large",
		head + "Name: b":                       "name: is given twice",
		head + "name: b":                       "line 5",
		head + "type: gup":                     `p.yaml:5: type: unknown`,
		head + "type: all":                     "p.yaml:4: a device's type is",
		head + "latency: 5":                    "p.yaml:5: latency: want a time such as 5us",
		head + "tiles: 0":                      "p.yaml:5: tiles: want 1 to 64",
		head + "max_work_item_sizes: [1, 2]":   "p.yaml:4: max_work_item_sizes needs 3 numbers",
		head + "unsupported: [fan_sped]":       `did you mean "fan_speed"?`,
		head + "count: 1000000":                "up to 256 devices",
		head + "count: 0":                      "p.yaml:5: count: want at least 1",
		head + "global_mem_size: 16G":          `p.yaml:5: global_mem_size: the unit of "16G" is unclear`,
		head + "bandwidth: 100 Gb/s":           `p.yaml:5: bandwidth: the unit of "100 Gb" is unclear`,
		head + "\ttiles: 1":                    "p.yaml:5: indent with spaces, not tabs",
		head + "tiles:1\n        count: 1":     "p.yaml:5: put a space after the colon",
		"version:1\nplatforms: []":             "p.yaml:1: put a space after the colon",
		"version: 1\nplatforms:\n  -backend: opencl\n   devices: []": "p.yaml:3: put a space after the dash",
		"version: 1\nplatforms:\n  - backend:opencl":                 "p.yaml:3: a platform is made of \"key: value\" lines, with a space after each colon",
		head + "vendor: Acme: GPUs":                                  "p.yaml:5: put a value that has a colon in quotes",
		head + "  tiles: 1":                                          "p.yaml:5: this is not YAML: mapping values are not allowed in this context; check the indentation",
		"{\n\"CL_PLATFORM_NAME\": \"cut here\n":                      `p.yaml:3: this is not the whole output of "clinfo --json"`,
	} {
		_, err := profile.Read("p.yaml", strings.NewReader(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestLoadTellsANameFromAPath(t *testing.T) {
	_, err := profile.Load("tinny")
	assert.ErrorContains(t, err, `did you mean "tiny"?`)
	_, err = profile.Load("tiny.yaml")
	assert.ErrorIs(t, err, os.ErrNotExist)
}

func TestClinfo(t *testing.T) {
	p := load(t, clinfo)
	assert.Equal(t, "NVIDIA CUDA (opencl)", p.Platforms()[0].String())
	require.Len(t, p.Devices(), 1)
	gpu := p.Devices()[0]

	assert.Equal(t, limits(profile.H100().Devices()[0]), limits(gpu))
	assert.Equal(t, "580.178.04", profile.Get(gpu, info.DeviceDriverVersion))
	assert.Equal(t, "0000:00:06.0", profile.Get(gpu, info.DevicePCIAddress))
	assert.Equal(t, []byte{15: 1}, profile.Get(gpu, info.DeviceUUID))
	assert.Equal(t, ur.DeviceMemCacheTypeReadWriteCache, profile.Get(gpu, info.DeviceGlobalMemCacheType))
	assert.Equal(t, ur.MemoryOrderCapabilityFlagRelaxed, profile.Get(gpu, info.DeviceAtomicMemoryOrderCapabilities))
	assert.Equal(t, ur.MemoryScopeCapabilityFlagWorkGroup, profile.Get(gpu, info.DeviceAtomicFenceScopeCapabilities))
	assert.Zero(t, profile.Get(gpu, info.DeviceHalfFPConfig))
	assert.NotZero(t, profile.Get(gpu, info.DeviceDoubleFPConfig)&ur.DeviceFPCapabilityFlagDenorm)
	assert.Empty(t, profile.Get(gpu, info.DeviceSupportedPartitions))
}

func TestANullFromClinfoKeepsTheDefault(t *testing.T) {
	p := read(t, `{"platforms":[{"CL_PLATFORM_NAME":null}],"devices":[{}]}`)
	assert.Equal(t, profile.NewPlatform(ur.BackendOpenCL).String(), p.Platforms()[0].String())
}

func FuzzRead(f *testing.F) {
	f.Add(contents(f, version1))
	f.Add(`{"platforms":[{"CL_PLATFORM_NAME":"p"}],"devices":[{"online":[{"CL_DEVICE_TYPE":{"type":["CL_DEVICE_TYPE_CPU"]}}]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		p, err := profile.Read("p", strings.NewReader(text))
		if err != nil {
			require.True(t, strings.HasPrefix(err.Error(), "p:"), err)
			return
		}
		require.Equal(t, written(t, p), written(t, read(t, written(t, p))))
	})
}
