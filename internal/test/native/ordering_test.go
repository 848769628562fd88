//go:build native

package native_test

import (
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatOrdersWorkItemsInSYCL(t *testing.T) {
	t.Parallel()
	source, err := os.ReadFile("testdata/ordering.cpp")
	require.NoError(t, err)
	cases := regexp.MustCompile(`(?m)^    \{"(.+?)", .*?(// race)?$`).FindAllStringSubmatch(string(source), -1)
	require.NotEmpty(t, cases)
	printed := map[string]string{"hierarchical stream": "item 0\nitem 1\nitem 2\nitem 3\n"}
	for _, flags := range []string{optimized, unoptimized} {
		binary := compile(t, "ordering.cpp", flags)
		for _, c := range cases {
			name, racy := c[1], c[2] != ""
			t.Run(flags+"/"+name, func(t *testing.T) {
				r := execute(t, urmockRun(t, binary, name))
				if racy {
					assert.Equal(t, []string{"data-race"}, slices.Compact(r.kinds()), r.stderr)
				} else {
					assert.Equal(t, result{stdout: printed[name] + "right\n"}, r)
				}
			})
		}
	}
}
