package replay_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/handles"
	"github.com/urmock/urmock/internal/front"
	"github.com/urmock/urmock/replay"
	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// mapImage writes one texel of each of two rows through a mapping, and returns the image's texels.
func mapImage(t *testing.T, m *urmock.Mock, flags ur.MemFlags, wantPitch int) []byte {
	platforms, err := front.Platforms(m)
	require.NoError(t, err)
	devices, err := m.DeviceGet(platforms[0], ur.DeviceTypeGPU)
	require.NoError(t, err)
	context, err := m.ContextCreate(devices[:1], nil)
	require.NoError(t, err)
	queue, err := m.QueueCreate(context, devices[0], nil)
	require.NoError(t, err)
	image, err := m.MemImageCreate(context, flags, &ur.ImageFormat{ChannelOrder: ur.ImageChannelOrderR, ChannelType: ur.ImageChannelTypeUnsignedInt8},
		&ur.ImageDesc{Type: ur.MemTypeImage2D, Width: 4, Height: 2}, ur.PtrTo([]byte("abcdefgh")))
	require.NoError(t, err)

	ptr, pitch, _, size, err := m.EnqueueMemImageMapExt(queue, image, true, ur.MapFlagRead|ur.MapFlagWrite,
		ur.RectOffset{X: 1}, ur.RectRegion{Width: 2, Height: 2, Depth: 1}, nil, nil)
	require.NoError(t, err)
	require.Equal(t, wantPitch, pitch)
	mapped := ur.Slice[byte](ptr, size)
	assert.Equal(t, "bc fg", string(mapped[:2])+" "+string(mapped[pitch:]))
	mapped[0], mapped[pitch] = 'B', 'F'
	require.NoError(t, m.EnqueueMemUnmap(queue, image, ptr, nil, nil))

	texels := make([]byte, 8)
	require.NoError(t, m.EnqueueMemImageRead(queue, image, true, ur.RectOffset{}, ur.RectRegion{Width: 4, Height: 2, Depth: 1}, 0, 0, ur.PtrTo(texels), nil, nil))
	require.NoError(t, m.MemRelease(image))
	require.NoError(t, m.QueueRelease(queue))
	require.NoError(t, m.ContextRelease(context))
	return texels
}

func TestAMappedImageReplays(t *testing.T) {
	for flags, pitch := range map[ur.MemFlags]int{ur.MemFlagAllocCopyHostPointer: 2, ur.MemFlagUseHostPointer: 4} {
		path := filepath.Join(t.TempDir(), "recording.jsonl")
		t.Run("record", func(t *testing.T) {
			m := urmock.New(t, replay.Record(t, path, func(table *handles.Table, report func(finding.Finding)) ur.API {
				return ur.Validated(sim.New(sim.Config{Handles: table, Report: report}))
			}))
			assert.Equal(t, "aBcdeFgh", string(mapImage(t, m, flags, pitch)))
		})
		t.Run("replay", func(t *testing.T) {
			assert.Equal(t, "aBcdeFgh", string(mapImage(t, urmock.New(t, replay.From(t, path)), flags, pitch)))
		})
	}
}
