//go:build native

package native_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/compute/feature"
	"github.com/urmock/urmock/profile"
)

func TestJointMatrix(t *testing.T) {
	t.Parallel()
	const source = "joint_matrix.cpp"
	binary := compile(t, source, withLines)
	assert.Equal(t, result{stdout: "ok\n"}, execute(t, urmockRun(t, binary)))
	assert.Equal(t, result{stdout: "ok\n"}, execute(t, urmockRun(t, binary, "no mistake")))
	assert.Equal(t, result{stdout: "ok\n"}, execute(t, urmockRun(t, "--profile", "arc-a770", binary, "narrow")))
	verifyKernels(t, binary)

	for mistake, want := range map[string]struct{ kind, line string }{
		"overrun":  {"out-of-bounds", "// the load"},
		"disagree": {"barrier-divergence", "// the load"},
		"race":     {"data-race", "// the store"},
		"unset":    {"uninitialized", "// the store"},
		"part":     {"barrier-divergence", "// the store"},
	} {
		r := execute(t, urmockRun(t, binary, mistake))
		assert.Equal(t, []string{want.kind}, r.kinds(), mistake)
		assert.Contains(t, r.stderr, lineOf(t, source, want.line), mistake)
	}
	assert.Contains(t, execute(t, urmockRun(t, binary, "narrow")).stdout, "Rows=16, Cols=8 is not supported on this device")
	assert.Contains(t, execute(t, urmockRun(t, "--profile", "integrated", binary)).stdout, "no matrix hardware")
}

// The runtime has its own table of each architecture's matrices. An older release may list fewer.
func TestADeviceHasTheMatricesThatTheRuntimeLists(t *testing.T) {
	t.Parallel()
	binary := compile(t, "joint_matrix.cpp", withLines)
	// These are the numbers of sycl's matrix_type.
	elements := map[int]feature.Element{0: feature.BFloat16, 1: feature.Half, 2: feature.TF32, 3: feature.Float, 5: feature.Int8, 7: feature.Int32, 9: feature.Int8}
	side := func(most, exact int) feature.Side {
		return feature.Side{Min: cmp.Or(exact, 1), Max: cmp.Or(exact, most)}
	}
	for _, device := range []string{
		"type: gpu, ip_version: 0x030dc008", "type: gpu, ip_version: 0x030f0007", "type: gpu, ip_version: 0x05004004",
		"type: cpu, ip_version: 8", "type: cpu, ip_version: 9",
	} {
		path := filepath.Join(t.TempDir(), "machine.yaml")
		require.NoError(t, os.WriteFile(path, fmt.Appendf(nil, "{version: 1, platforms: [{backend: opencl, devices: [{%s}]}]}", device), 0o600))
		machine, err := profile.Load(path)
		require.NoError(t, err)
		products, listed := feature.MatrixEngineOf(machine.Devices()[0]).Products, succeed(t, urmockRun(t, "--profile", path, binary, "list")).stdout
		require.NotEmpty(t, listed, device)
		for line := range strings.Lines(listed) {
			var mostM, mostN, mostK, m, n, k, a, b, c, d int
			_, err := fmt.Sscan(line, &mostM, &mostN, &mostK, &m, &n, &k, &a, &b, &c, &d)
			require.NoError(t, err)
			assert.True(t, slices.ContainsFunc(products, func(p feature.Product) bool {
				return p.M == side(mostM, m) && p.N == side(mostN, n) && p.K == side(mostK, k) && p.Factors == elements[a] && p.Factors == elements[b] &&
					slices.Contains(p.Sums, elements[c]) && slices.Contains(p.Sums, elements[d])
			}), "%s: %s", device, line)
		}
	}
}
