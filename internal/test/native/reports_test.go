//go:build native

package native_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/internal/process/launcher"
)

func TestEachMissingWaitGetsOneReadableReport(t *testing.T) {
	t.Parallel()
	const source = "reports.cpp"
	for _, schedule := range []string{"late", "eager", "random:1"} {
		r := execute(t, urmockRun(t, "--schedule", schedule, compile(t, source, withLines)))
		assert.Equal(t, []string{"data-race", "data-race"}, r.kinds(), r.stderr)
		for _, text := range []string{
			"kernel main::lambda#1 on", "kernel main::lambda(id<1>)#1 on", lineOf(t, source, "copy(in.data(), x"), lineOf(t, source, "copy(in.data(), y"),
		} {
			assert.Contains(t, r.stderr, text)
		}
		assert.NotRegexp(t, `sycl::|operator\(\)`, r.stderr)
	}
}

func TestSuppressionsAndFiltersHoldForFoldedRacesAndFullNames(t *testing.T) {
	t.Parallel()
	binary, rules := compile(t, "reports.cpp", withLines), filepath.Join(t.TempDir(), "rules")
	require.Equal(t, launcher.StatusFindings, execute(t, urmockRun(t, "--gen-suppressions", rules, binary)).status)
	assert.Empty(t, succeed(t, urmockRun(t, "--suppressions", rules, binary)).kinds())

	const (
		submitted = "^main::{lambda(sycl::_V1::handler&)#1}::operator()(sycl::_V1::handler&) const::{lambda(sycl::_V1::id<1>)#1}$"
		rounded   = "^sycl::_V1::detail::RoundedRangeKernel<sycl::_V1::item<1, true>, 1, main::{lambda(sycl::_V1::id<1>)#1}>$"
	)
	require.NoError(t, os.WriteFile(rules, []byte("* kernel:"+submitted+"\n* kernel:"+rounded), 0o666))
	r := execute(t, urmockRun(t, "--suppressions", rules, binary))
	assert.Equal(t, []string{"data-race"}, r.kinds(), "the race between the two copies involves no kernel")
	assert.NotContains(t, r.stderr, "kernel main")

	r = execute(t, urmockRun(t, "--skip-kernel", submitted, "--skip-kernel", "^main::lambda(id<1>)#1$", binary))
	assert.Contains(t, r.stderr, "skipped kernel main::lambda#1\n")
	assert.Contains(t, r.stderr, "skipped kernel main::lambda(id<1>)#1\n")
}

func TestAProgramThatFailsIsToldWhyItWasRefused(t *testing.T) {
	t.Parallel()
	r := execute(t, urmockRun(t, "--level", "all=off", compile(t, "reports.cpp", withLines), "refused"))
	assert.NotZero(t, r.status)
	assert.Contains(t, r.stderr, "failed with UR_RESULT_ERROR_OUT_OF_RESOURCES: a work-group needs 67108864 bytes of local memory")
	assert.Equal(t, 1, strings.Count(r.stderr, "failed with UR_"), "the runtime's probes are left out")
}
