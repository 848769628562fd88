package exec_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/launch"
)

// verdictLaunch is the launch that testdata/verdicts.cl describes.
func (d device) verdictLaunch() *launch.Launch {
	l := d.linear(32, 16, pointer(d.buffer(1024, make([]byte, 1024))), pointer(d.buffer(1024, nil)), value([]byte{1, 0, 0, 0}))
	l.StepBudget = 1 << 19
	return l
}

func TestVerdicts(t *testing.T) {
	for _, name := range []string{"verdicts", "verdicts_optimised", "legacy", "legacy_optimised", "arithmetic"} {
		source, err := os.ReadFile("testdata/" + strings.TrimSuffix(name, "_optimised") + ".cl")
		require.NoError(t, err)
		module := fixture(t, name)
		cases := regexp.MustCompile(`// expect: (\S+)\s+KERNEL\((\w+)\)`).FindAllStringSubmatch(string(source), -1)
		require.Len(t, cases, len(module.Kernels))
		for _, c := range cases {
			t.Run(name+"/"+c[2], func(t *testing.T) {
				d := build(t, module)
				var printed strings.Builder
				l := d.verdictLaunch()
				l.Output = &printed
				out := d.run(c[2], l)
				if c[1] == "clean" {
					assert.Empty(t, out.Findings)
					assert.Empty(t, printed.String())
				} else {
					assert.Equal(t, map[finding.Kind]bool{finding.Kind(c[1]): true}, kinds(out), out.Findings)
				}
				assert.Equal(t, c[1] == "hang", out.Failed)
				assert.Equal(t, out.Findings, d.run(c[2], d.verdictLaunch()).Findings, "a second launch")
			})
		}
	}
}
