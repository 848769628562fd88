package launch_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/urmock/urmock/internal/device/launch"
)

// screen is a display and a kernel's output. It lists what happens to it, without repeats.
type screen struct {
	mu     sync.Mutex
	events []string
}

func (s *screen) note(event string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events = slices.Compact(append(s.events, event))
}

func (s *screen) Show(p launch.Progress) { s.note(fmt.Sprintf("%s %d/%d", p.Kernel, p.Done, p.Groups)) }
func (s *screen) Erase()                 { s.note("erase") }

func (s *screen) Write(text []byte) (int, error) {
	s.note(string(text))
	return len(text), nil
}

// scripted is a kernel that is a function of its launch.
type scripted func(*launch.Launch)

func (scripted) Info() *launch.Info                        { return &launch.Info{Name: "k"} }
func (k scripted) Run(l *launch.Launch, _ *launch.Outcome) { k(l) }

// shown returns what a meter does with launches of four work-groups, in a bubble's time.
func shown(t *testing.T, kernels ...scripted) []string {
	var s screen
	synctest.Test(t, func(*testing.T) {
		meter := launch.NewMeter(&s)
		for _, k := range kernels {
			meter.Run(k, &launch.Launch{GlobalSize: [3]uint64{8, 1, 1}, LocalSize: [3]uint64{2, 1, 1}, Output: &s}, new(launch.Outcome))
		}
		time.Sleep(time.Minute)
	})
	return s.events
}

func TestShortLaunchesAreNotShownHoweverMany(t *testing.T) {
	t.Parallel()
	short := scripted(func(*launch.Launch) { time.Sleep(time.Second) })
	assert.Empty(t, shown(t, slices.Repeat([]scripted{short}, 100)...))
}

func TestALongLaunchIsShownUntilItPrintsOrEnds(t *testing.T) {
	t.Parallel()
	const long = 5*time.Second + time.Millisecond
	assert.Equal(t, []string{"k 1/4", "k 3/4", "erase", "printed", "k 3/4", "erase", "k 0/4", "erase"}, shown(t,
		func(l *launch.Launch) {
			l.Ended.Add(1)
			time.Sleep(long)
			l.Ended.Add(2)
			time.Sleep(long)
			_, _ = fmt.Fprint(l.Output, "printed")
			time.Sleep(long)
		},
		func(*launch.Launch) { time.Sleep(long) }))
}
