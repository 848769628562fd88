//go:build race

package sim_test

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/sim"
	"github.com/urmock/urmock/ur"
	"github.com/urmock/urmock/urmock"
)

// The detector fails the test in which it finds a race, so that test runs in a child.
func TestTheRaceDetectorCatchesAnEarlyRead(t *testing.T) {
	t.Parallel()
	const variable = "EARLY_READ_SCHEDULE"
	if name := os.Getenv(variable); name != "" {
		r := newRig(t, urmock.WithSchedule(got(sim.ParseSchedule(name))))
		shared, values := r.zeroedWords(2)
		r.launch(r.queue, r.kernelIn(r.linkedScale(), "scale", shared), 2)
		t.Log(values[1])
		r.ok(r.QueueFinish(r.queue))
		return
	}
	for _, schedule := range []string{"late", "eager", "random:1"} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), variable+"="+schedule)
		output, err := child.CombinedOutput()
		assert.Error(t, err, schedule)
		assert.Regexp(t, `(?s)DATA RACE\nRead at .*host_watch_race_test.go.*commandThatTheHostHasNotWaitedFor`, string(output), schedule)
	}
}

func TestAKernelThatRanAheadStillSeemsPending(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	shared, values := r.zeroedWords(2)
	values[0] = 5
	event := r.launch(r.queue, r.kernelIn(r.linkedScale(), "scale", shared), 2)
	assert.Equal(t, ur.EventStatusQueued, got(r.Sim.Status(event)))
	early := got(r.Sim.ReadUSM(shared, 4))
	r.ok(r.wait(event))
	assert.NotEqual(t, early, ur.Bytes(values[:1]), "a read without a wait gets wrong data")
	assert.NotEqual(t, uint32(5), values[0])
}
