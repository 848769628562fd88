package debugger_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/finding"
	"github.com/urmock/urmock/internal/client/cxxname"
	"github.com/urmock/urmock/internal/compute/exec"
	"github.com/urmock/urmock/internal/debugger/debuginfo"
	"github.com/urmock/urmock/internal/device/launch"
)

// witness is an observer that keeps the findings.
type witness struct {
	t     *testing.T
	found []string
}

func (*witness) Reached(exec.Batch, any) bool             { return true }
func (*witness) Writes(exec.Batch, exec.Write, bool) bool { return true }

func (w *witness) Found(b exec.Batch, lane int, f finding.Finding) bool {
	const groupSize = 16
	w.found = append(w.found, f.Message)
	assert.Contains(w.t, f.Notes[0].Text, fmt.Sprintf("work-item (%d,0,0)", int(b.First())*groupSize+lane))
	return true
}

// The executor's own kernels have each kind of fault, and the correct programs that are nearest to them.
func TestARehearsalFindsWhatTheLaunchDoesAndChangesNothing(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"calls", "calls_optimised", "verdicts", "ordering", "undefined", "verdicts_optimised", "ordering_optimised", "undefined_optimised"} {
		module := load(t, "../compute/exec/testdata/"+name+".spv")
		require.NotEmpty(t, module.Kernels)
		for _, entry := range module.Kernels {
			t.Run(name+"/"+entry.Name, func(t *testing.T) {
				t.Parallel()
				d := newDevice(t, module.Only(entry), make([]int32, 256))
				k, l := d.Kernels()[0], d.launch([3]uint64{32, 1, 1}, [3]uint64{16, 1, 1})
				l.Args = append(l.Args, launch.Arg{Kind: launch.Value, Bytes: []byte{1, 0, 0, 0}})
				before, w := d.state(t), witness{t: t}
				rehearsal, refused := exec.NewRehearsal(k, l, debuginfo.NewMap(entry, cxxname.IsLibrary))
				var rehearsed, out launch.Outcome
				if refused == nil {
					rehearsed = rehearsal.Run(l, &w)
				}
				assert.Equal(t, before, d.state(t))

				k.Run(l, &out)
				if refused != nil {
					assert.Equal(t, finding.Unsupported, out.Findings[0].Kind)
					return
				}
				var want []string
				for _, f := range out.Findings {
					want = append(want, f.Message)
				}
				assert.Equal(t, want, w.found)
				assert.Equal(t, out.Failed, rehearsed.Failed)
			})
		}
	}
}
