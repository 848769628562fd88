package trace_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/urmock/urmock/ur"
)

// launchTrace returns a trace in which the host waits after each launch on usm#1. A launch is
// its kernel's name and its footprint, as in `k "writes":["usm#1[8]"]`.
func launchTrace(withEvents bool, launches ...string) []byte {
	text := `{"format":"urmock-trace","version":1}
{"call":"urQueueCreate","in":{"Properties":{"Flags":"OUT_OF_ORDER_EXEC_MODE_ENABLE"}},"out":{"Queue":"queue#1"}}
{"call":"urUSMDeviceAlloc","in":{"Size":64},"out":{"Mem":"usm#1"}}
`
	for i, launch := range launches {
		name, footprint, _ := strings.Cut(launch, " ")
		event := ""
		if withEvents {
			event = "event#" + string(rune('1'+i))
		}
		text += strings.NewReplacer("NAME", name, "EVENT", event, "ID", string(rune('1'+i)), "FOOTPRINT", footprint).Replace(
			`{"call":"urKernelCreate","in":{"KernelName":"NAME"},"out":{"Kernel":"kernel#ID"}}
{"call":"urKernelSetArgPointer","in":{"Kernel":"kernel#ID","ArgIndex":0,"ArgValue":"usm#1"}}
{"call":"urEnqueueKernelLaunch","in":{"Queue":"queue#1","Kernel":"kernel#ID"},"out":{"Event":"EVENT"}}
{"command":ID,"kind":"KERNEL_LAUNCH","kernel":"NAME","queue":"queue#1","event":"EVENT",FOOTPRINT}
{"call":"urQueueFinish","in":{"Queue":"queue#1"}}
`)
	}
	return []byte(text + `{"end":true}` + "\n")
}

func TestKernelsThatOnlyTheHostOrdersMayChangePlacesUnlessTheyConflict(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		a, b     string
		conflict bool
	}{
		{`a "writes":["usm#1[64]"]`, `b "writes":["usm#1[64]"]`, true},
		{`a "writes":["usm#1+8[8]"]`, `b "reads":["usm#1[9]"]`, true},
		{`a "writes":["usm#1+8[8]"]`, `b "reads":["usm#1[8]"]`, false},
		{`a "writes":["usm#1[32]"]`, `b "writes":["usm#1+32[32]"]`, false},
		{`a "reads":["usm#1[64]"]`, `b "reads":["usm#1[64]"]`, false},
	} {
		for _, withEvents := range []bool{true, false} {
			found := reasons(t, launchTrace(withEvents, c.a, c.b), launchTrace(withEvents, c.b, c.a))
			if !c.conflict {
				assert.Empty(t, found, c)
				continue
			}
			assert.Contains(t, found, "in the first trace kernel b follows kernel a because the host waits in between, and both use usm#1; in the second it comes first", c)
		}
	}
}

func TestFootprintsOrderWritesToAPartOfAnAllocation(t *testing.T) {
	t.Parallel()
	fills := func(offsets ...int) []byte {
		return traceOn(t, func(d *device) {
			d.Sim.KeepFootprints()
			for _, offset := range offsets {
				d.wait(d.fill(d.outOfOrder, d.a.Add(offset), 16))
			}
		})
	}
	assert.Contains(t, string(fills(8)), `"writes":["usm#1+8[16]"]`)
	assert.NotEmpty(t, reasons(t, fills(0, 8), fills(8, 0)))
	assert.Empty(t, reasons(t, fills(0, 16), fills(16, 0)))
}

func TestACommandWithNoFootprintConflictsWithAnOverwrite(t *testing.T) {
	t.Parallel()
	withEvent := func(d *device) { d.wait(d.fill(d.outOfOrder, d.a, 8)) }
	withoutEvent := func(d *device) {
		require.NoError(t, d.EnqueueUSMFill(d.outOfOrder, d.a, []byte{2}, 64, []ur.Event{}, nil))
		require.NoError(t, d.QueueFinish(d.outOfOrder))
	}
	first := traceOn(t, func(d *device) { d.Sim.KeepFootprints(); withEvent(d); withoutEvent(d) })
	second := traceOn(t, func(d *device) { d.Sim.KeepFootprints(); withoutEvent(d); withEvent(d) })
	assert.NotEmpty(t, reasons(t, first, second))
}
